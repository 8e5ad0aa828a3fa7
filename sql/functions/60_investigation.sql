-- How the database runs a vector search now. The inspector cannot read `pronto`, so this gives it the plan's
-- shape and costs for one fixed statement, and nothing from a row.
CREATE OR REPLACE FUNCTION controle.plano_da_busca()
RETURNS TABLE (vetores bigint, usa_indice boolean, ms float8, blocos_em_cache bigint, blocos_lidos bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp
AS $$
DECLARE
    m pronto.modelo;
    amostra halfvec;
    plano jsonb;
BEGIN
    SELECT * INTO m FROM pronto.modelo WHERE ativo ORDER BY especificacao;
    SELECT vetor INTO amostra FROM pronto.vetor WHERE modelo = m.nome LIMIT 1;
    IF amostra IS NULL THEN
        RETURN;
    END IF;
    EXECUTE format(
        'EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) SELECT chamado FROM pronto.vetor v '
        'WHERE v.modelo = %L AND v.dimensoes = %s AND v.forma = %L ORDER BY v.vetor::halfvec(%2$s) <#> %4$L::halfvec LIMIT 40',
        m.nome, m.dimensoes, m.forma, amostra)
    INTO plano;
    RETURN QUERY
    SELECT count(*), jsonb_path_exists(plano, '$.**."Index Name" ? (@ starts with "vetor_hnsw_")'),
           (plano #>> '{0,Execution Time}')::float8,
           (plano #>> '{0,Plan,Shared Hit Blocks}')::bigint, (plano #>> '{0,Plan,Shared Read Blocks}')::bigint
    FROM pronto.vetor WHERE modelo = m.nome;
END
$$;
REVOKE ALL ON FUNCTION controle.plano_da_busca FROM PUBLIC;

-- Whether so much of the history has yet to reach `pronto` that its weeks cannot be compared: any of it in the
-- first load, which makes a model only after it has published; a tenth of it, and over 50 tickets, later.
CREATE OR REPLACE VIEW servico.carga AS
SELECT esperando > CASE WHEN EXISTS (SELECT FROM pronto.modelo) THEN greatest(50, 0.1 * servidos) ELSE 0 END AS incompleta
FROM (SELECT count(*) FILTER (WHERE servido) AS servidos FROM controle.chamado) AS prontos,
     (SELECT count(*) AS esperando FROM controle.chamado c
      WHERE etapa < 'publicado' AND NOT servido AND NOT retido
        AND NOT (etapa = 'auditado' AND c.id <@ ANY (ARRAY(
            SELECT f.ids FROM controle.faixa f JOIN controle.auditoria a ON a.faixa = f.nome WHERE a.barrada)))) AS fila;

-- Which of these tickets share a reporter, among those that the login may see. A reporter is named by the lowest
-- of its tickets in this answer, so no hash leaves, and two customers' answers have nothing in common.
CREATE OR REPLACE FUNCTION pronto.relatores(ids bigint[]) RETURNS TABLE (chamado bigint, relator bigint)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
    SELECT chamado, min(chamado) OVER (PARTITION BY resumo)
    FROM (SELECT chamado, f.cliente, f.sensivel, chave FROM pronto.fio f JOIN pronto.caso USING (chamado)
          UNION ALL SELECT chamado, cliente, sensivel, chave FROM pronto.aberto) AS servidos
    JOIN (SELECT DISTINCT unnest(ids)) AS pedidos (chamado) USING (chamado) JOIN acesso.relator USING (chamado)
    WHERE ((SELECT pronto.login_da_equipe()) OR cliente = ANY ((SELECT pronto.clientes_do_login())::text[]))
      AND (NOT sensivel OR (SELECT pronto.login_interno()))
      -- The helpdesk may name the chat's own account as the author of every ticket that the chat opened.
      AND coalesce(chave, chamado::text) NOT IN (SELECT numero FROM servico.caso_novo WHERE numero IS NOT NULL)
$$;
