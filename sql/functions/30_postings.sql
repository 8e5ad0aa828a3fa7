-- Keeps BM25's postings and statistics in step with `pronto.fio`, inside the statement that changes it.

-- A ticket's postings. A word of the title counts three times.
CREATE OR REPLACE FUNCTION pronto.ocorrencias(chamado bigint, cliente text, tsv tsvector)
RETURNS SETOF pronto.ocorrencia LANGUAGE sql IMMUTABLE
AS $$
    SELECT chamado, (sum(frequencia) OVER ())::integer, frequencia::smallint, no_titulo > 0, lexeme, cliente
    FROM (SELECT lexeme, no_titulo, cardinality(positions) + 2 * no_titulo AS frequencia
          FROM unnest(tsv), LATERAL (SELECT cardinality(array_positions(weights, 'A')) AS no_titulo) AS titulo) AS termos
$$;

-- Applies one change to the counts. `sinal` is 1 for tickets that came and -1 for tickets that went.
CREATE OR REPLACE FUNCTION pronto.contar(sinal integer, radicais text[], vezes integer[], fios bigint, palavras bigint)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    -- This row's lock makes ranges take turns here, so that their updates of the stems cannot deadlock.
    UPDATE pronto.acervo SET chamados = chamados + sinal * fios, tamanho = tamanho + sinal * palavras;
    INSERT INTO pronto.radical AS r SELECT radical, sinal * n FROM unnest(radicais, vezes) AS t (radical, n)
    ON CONFLICT (radical) DO UPDATE SET chamados = r.chamados + excluded.chamados;
    IF sinal < 0 THEN
        DELETE FROM pronto.radical WHERE radical = ANY (radicais) AND chamados = 0;
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION pronto.manter_ocorrencias() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET work_mem = '64MB' SET plan_cache_mode = force_custom_plan
AS $$
DECLARE
    iguais bigint[] := '{}';
    saiu record;
    entrou record;
BEGIN
    IF TG_OP = 'UPDATE' THEN
        iguais := ARRAY(SELECT chamado FROM antigos a JOIN novos n USING (chamado)
                        WHERE a.tsv = n.tsv AND a.cliente IS NOT DISTINCT FROM n.cliente);
    END IF;
    IF TG_OP <> 'INSERT' THEN
        WITH linhas AS (
            DELETE FROM pronto.ocorrencia o USING antigos a, unnest(tsvector_to_array(a.tsv)) AS termo
            WHERE a.chamado <> ALL (iguais) AND o.radical = termo AND o.chamado = a.chamado
            RETURNING o.radical, o.frequencia
        )
        SELECT array_agg(radical) AS radicais, array_agg(n) AS vezes, coalesce(sum(palavras), 0)::bigint AS palavras,
               (SELECT count(*) FROM antigos) - cardinality(iguais) AS fios
        INTO saiu
        FROM (SELECT radical, count(*)::integer AS n, sum(frequencia) AS palavras FROM linhas GROUP BY radical) AS t;
    END IF;
    IF TG_OP <> 'DELETE' THEN
        WITH linhas AS (
            INSERT INTO pronto.ocorrencia
            SELECT o.* FROM novos n, pronto.ocorrencias(n.chamado, n.cliente, n.tsv) AS o
            WHERE n.chamado <> ALL (iguais)
            ORDER BY o.radical, o.chamado  -- In index order, neighbours share a page.
            RETURNING radical, frequencia
        )
        SELECT array_agg(radical) AS radicais, array_agg(n) AS vezes, coalesce(sum(palavras), 0)::bigint AS palavras,
               (SELECT count(*) FROM novos) - cardinality(iguais) AS fios
        INTO entrou
        FROM (SELECT radical, count(*)::integer AS n, sum(frequencia) AS palavras FROM linhas GROUP BY radical) AS t;
        IF entrou.fios > 0 THEN
            PERFORM pronto.contar(1, entrou.radicais, entrou.vezes, entrou.fios, entrou.palavras);
        END IF;
    END IF;
    IF TG_OP <> 'INSERT' THEN
        IF saiu.fios > 0 THEN
            PERFORM pronto.contar(-1, saiu.radicais, saiu.vezes, saiu.fios, saiu.palavras);
        END IF;
    END IF;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER ao_inserir AFTER INSERT ON pronto.fio REFERENCING NEW TABLE AS novos
    EXECUTE FUNCTION pronto.manter_ocorrencias();
CREATE OR REPLACE TRIGGER ao_alterar AFTER UPDATE ON pronto.fio REFERENCING OLD TABLE AS antigos NEW TABLE AS novos
    EXECUTE FUNCTION pronto.manter_ocorrencias();
CREATE OR REPLACE TRIGGER ao_apagar AFTER DELETE ON pronto.fio REFERENCING OLD TABLE AS antigos
    EXECUTE FUNCTION pronto.manter_ocorrencias();
