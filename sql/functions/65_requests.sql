-- Every erasure's receipt, whoever asked for it. It holds codes and counts.
CREATE OR REPLACE VIEW servico.recibo AS SELECT recibo, pedido_em, tipos, contagens FROM controle.apagamento;

-- Stores a request's identifiers where the caller cannot read them, and drops the people of the preview before it.
CREATE OR REPLACE FUNCTION servico.guardar_titular(novo uuid, dados bytea, selo bytea, anterior uuid) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
    INSERT INTO acesso.titular SELECT id, dados FROM servico.pedido WHERE id = novo AND concluido_em IS NULL;
    UPDATE servico.pedido
    SET selo = guardar_titular.selo, previa = CASE WHEN guardar_titular.selo IS NULL THEN anterior END
    WHERE id = novo AND concluido_em IS NULL;
    DELETE FROM servico.candidato
    WHERE pedido IN (SELECT pedido FROM servico.candidato WHERE pedido = anterior FOR UPDATE SKIP LOCKED);
$$;

-- Ends the requests that have waited too long, and deletes old previews. The server calls it too, since the job
-- may be what has stopped. It skips the rows that a running erasure has locked.
CREATE OR REPLACE FUNCTION servico.expirar_pedidos() RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
    UPDATE servico.pedido SET concluido_em = now(), falha = 'expired'
    WHERE id IN (
        SELECT id FROM servico.pedido JOIN acesso.titular ON pedido = id
        WHERE concluido_em IS NULL AND coalesce(tentado_em < now() - interval '1 hour', true)
          AND feito_em < now() - CASE WHEN selo IS NULL THEN interval '7 days' ELSE interval '1 day' END
        FOR UPDATE SKIP LOCKED);
    DELETE FROM acesso.titular WHERE pedido IN (SELECT id FROM servico.pedido WHERE concluido_em IS NOT NULL);
    DELETE FROM servico.pedido
    WHERE id IN (SELECT id FROM servico.pedido WHERE selo IS NOT NULL AND concluido_em < now() - interval '1 hour'
                 FOR UPDATE SKIP LOCKED);
$$;
