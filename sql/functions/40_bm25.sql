-- BM25 (Robertson and Zaragoza, 2009) over `pronto.ocorrencia`, with k1 = 1.2, b = 0.75 and k3 = 8.
-- Like the other search functions, these use the term statistics on the caller's behalf and within its scope.

-- A question's stems. Weight A marks its title, and weight B the opening of a question that has none.
CREATE OR REPLACE FUNCTION pronto.termos(titulo text, abertura text, resto text) RETURNS tsvector
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
    SELECT coalesce(setweight(pronto.lexemas(nullif(titulo, ''), idioma), 'A'), '')
        || coalesce(setweight(pronto.lexemas(nullif(abertura, ''), idioma), 'B'), '')
        || pronto.lexemas(resto, idioma)
    FROM controle.base
$$;

-- So many tickets hold a common stem that its use tells nothing of any one customer.
CREATE OR REPLACE FUNCTION pronto.e_comum(chamados integer, acervo bigint) RETURNS boolean
LANGUAGE sql IMMUTABLE
AS $$ SELECT chamados > greatest(20, acervo / 100) $$;

-- The words with a stem that is neither common nor in a ticket that the caller sees, whether or not another has it.
CREATE OR REPLACE FUNCTION pronto.palavras_estranhas(palavras text[]) RETURNS TABLE (palavra text, radical text)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN QUERY EXECUTE format(
        'SELECT palavra, termo'
        ' FROM controle.base, unnest($1) AS palavra, unnest(tsvector_to_array(pronto.lexemas(palavra, idioma))) AS termo'
        ' WHERE NOT EXISTS ('
        '     SELECT FROM (SELECT * FROM pronto.radical WHERE radical = termo OFFSET 0) AS r'
        '     WHERE pronto.e_comum(r.chamados, (SELECT chamados FROM pronto.acervo)) OR EXISTS ('
        '         SELECT FROM pronto.ocorrencias(r.radical) AS o'
        '         WHERE (o.chamado IN (SELECT chamado FROM pronto.fio f WHERE %s)) IS TRUE OFFSET 0)'
        '     OFFSET 0)',
        pronto.condicao('{}'))
    USING palavras;
END
$$;

-- Each stem of a question with its weight. One that no ticket holds has the highest idf and no tickets.
-- So has an uncommon stem that is not among `so_estes`: a customer must not learn that others use a word.
CREATE OR REPLACE FUNCTION pronto.pesos(termos tsvector, so_estes text[] DEFAULT NULL)
RETURNS TABLE (radical text, chamados integer, idf float8, peso float8, na_frente boolean)
LANGUAGE sql STABLE
AS $$
    SELECT t.lexeme, s.chamados, s.idf, s.idf * 9 * vezes / (vezes + 8), t.weights && '{A,B}'
    FROM unnest(termos) AS t,
         LATERAL (SELECT cardinality(t.positions) + 2 * cardinality(array_positions(t.weights, 'A')) AS vezes) AS v,
         LATERAL (SELECT df AS chamados, ln(1 + (a.chamados - df + 0.5::float8) / (df + 0.5::float8)) AS idf
                  FROM (SELECT * FROM pronto.acervo LIMIT 1) AS a,
                       coalesce((SELECT r.chamados FROM pronto.radical r
                                 WHERE r.radical = t.lexeme
                                   AND (so_estes IS NULL OR pronto.e_comum(r.chamados, a.chamados) OR r.radical = ANY (so_estes))),
                                0) AS df) AS s
$$;

CREATE OR REPLACE FUNCTION pronto.saturar(frequencia integer, tamanho integer, medio float8) RETURNS float8
LANGUAGE sql IMMUTABLE
AS $$ SELECT frequencia * 2.2::float8 / (frequencia + 1.2::float8 * 0.25 + 1.2::float8 * 0.75 / medio * tamanho) $$;

-- These tickets' postings of these stems, from their own rows. Marking the stems and keeping the marked ones is
-- far quicker than unnesting them all.
CREATE OR REPLACE FUNCTION pronto.ocorrencias_em(ids bigint[], radicais text[])
RETURNS TABLE (chamado bigint, radical text, tamanho integer, frequencia integer, no_titulo boolean)
LANGUAGE sql STABLE
AS $$
    SELECT f.chamado, t.radical, f.tamanho, t.frequencia, t.no_titulo
    FROM pronto.fio f, pronto.frequencias(ts_filter(setweight(f.tsv, 'C', radicais), '{c}'), f.fim_do_titulo) AS t
    WHERE f.chamado = ANY (ids)
    OFFSET 0
$$;

-- Candidates from the question's heaviest stems, up to 20,000 postings: reading every stem is thirty times
-- slower, and the caller then scores the candidates in full. `recentes` more come from those closed since `desde`.
CREATE OR REPLACE FUNCTION pronto.buscar_bm25(
    termos tsvector, limite integer DEFAULT 50, filtro jsonb DEFAULT '{}',
    recentes integer DEFAULT 0, desde timestamptz DEFAULT NULL)
RETURNS TABLE (chamado bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET max_parallel_workers_per_gather = 0 SET plan_cache_mode = force_generic_plan
SET work_mem = '64MB'  -- `IN (...) IS TRUE` is never made a join, and is hashed if it fits here.
AS $$
DECLARE
    condicao text := pronto.condicao(filtro);
    medio float8 := (SELECT tamanho::float8 / nullif(chamados, 0) FROM pronto.acervo);
    -- Few tickets are read one by one, so more stems fit the budget and a small customer loses nothing.
    escopo bigint[] := CASE WHEN condicao <> 'true' THEN pronto.se_poucos(condicao, 1000) END;
    orcamento constant integer := 20000;
    radicais text[];
    pesos float8[];
    lidas text;
    ha_recentes boolean;
BEGIN
    SELECT array_agg(radical), array_agg(peso) INTO radicais, pesos
    FROM (SELECT radical, peso, row_number() OVER ordem AS lugar,
                 sum(least(chamados, cardinality(escopo))) OVER ordem AS acumulado
          FROM pronto.pesos(termos) WHERE chamados > 0
          WINDOW ordem AS (ORDER BY peso DESC, radical)) AS t
    WHERE acumulado <= orcamento OR lugar = 1;
    lidas := 'SELECT o.*, peso FROM unnest($1, $2) AS q (radical, peso), pronto.ocorrencias(radical) AS o';
    IF escopo IS NOT NULL THEN
        lidas := 'SELECT * FROM unnest($1, $2) AS q (radical, peso) JOIN pronto.ocorrencias_em($7, $1) USING (radical)';
        condicao := 'true';
    ELSIF filtro ->> 'cliente' IS NOT NULL OR NOT pronto.login_da_equipe() THEN
        -- Most postings are other customers', so they go before they are summed.
        lidas := lidas || format(' WHERE (chamado IN (SELECT chamado FROM pronto.fio f WHERE %s)) IS TRUE', condicao);
        condicao := 'true';
    END IF;
    IF recentes > 0 THEN
        EXECUTE format('SELECT EXISTS (SELECT FROM pronto.fio f WHERE f.fechado_em >= $1 AND %s)', condicao)
        INTO ha_recentes USING desde;
    END IF;
    RETURN QUERY EXECUTE format(
        'WITH notas AS (SELECT chamado, sum(peso * pronto.saturar(frequencia, tamanho, $3)) AS nota FROM (%s) AS o GROUP BY 1)'
        ' %s %s', lidas,
        CASE condicao WHEN 'true' THEN '(SELECT chamado FROM notas ORDER BY nota DESC, chamado LIMIT $4)'
        -- Picking the best few is far quicker than sorting all, so the others are sorted only if those do not suffice.
        ELSE format(
            '(SELECT chamado FROM ((SELECT chamado FROM notas ORDER BY nota DESC, chamado LIMIT $4 * 20) UNION ALL'
            '                      (SELECT chamado FROM notas ORDER BY nota DESC, chamado OFFSET $4 * 20) OFFSET 0) AS n'
            ' WHERE EXISTS (SELECT FROM pronto.fio f WHERE f.chamado = n.chamado AND %s OFFSET 0) LIMIT $4)', condicao) END,
        CASE WHEN ha_recentes THEN format(
            'UNION (SELECT chamado FROM notas'
            '       WHERE (chamado IN (SELECT chamado FROM pronto.fio f WHERE f.fechado_em >= $6 AND %s)) IS TRUE'
            '       ORDER BY nota DESC, chamado LIMIT $5)', condicao) END)
    USING radicais, pesos, medio, limite, recentes, desde, escopo;
END
$$;

-- A question's stems, heaviest first, as the caller may know them when it scores these tickets.
CREATE OR REPLACE FUNCTION pronto.pesos_entre(termos tsvector, ids bigint[])
RETURNS TABLE (radical text, peso float8, idf float8, na_frente boolean, eh_raro boolean, eh_conhecido boolean,
               tamanho_medio float8)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_column
DECLARE
    base constant pronto.acervo := (SELECT a FROM pronto.acervo a);
    incomuns text[];
    so_estes text[];
BEGIN
    IF NOT pronto.login_da_equipe() THEN
        ids := pronto.visiveis(ids);
        incomuns := ARRAY(SELECT radical FROM pronto.pesos(termos)
                          WHERE chamados > 0 AND NOT pronto.e_comum(chamados, base.chamados));
        so_estes := ARRAY(SELECT DISTINCT radical FROM pronto.ocorrencias_em(ids, incomuns));
    END IF;
    RETURN QUERY
    SELECT radical, peso, idf, na_frente, chamados <= greatest(5, base.chamados / 2000), chamados > 0,
           base.tamanho::float8 / nullif(base.chamados, 0)
    FROM pronto.pesos(termos, so_estes) ORDER BY peso DESC, radical;
END
$$;
