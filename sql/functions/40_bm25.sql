-- BM25 (Robertson and Zaragoza, 2009) over `pronto.ocorrencia`, with k1 = 1.2, b = 0.75 and k3 = 8.
-- Like the other search functions, these use the term statistics on the caller's behalf and within its scope.

-- A question's stems. Weight A marks its title, and weight B the opening of a question that has none.
CREATE OR REPLACE FUNCTION pronto.termos(titulo text, abertura text, resto text) RETURNS tsvector
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
    SELECT setweight(pronto.lexemas(titulo, idioma), 'A') || setweight(pronto.lexemas(abertura, idioma), 'B')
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
        '     SELECT FROM pronto.radical r, pronto.acervo a'
        '     WHERE r.radical = termo AND (pronto.e_comum(r.chamados, a.chamados) OR EXISTS ('
        '         SELECT FROM pronto.ocorrencia o'
        '         WHERE o.radical = r.radical AND (o.chamado IN (SELECT chamado FROM pronto.fio f WHERE %s)) IS TRUE OFFSET 0))'
        '     OFFSET 0)',
        pronto.condicao('{}'))
    USING palavras;
END
$$;

-- Each stem of a question with its weight. One that no ticket holds has the highest idf and no tickets.
-- So has an uncommon stem that none of `so_entre` holds: a customer must not learn that others use a word.
CREATE OR REPLACE FUNCTION pronto.pesos(termos tsvector, so_entre bigint[] DEFAULT NULL)
RETURNS TABLE (radical text, chamados integer, idf float8, peso float8, na_frente boolean)
LANGUAGE sql STABLE
AS $$
    SELECT t.lexeme, s.chamados, s.idf, s.idf * 9 * vezes / (vezes + 8), t.weights && '{A,B}'
    FROM unnest(termos) AS t,
         LATERAL (SELECT cardinality(t.positions) + 2 * cardinality(array_positions(t.weights, 'A')) AS vezes) AS v,
         LATERAL (SELECT df AS chamados, ln(1 + (a.chamados - df + 0.5::float8) / (df + 0.5::float8)) AS idf
                  FROM pronto.acervo a,
                       coalesce((SELECT r.chamados FROM pronto.radical r
                                 WHERE r.radical = t.lexeme
                                   AND (so_entre IS NULL OR pronto.e_comum(r.chamados, a.chamados)
                                        OR EXISTS (SELECT FROM pronto.ocorrencia o
                                                   WHERE o.radical = r.radical AND o.chamado = ANY (so_entre)))),
                                0) AS df) AS s
$$;

CREATE OR REPLACE FUNCTION pronto.saturar(frequencia smallint, tamanho integer, medio float8) RETURNS float8
LANGUAGE sql IMMUTABLE
AS $$ SELECT frequencia * 2.2::float8 / (frequencia + 1.2::float8 * (0.25::float8 + 0.75::float8 * tamanho / medio)) $$;

-- Candidates from the question's heaviest stems, up to 20,000 postings: reading every stem is thirty times
-- slower, and `pontuar` then scores the candidates in full. `recentes` more come from those closed since `desde`.
CREATE OR REPLACE FUNCTION pronto.buscar_bm25(
    termos tsvector, limite integer DEFAULT 50, filtro jsonb DEFAULT '{}',
    recentes integer DEFAULT 0, desde timestamptz DEFAULT NULL)
RETURNS TABLE (chamado bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET max_parallel_workers_per_gather = 0
AS $$
DECLARE
    condicao text := pronto.condicao(filtro);
    medio float8 := (SELECT tamanho::float8 / nullif(chamados, 0) FROM pronto.acervo);
    escopo bigint[];
    orcamento constant integer := 20000;
    radicais text[];
    pesos float8[];
BEGIN
    -- Few tickets are looked up one by one, so more stems fit the budget and a small customer loses nothing.
    IF condicao <> 'true' AND pronto.sao_poucos(condicao, 1000) THEN
        EXECUTE format('SELECT coalesce(array_agg(chamado), ''{}'') FROM pronto.fio f WHERE %s', condicao) INTO escopo;
    END IF;
    SELECT array_agg(radical), array_agg(peso) INTO radicais, pesos
    FROM (SELECT radical, peso, row_number() OVER ordem AS lugar,
                 sum(least(chamados, cardinality(escopo))) OVER ordem AS lidas
          FROM pronto.pesos(termos) WHERE chamados > 0
          WINDOW ordem AS (ORDER BY peso DESC, radical)) AS t
    WHERE lidas <= orcamento OR lugar = 1;
    RETURN QUERY EXECUTE format(
        'WITH notas AS MATERIALIZED ('
        '    SELECT o.chamado, sum(q.peso * pronto.saturar(o.frequencia, o.tamanho, $3)) AS nota'
        '    FROM unnest($1, $2) AS q (radical, peso),'
        '         LATERAL (SELECT * FROM pronto.ocorrencia o WHERE o.radical = q.radical %1$s OFFSET 0) AS o'
        '    GROUP BY 1)'
        '(SELECT chamado FROM (SELECT * FROM notas ORDER BY nota DESC, chamado OFFSET 0) AS n'
        ' WHERE EXISTS (SELECT FROM pronto.fio f WHERE f.chamado = n.chamado AND %2$s OFFSET 0) LIMIT $4)'
        ' UNION '
        '(SELECT chamado FROM notas JOIN pronto.fio f USING (chamado)'
        ' WHERE f.fechado_em >= $6 AND %2$s ORDER BY nota DESC, chamado LIMIT $5)',
        CASE WHEN escopo IS NOT NULL THEN 'AND o.chamado = ANY ($7)' END, condicao)
    USING radicais, pesos, medio, limite, recentes, desde, escopo;
END
$$;

-- What the words say about each of some tickets, by up to 200 of the question's stems.
CREATE OR REPLACE FUNCTION pronto.pontuar(termos tsvector, ids bigint[])
RETURNS TABLE (chamado bigint, bm25 float8, bm25_titulo float8, bm25_frente float8, cobertura float8,
               cobertura_frente float8, raros float8, tamanho integer, comuns text[], desconhecido float8)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_column
DECLARE
    visiveis bigint[];
BEGIN
    EXECUTE format('SELECT array_agg(chamado) FROM pronto.fio f WHERE chamado = ANY ($1) AND %s', pronto.condicao('{}'))
    INTO visiveis USING ids;
    RETURN QUERY EXECUTE
        'WITH q AS MATERIALIZED ('
        '    SELECT p.*, sum(peso) OVER () AS todo, sum(peso) FILTER (WHERE na_frente) OVER () AS toda_frente,'
        '           sum(peso) FILTER (WHERE p.chamados = 0) OVER () AS de_ninguem,'
        '           a.tamanho::float8 / nullif(a.chamados, 0) AS medio, p.chamados <= greatest(5, a.chamados / 2000) AS raro'
        '    FROM pronto.pesos($1, $3) AS p, pronto.acervo a'
        '    ORDER BY p.chamados = 0, peso DESC, radical LIMIT 200)'
        'SELECT chamado, sum(peso * s), coalesce(sum(peso) FILTER (WHERE no_titulo), 0),'
        '       coalesce(sum(idf * s) FILTER (WHERE na_frente), 0), sum(peso / todo),'
        '       coalesce(sum(peso / toda_frente) FILTER (WHERE na_frente), 0), coalesce(sum(idf) FILTER (WHERE raro), 0),'
        '       min(tamanho), (array_agg(radical))[:8], coalesce(min(de_ninguem / todo), 0)'
        ' FROM (SELECT q.*, o.chamado, o.tamanho, o.no_titulo, pronto.saturar(o.frequencia, o.tamanho, medio) AS s'
        '       FROM q, LATERAL (SELECT * FROM pronto.ocorrencia o'
        '                        WHERE o.radical = q.radical AND o.chamado = ANY ($2) OFFSET 0) AS o'
        '       ORDER BY o.chamado, peso DESC, radical) AS t'
        ' GROUP BY chamado'
    USING termos, visiveis, CASE WHEN NOT pronto.login_da_equipe() THEN visiveis END;
END
$$;
