-- depends: 0036_relatores

DROP FUNCTION IF EXISTS pronto.ocorrencias, pronto.contar, pronto.saturar, pronto.pesos, pronto.pontuar, pronto.sao_poucos;

-- A trigger fills `tsv` from now on, so that a text that is published again unchanged is not stemmed again.
-- The postings do the work of its index.
DROP INDEX pronto.fio_tsv_idx;
ALTER TABLE pronto.fio ALTER tsv DROP EXPRESSION;

-- This gives the same words as before, in less time.
CREATE OR REPLACE FUNCTION pronto.palavras(texto text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, public, pg_temp
AS $$
DECLARE
    simples text := CASE WHEN octet_length(texto) = length(texto) THEN texto ELSE unaccent(texto) END;
    juntas text;
    partes text;
BEGIN
    -- Splitting first and filtering after is several times quicker than searching the whole text.
    SELECT string_agg(translate(composta, '-_.', ''), ' ') FILTER (WHERE composta ~ '[[:alnum:]][-_.][[:alnum:]]'),
           string_agg(composta, ' ') FILTER (WHERE composta ~ '[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z][0-9]{2}')
    INTO juntas, partes
    FROM string_to_table(regexp_replace(simples, '[^-_.[:alnum:] ]+', ' ', 'g'), ' ') AS composta
    -- Of a plain word, capitalised or not, this leaves a letter at most. As bytes it is trimmed far more quickly.
    WHERE length(rtrim(rtrim(composta::bytea, '.'), 'aeosrindmutclpvghqbfzjxkwy')) > 1 AND length(composta) <= 80;
    SELECT string_agg(palavra, ' ') INTO partes FROM string_to_table(translate(partes, '-_.', '   '), ' ') AS palavra
    WHERE palavra ~ '[a-z][A-Z]|[A-Z]{2}[a-z]{2}|^[A-Za-z]+[0-9]{2,}$';
    partes := regexp_replace(partes, '([a-z])([A-Z])|([A-Za-z])([0-9])', '\1\3 \2\4', 'g');
    partes := regexp_replace(partes, '([A-Z])([A-Z][a-z]{2})', '\1 \2', 'g');
    RETURN lower(concat_ws(' ', regexp_replace(simples, '[^[:alnum:] ]+', ' ', 'g'), juntas, partes));
END
$$;

-- A ticket's length in words. A word of the title counts three times.
CREATE FUNCTION pronto.tamanho(tsv tsvector) RETURNS integer
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
AS $$
    SELECT (SELECT coalesce(sum(cardinality(positions)), 0) FROM unnest(tsv))
         + (SELECT coalesce(sum(cardinality(positions)), 0) FROM unnest(ts_filter(tsv, '{a}'))) * 2
$$;

-- The position of the title's last stem.
CREATE FUNCTION pronto.fim_do_titulo(tsv tsvector) RETURNS smallint
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
AS $$ SELECT coalesce(max(positions[cardinality(positions)]), 0) FROM unnest(ts_filter(tsv, '{a}')) $$;

-- A search reads the stems of hundreds of tickets, so they stay in the row while they fit.
ALTER TABLE pronto.fio
    ALTER tsv SET STORAGE MAIN,
    ALTER texto SET STORAGE MAIN,
    ADD tamanho integer GENERATED ALWAYS AS (pronto.tamanho(tsv)) STORED,
    ADD fim_do_titulo smallint GENERATED ALWAYS AS (pronto.fim_do_titulo(tsv)) STORED;

-- BM25's postings, packed: a row holds about a hundred of one stem's tickets.
ALTER TABLE pronto.ocorrencia RENAME TO ocorrencia_antiga;
CREATE TABLE pronto.ocorrencia (
    menor    bigint NOT NULL,  -- this and `maior` bound the ids, so that a withdrawal opens few rows
    maior    bigint NOT NULL,
    aberta   boolean,          -- true in the one row that takes the stem's next tickets, and else null
    radical  text COLLATE "C" NOT NULL,
    chamados bigint[] NOT NULL,
    medidas  integer[] NOT NULL,  -- for each of those tickets, as `pronto.medida` packs them
    UNIQUE (radical, aberta)
) WITH (fillfactor = 60);  -- Rows grow in place, and with less room a load leaves a larger table.
ALTER TABLE pronto.ocorrencia ALTER chamados SET STORAGE MAIN, ALTER medidas SET STORAGE MAIN;
INSERT INTO pronto.ocorrencia
SELECT min(chamado), max(chamado), nullif(count(*) < 100, false), radical, array_agg(chamado),
       array_agg((tamanho << 11) | (frequencia::integer << 1) | no_titulo::integer)
FROM (SELECT *, (row_number() OVER (PARTITION BY radical ORDER BY chamado) - 1) / 100 AS parte
      FROM pronto.ocorrencia_antiga) AS o
GROUP BY radical, parte;
DROP TABLE pronto.ocorrencia_antiga;

-- A row mixes customers, so only the search functions read it for a login that does not see them all.
ALTER TABLE pronto.ocorrencia ENABLE ROW LEVEL SECURITY;
CREATE POLICY escopo ON pronto.ocorrencia FOR SELECT USING ((SELECT pronto.login_da_equipe()));
ANALYZE pronto.fio, pronto.ocorrencia;
