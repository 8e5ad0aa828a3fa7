-- depends: 0020_artigos

-- The problem that each served case reports. It holds no text, so a case's withdrawal needs only the cascade.
CREATE TABLE pronto.problema (
    chamado  bigint PRIMARY KEY REFERENCES pronto.fio ON DELETE CASCADE,
    cliente  text,
    problema integer NOT NULL,  -- a case that is like no other has a number to itself
    tipico   real NOT NULL      -- its mean cosine with the others of its problem
);
CREATE INDEX ON pronto.problema (problema);
ALTER TABLE pronto.problema ENABLE ROW LEVEL SECURITY;
CREATE POLICY escopo ON pronto.problema FOR SELECT USING ((SELECT pronto.login_da_equipe()));

ALTER TABLE servico.pergunta ADD filtrada boolean NOT NULL DEFAULT false;  -- the search had a filter
