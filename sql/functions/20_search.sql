-- The search functions run as their owner: `@@` is not leakproof, so under row-level security the planner
-- would not use the indexes. Each applies the caller's scope itself, through `pronto.condicao`.
-- What depends on that condition runs by EXECUTE, so that it is planned with its own values. The rest keeps one plan.

-- The caller's scope and filters, less what is retired or reported, as a condition on `pronto.fio f`.
CREATE OR REPLACE FUNCTION pronto.condicao(filtro jsonb) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
AS $$
    SELECT coalesce(string_agg(parte, ' AND '), 'true')
    FROM (
        SELECT CASE WHEN pronto.login_interno() THEN format('f.cliente = ANY (%L::text[])', pronto.limite_do_login())
                    ELSE format('f.cliente = %L AND NOT f.sensivel', pronto.cliente_do_login()) END
        WHERE NOT pronto.login_da_equipe()
        UNION ALL
        SELECT format('f.chamado <> ALL (%L::bigint[])', array_agg(chamado)) FROM servico.aposentado HAVING count(*) > 0
        UNION ALL
        SELECT format('f.chamado <> ALL (%L::bigint[])', ids) FROM servico.por_retirar() AS ids WHERE ids <> '{}'
        UNION ALL
        SELECT format(molde, filtro ->> chave)
        FROM (VALUES ('cliente', 'f.cliente = %L'),
                     ('antes', 'f.fechado_em < %L::timestamptz'),
                     ('desde', 'f.fechado_em >= %L::timestamptz'),
                     ('nivel', 'f.nivel = %L'),
                     ('natureza', 'pronto.rotulo(f.natureza) = pronto.rotulo(%L)'),
                     ('assunto', 'pronto.rotulo(f.assunto) = pronto.rotulo(%L)'),
                     ('modulo', 'pronto.rotulo(f.modulo) = pronto.rotulo(%L)'),
                     ('versao', 'pronto.rotulo(f.versao) = pronto.rotulo(%L)')) AS filtros (chave, molde)
        WHERE filtro ->> chave IS NOT NULL
    ) AS partes (parte)
$$;

-- A case's complaint. Its thread ends with its messages, whose lengths are in `falas`.
-- With no description before them, the complaint is the first message, as it is for an open ticket.
CREATE OR REPLACE FUNCTION pronto.queixa(conversa text, falas jsonb) RETURNS text
LANGUAGE sql IMMUTABLE
AS $$
    SELECT left(conversa, coalesce(
        nullif(greatest(length(conversa) - coalesce(sum((fala ->> 0)::integer + 1), 0)::integer, 0), 0),
        CASE WHEN falas #>> '{0,1}' IS DISTINCT FROM 'attachment' THEN (falas #>> '{0,0}')::integer END,
        0))
    FROM (SELECT jsonb_array_elements(falas) AS fala) AS mensagens
$$;

-- The tickets that a condition leaves, if they are so few that reading them all is quicker and surer than an index.
CREATE OR REPLACE FUNCTION pronto.se_poucos(condicao text, poucos integer) RETURNS bigint[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    ids bigint[];
BEGIN
    IF condicao = 'true' AND (SELECT chamados FROM pronto.acervo) > poucos THEN
        RETURN NULL;
    END IF;
    EXECUTE format('SELECT ARRAY(SELECT chamado FROM pronto.fio f WHERE %s LIMIT %s)', condicao, poucos + 1) INTO ids;
    RETURN CASE WHEN cardinality(ids) <= poucos THEN ids END;
END
$$;

-- Those of these tickets that are in the caller's scope.
CREATE OR REPLACE FUNCTION pronto.visiveis(ids bigint[]) RETURNS bigint[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    condicao constant text := pronto.condicao('{}');
BEGIN
    IF condicao <> 'true' THEN
        EXECUTE format('SELECT ARRAY(SELECT chamado FROM pronto.fio f WHERE chamado = ANY ($1) AND %s)', condicao)
        INTO ids USING ids;
    END IF;
    RETURN ids;
END
$$;

CREATE OR REPLACE FUNCTION pronto.qualquer(radicais text[]) RETURNS tsquery
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$ SELECT string_agg(array_to_tsvector(ARRAY[radical])::text, ' | ')::tsquery FROM unnest(radicais) AS radical $$;

-- An "or" of a question's stems. What would be an operator in a tsquery is only punctuation here.
CREATE OR REPLACE FUNCTION pronto.consulta(pergunta text) RETURNS tsquery
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$ SELECT pronto.qualquer(tsvector_to_array(pronto.lexemas(pergunta, idioma))) FROM controle.base $$;

-- Candidates by the question's rarest stems, up to about 2,000 tickets, ordered by ts_rank of the whole question.
CREATE OR REPLACE FUNCTION pronto.buscar_palavra(pergunta text, limite integer DEFAULT 50, filtro jsonb DEFAULT '{}')
RETURNS TABLE (chamado bigint, nota real)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    condicao text := pronto.condicao(filtro);
    ids bigint[] := pronto.se_poucos(condicao, 2000);
    todos text[];
    raros text[];
BEGIN
    SELECT array_agg(radical), array_agg(radical) FILTER (WHERE acumulado <= 2000 OR lugar = 1)
    INTO todos, raros
    FROM (
        SELECT radical, sum(r.chamados) OVER ordem AS acumulado, row_number() OVER ordem AS lugar
        FROM controle.base, unnest(tsvector_to_array(pronto.lexemas(pergunta, idioma))) AS radical
        JOIN pronto.radical r USING (radical)
        WINDOW ordem AS (ORDER BY r.chamados, radical)
        ORDER BY lugar
        LIMIT 500
    ) AS radicais;
    ids := coalesce(ids, ARRAY(SELECT o.chamado FROM unnest(raros) AS termo, pronto.ocorrencias(termo) AS o));
    RETURN QUERY EXECUTE format(
        'SELECT f.chamado, ts_rank(f.tsv, $1, 1) FROM pronto.fio f'
        ' WHERE f.chamado = ANY ($2) AND f.tsv @@ $1 AND %s ORDER BY 2 DESC, 1 LIMIT $3',
        condicao)
    USING pronto.qualquer(todos), ids, limite;
END
$$;

-- Tickets by their closest chunk. Vectors have length one, so the inner product is the cosine.
-- A question shorter than the stored vectors is compared with their first dimensions.
CREATE OR REPLACE FUNCTION pronto.buscar_vetor(
    nome_do_modelo text, pergunta halfvec, limite integer DEFAULT 50, filtro jsonb DEFAULT '{}',
    exata boolean DEFAULT false)
RETURNS TABLE (chamado bigint, nota real)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp
SET jit = off  -- While there is no graph, the sort that is turned off below looks costly enough to be compiled.
AS $$
DECLARE
    condicao text := pronto.condicao(filtro);
    poucos bigint[] := pronto.se_poucos(condicao, 4000);
    m pronto.modelo;
    cortada boolean;
    trechos text;
    largura integer;
    passos integer;
    passeio refcursor;
    trecho record;
    chamados bigint[] := '{}';
    notas real[];
BEGIN
    SELECT * INTO STRICT m FROM pronto.modelo WHERE nome = nome_do_modelo;
    IF poucos = '{}' THEN
        RETURN;
    END IF;
    cortada := vector_dims(pergunta) < m.dimensoes;
    -- Literals, as in the partial index: with parameters the planner cannot prove that it applies.
    trechos := format(
        'SELECT v.chamado, %s <#> $1 AS distancia, v.cliente FROM pronto.vetor v WHERE v.modelo = %L AND v.dimensoes = %s AND v.forma = %L',
        CASE WHEN cortada THEN format('l2_normalize(subvector(v.vetor, 1, %s))', vector_dims(pergunta))
             ELSE format('v.vetor::halfvec(%s)', m.dimensoes) END,
        m.nome, m.dimensoes, m.forma);
    IF NOT (exata OR cortada OR poucos IS NOT NULL) THEN
        -- A ticket has several chunks but one summary, so a narrower walk finds as many tickets by their summaries.
        largura := CASE m.forma WHEN 'sumario' THEN least(200, greatest(100, 2 * limite)) ELSE 200 END;
        -- A walk this long passes four times the tickets asked for, even under a condition that leaves only 4,000.
        passos := least(20000, greatest(50, limite) * greatest(80, (SELECT a.chamados FROM pronto.acervo a) / 1000));
        PERFORM set_config('hnsw.ef_search', largura::text, true), set_config('hnsw.max_scan_tuples', passos::text, true),
                set_config('hnsw.iterative_scan', 'relaxed_order', true);
        -- The condition is tested chunk by chunk: as a join, the planner may walk the whole index and then sort.
        PERFORM set_config('enable_sort', 'off', true);
        -- A chunk names its customer, so another's is passed over without opening its ticket.
        OPEN passeio NO SCROLL FOR EXECUTE format(
            'SELECT * FROM (%s ORDER BY 2 OFFSET 0) AS v WHERE ($2 IS NULL OR cliente = ANY ($2)) AND %s LIMIT %s', trechos,
            CASE condicao WHEN 'true' THEN condicao
                 ELSE format('EXISTS (SELECT FROM pronto.fio f WHERE f.chamado = v.chamado AND %s OFFSET 0)', condicao) END,
            limite * 8)
        USING pergunta, CASE WHEN filtro ->> 'cliente' IS NOT NULL THEN ARRAY[filtro ->> 'cliente']
                             WHEN NOT pronto.login_da_equipe() THEN pronto.clientes_do_login() END;
        PERFORM set_config('enable_sort', 'on', true);
        -- The walk is most of the cost, so it stops as soon as its chunks come from enough tickets.
        WHILE cardinality(chamados) < limite LOOP
            FETCH passeio INTO trecho;
            EXIT WHEN NOT FOUND;
            IF trecho.chamado <> ALL (chamados) THEN
                chamados := chamados || trecho.chamado;
                notas := notas || -trecho.distancia::real;
            END IF;
        END LOOP;
        CLOSE passeio;
        IF cardinality(chamados) = limite THEN
            RETURN QUERY SELECT * FROM unnest(chamados, notas) ORDER BY 2 DESC, 1;
            RETURN;
        END IF;
    END IF;
    RETURN QUERY EXECUTE format(
        'SELECT chamado, -min(distancia)::real FROM (%s AND %s) AS t GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT $2', trechos,
        CASE WHEN condicao = 'true' THEN condicao
             WHEN poucos IS NOT NULL THEN 'v.chamado = ANY ($3)'
             ELSE format('v.chamado IN (SELECT chamado FROM pronto.fio f WHERE %s)', condicao) END)
    USING pergunta, limite, poucos;
END
$$;

-- The cosine of each of some tickets' closest chunk. Row-level security would check the scope again for every chunk.
CREATE OR REPLACE FUNCTION pronto.cossenos(nome_do_modelo text, pergunta halfvec, ids bigint[])
RETURNS TABLE (chamado bigint, cosseno float8)
LANGUAGE plpgsql STABLE STRICT SECURITY DEFINER
SET search_path = pg_catalog, public, pg_temp SET plan_cache_mode = force_generic_plan
AS $$
BEGIN
    ids := pronto.visiveis(ids);
    RETURN QUERY
    SELECT v.chamado, -min(v.vetor <#> pergunta) FROM pronto.vetor v
    WHERE v.chamado = ANY (ids) AND v.modelo = nome_do_modelo GROUP BY 1;
END
$$;
