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
    SELECT * INTO m FROM pronto.modelo WHERE ativo;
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
