-- What reading a question asks of the base. Each function answers within the caller's scope.

-- How many tickets hold each of these stems. Of a stem that is not common, a customer counts only its own tickets.
CREATE OR REPLACE FUNCTION pronto.radicais_conhecidos(radicais text[]) RETURNS TABLE (radical text, chamados integer)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF pronto.login_da_equipe() THEN
        RETURN QUERY SELECT r.radical, r.chamados FROM pronto.radical r WHERE r.radical = ANY (radicais);
        RETURN;
    END IF;
    RETURN QUERY EXECUTE format(
        'SELECT * FROM ('
        '    SELECT r.radical, CASE WHEN pronto.e_comum(r.chamados, a.chamados) THEN r.chamados ELSE ('
        '        SELECT count(*)::integer FROM pronto.ocorrencias(r.radical) AS o'
        '        WHERE (o.chamado IN (SELECT chamado FROM pronto.fio f WHERE %s)) IS TRUE'
        '    ) END AS chamados'
        '    FROM (SELECT * FROM pronto.radical WHERE radical = ANY ($1) OFFSET 0) AS r,'
        '         (SELECT * FROM pronto.acervo LIMIT 1) AS a OFFSET 0) AS t'
        ' WHERE chamados > 0 ORDER BY radical',
        pronto.condicao('{}'))
    USING radicais;
END
$$;

-- Those of these words that a title writes in capitals without shouting, which makes them terms of the base.
CREATE OR REPLACE FUNCTION pronto.siglas(palavras text[]) RETURNS SETOF text
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    condicao constant text := pronto.condicao('{}');
BEGIN
    RETURN QUERY EXECUTE format(
        'SELECT palavra FROM unnest($1) AS palavra WHERE EXISTS ('
        '    SELECT FROM pronto.ocorrencias(palavra) AS o WHERE o.no_titulo AND CASE WHEN %s THEN EXISTS ('
        '        SELECT FROM pronto.fio f'
        '        WHERE f.chamado = o.chamado AND %s AND strpos(f.titulo, upper(palavra)) > 0 AND f.titulo <> upper(f.titulo)'
        '          AND upper(palavra) = ANY (regexp_split_to_array(f.titulo, ''\W+'')) OFFSET 0) END'
        '    OFFSET 0)',
        -- Listing a customer's tickets is quicker than opening every other's.
        CASE WHEN pronto.login_da_equipe() THEN 'true'
             ELSE format('o.chamado IN (SELECT chamado FROM pronto.fio f WHERE %s)', condicao) END,
        condicao)
    USING palavras;
END
$$;

-- The tickets that have these numbers or upper-case keys, in the same order.
CREATE OR REPLACE FUNCTION pronto.chamados_de_nome(nomes text[], filtro jsonb) RETURNS SETOF bigint
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN QUERY EXECUTE format(
        'SELECT chamado FROM ('
        '    SELECT chamado, array_position($1, upper(chave)) AS lugar FROM pronto.caso WHERE upper(chave) = ANY ($1)'
        '    UNION ALL'
        '    SELECT nome::bigint, lugar FROM unnest($1) WITH ORDINALITY AS t (nome, lugar) WHERE nome ~ ''^[0-9]{1,18}$'''
        ') AS n WHERE EXISTS (SELECT FROM pronto.fio f WHERE f.chamado = n.chamado AND %s OFFSET 0)'
        ' GROUP BY chamado ORDER BY min(lugar), chamado',
        pronto.condicao(filtro))
    USING nomes;
END
$$;
-- The caller's tickets, closed or open, that have these upper-case keys. Row-level security would not use the index.
CREATE OR REPLACE FUNCTION pronto.chamados_de_chave(chaves text[]) RETURNS SETOF bigint
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp ROWS 10
AS $$
    SELECT DISTINCT chamado FROM (
        SELECT chamado, f.cliente, sensivel FROM pronto.caso JOIN pronto.fio f USING (chamado) WHERE upper(chave) = ANY (chaves)
        UNION ALL
        SELECT chamado, cliente, sensivel FROM pronto.aberto WHERE upper(chave) = ANY (chaves)
    ) AS todos
    WHERE (SELECT pronto.login_da_equipe())
       OR (cliente = ANY ((SELECT pronto.clientes_do_login())::text[]) AND (NOT sensivel OR (SELECT pronto.login_interno())))
$$;
