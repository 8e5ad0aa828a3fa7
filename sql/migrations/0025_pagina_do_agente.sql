-- depends: 0024_registro

-- A key has one question for each open ticket, however often it looks, so that its verdicts count once.
ALTER TABLE servico.pergunta ADD por text;  -- the key's name; null for a note, a conversation, and after retention
CREATE UNIQUE INDEX ON servico.pergunta (aberto, por, (cliente IS NULL)) WHERE aberto IS NOT NULL;

-- A label as filters compare it: without case, accents or spare spaces. Indexes hold it, so only a migration may change it.
CREATE FUNCTION pronto.rotulo(valor text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN lower(btrim(regexp_replace(public.unaccent('public.unaccent', valor), '\s+', ' ', 'g')));

DROP INDEX pronto.fio_lower_idx, pronto.fio_lower_idx1, pronto.fio_lower_idx2, pronto.fio_lower_idx3;
CREATE INDEX ON pronto.fio (pronto.rotulo(natureza));
CREATE INDEX ON pronto.fio USING hash (pronto.rotulo(assunto));
CREATE INDEX ON pronto.fio (pronto.rotulo(modulo));
CREATE INDEX ON pronto.fio (pronto.rotulo(versao));
ANALYZE pronto.fio;
