-- name: tickets_of_words
-- How many tickets hold each word's stem, as far as the caller may know. A stop word has null.
WITH palavras AS MATERIALIZED (
    SELECT word, (tsvector_to_array(pronto.lexemas(word, %(language)s)))[1] AS radical
    FROM string_to_table(%(each)s, ' ') AS word)
SELECT word, CASE WHEN radical IS NOT NULL THEN coalesce(chamados, 0) END AS tickets
FROM palavras LEFT JOIN pronto.radicais_conhecidos(ARRAY(SELECT radical FROM palavras)) USING (radical)

-- name: tickets_of_stems
-- Those of these stems that the caller may know of, with how many tickets hold each.
SELECT * FROM pronto.radicais_conhecidos(string_to_array(%(each)s, ' '))

-- name: acronyms
-- Those of these words that are acronyms in the caller's tickets.
SELECT * FROM pronto.siglas(%(each)s::text[])

-- name: named
-- The caller's tickets with these numbers or keys that pass the filters, but for the retired ones.
SELECT * FROM pronto.chamados_de_nome(%(each)s::text[], %(filters)s)
