-- A report takes effect in two moves. The policies here hide its ticket from the moment that it is stored, which
-- waits for no load. `reter_relatados` then withdraws the ticket, as soon as no step is running.

-- The reported tickets that are still in `pronto`. No reader may use this schema, so only a policy can call it.
CREATE OR REPLACE FUNCTION servico.por_retirar() RETURNS bigint[]
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN ARRAY(SELECT r.chamado FROM servico.relato r
                 WHERE EXISTS (SELECT FROM pronto.fio f WHERE f.chamado = r.chamado OFFSET 0)
                    OR EXISTS (SELECT FROM pronto.aberto a WHERE a.chamado = r.chamado OFFSET 0));
END
$$;

DO $$
DECLARE
    ocultos constant text := '(SELECT servico.por_retirar())::bigint[]';
    tabela text;
    condicao text;
BEGIN
    FOR tabela, condicao IN
        SELECT unnest('{fio,caso,vetor,cartao,aberto}'::text[]), 'chamado <> ALL (%s)'
        UNION ALL SELECT 'ligacao', 'NOT ARRAY[chamado, alvo] && %s'
        -- A stored answer that does not quote the ticket may still name it as a citation.
        UNION ALL SELECT 'sugestao', 'cardinality(%s) = 0'
    LOOP
        EXECUTE format('DROP POLICY IF EXISTS sem_relatados ON pronto.%I', tabela);
        EXECUTE format('CREATE POLICY sem_relatados ON pronto.%I AS RESTRICTIVE FOR SELECT USING (%s)',
                       tabela, format(condicao, ocultos));
    END LOOP;
END
$$;

-- Holds and withdraws the reported tickets. `trava` is the base's lock: under it, no step loses a ticket midway.
CREATE OR REPLACE FUNCTION servico.reter_relatados(trava integer) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp SET lock_timeout = '1s'
AS $$
DECLARE
    ids bigint[];
BEGIN
    IF servico.por_retirar() = '{}' AND NOT EXISTS (
        SELECT FROM servico.relato r JOIN controle.chamado c ON c.id = r.chamado WHERE c.fora IS NULL AND NOT c.retido
    ) THEN
        RETURN;
    END IF;
    PERFORM pg_advisory_xact_lock(trava, hashtext(''));
    ids := ARRAY(SELECT chamado FROM servico.relato);
    IF servico.por_retirar() <> '{}' THEN
        DELETE FROM pronto.sugestao;
        UPDATE controle.aberto SET sugerido_em = NULL WHERE sugerido_em IS NOT NULL;
    END IF;
    INSERT INTO limpo.vetor_guardado (chamado, modelo, resumo, vetor)
    SELECT chamado, modelo, resumo, vetor FROM pronto.vetor WHERE chamado = ANY (ids) ON CONFLICT DO NOTHING;
    DELETE FROM pronto.fio WHERE chamado = ANY (ids);
    DELETE FROM pronto.aberto WHERE chamado = ANY (ids);
    UPDATE controle.chamado SET retido = true, servido = false, etapa = least(etapa, 'auditado')
    WHERE id = ANY (ids) AND fora IS NULL;
    UPDATE controle.aberto SET retido = coalesce(retido, 'reported'), servido = false WHERE id = ANY (ids);
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    NULL;  -- The planner calls again before each step.
END
$$;

-- Each reason for which a ticket waits for the officer. A report has no detector.
CREATE OR REPLACE VIEW controle.achado AS
SELECT chamado, desde, campo, ordem, detector, forma, NULL::uuid AS relato FROM controle.suspeita WHERE liberada_em IS NULL
UNION ALL
SELECT chamado, desde, campo, ordem, NULL, NULL, id FROM servico.relato;

-- Brings up to date what finds a held ticket in the helpdesk. A key is taken only once the audit has passed it,
-- and is kept while its ticket is cleaned again or is out of the base.
CREATE OR REPLACE FUNCTION servico.situar_retidos() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '1s'
AS $$
BEGIN
    WITH retidos AS (
        SELECT chamado FROM controle.achado GROUP BY chamado HAVING every(campo IS DISTINCT FROM 'chave')
    ), auditadas AS (
        SELECT chamado, nullif(coalesce(
            (SELECT chave FROM pronto.caso k WHERE k.chamado = r.chamado),
            (SELECT chave FROM pronto.aberto a WHERE a.chamado = r.chamado),
            (SELECT chave FROM limpo.chamado JOIN controle.chamado USING (id) WHERE id = r.chamado AND etapa >= 'auditado'),
            (SELECT texto FROM limpo.texto t JOIN controle.aberto a ON a.id = t.chamado
             WHERE t.chamado = r.chamado AND campo = 'chave' AND a.regras IS NOT NULL)), '') AS chave
        FROM retidos r
    )
    MERGE INTO servico.chave_retida k USING auditadas nova ON nova.chamado = k.chamado
    WHEN NOT MATCHED AND nova.chave IS NOT NULL THEN INSERT VALUES (nova.chamado, nova.chave)
    WHEN MATCHED AND nova.chave <> k.chave THEN UPDATE SET chave = nova.chave
    WHEN NOT MATCHED BY SOURCE THEN DELETE;

    DELETE FROM controle.mensagem_retida m
    WHERE NOT EXISTS (SELECT FROM controle.achado a JOIN limpo.mensagem l USING (chamado, ordem)
                      WHERE (chamado, ordem, l.interna) = (m.chamado, m.ordem, m.interna)
                        AND l.criada_em IS NOT DISTINCT FROM m.criada_em);
    INSERT INTO controle.mensagem_retida
    SELECT DISTINCT chamado, ordem, interna, criada_em FROM controle.achado JOIN limpo.mensagem USING (chamado, ordem)
    WHERE (chamado, ordem) NOT IN (SELECT chamado, ordem FROM controle.mensagem_retida);
EXCEPTION WHEN lock_not_available OR deadlock_detected OR unique_violation THEN
    NULL;  -- Another process is doing the same, and the planner calls again.
END
$$;

-- The place in the helpdesk of the nth message that a case shows. The two differ by internal notes and by noise.
CREATE OR REPLACE FUNCTION servico.ordem_da_fala(caso bigint, fala integer) RETURNS integer
LANGUAGE sql STABLE STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
    SELECT ordem FROM limpo.mensagem WHERE chamado = caso AND acao = 'kept' AND NOT interna AND texto <> ''
    ORDER BY ordem OFFSET fala - 1 LIMIT 1
$$;

CREATE OR REPLACE VIEW servico.achado AS
SELECT a.chamado, a.desde, a.campo, a.ordem, a.detector, a.forma, r.por, r.tipo, m.interna, m.criada_em,
       (SELECT lugar::integer FROM controle.chamado c, jsonb_array_elements(c.anexos) WITH ORDINALITY AS t (anexo, lugar)
        WHERE c.id = a.chamado AND anexo -> 1 = to_jsonb(a.ordem)) AS anexo
FROM controle.achado a LEFT JOIN servico.relato r ON r.id = a.relato
LEFT JOIN controle.mensagem_retida m ON (m.chamado, m.ordem) = (a.chamado, a.ordem);

-- The tickets in the base, closed or open.
CREATE OR REPLACE VIEW servico.na_base AS
SELECT id AS chamado, 'closed' AS situacao FROM controle.chamado WHERE fora IS NULL
UNION ALL
SELECT id, 'open' FROM controle.aberto;

CREATE OR REPLACE VIEW servico.faixa_barrada AS
SELECT f.ids FROM controle.faixa f JOIN controle.auditoria a ON a.faixa = f.nome WHERE a.barrada;
