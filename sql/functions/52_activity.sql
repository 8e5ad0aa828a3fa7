-- The log names tickets by id, and the server can read a ticket's key only while the ticket is served.
CREATE OR REPLACE FUNCTION pronto.guardar_chaves() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
-- Left to itself, the planner would hope for an early row, and read the whole log for each ticket that nobody read.
SET enable_seqscan = off SET jit = off
AS $$
BEGIN
    INSERT INTO servico.chave_retirada
    SELECT chamado, chave FROM retirados
    WHERE chave IS NOT NULL AND EXISTS (SELECT FROM servico.registro WHERE chamados @> ARRAY[chamado])
    ON CONFLICT (chamado) DO UPDATE SET chave = excluded.chave;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER chaves_ao_retirar AFTER DELETE ON pronto.caso REFERENCING OLD TABLE AS retirados
    EXECUTE FUNCTION pronto.guardar_chaves();
CREATE OR REPLACE TRIGGER chaves_ao_retirar AFTER DELETE ON pronto.aberto REFERENCING OLD TABLE AS retirados
    EXECUTE FUNCTION pronto.guardar_chaves();
