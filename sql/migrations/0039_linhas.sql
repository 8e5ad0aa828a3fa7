-- depends: 0038_textos

-- The line of the source that last gave each closed ticket, so that a whole read need not parse it again.
CREATE TABLE controle.linha (
    chamado     bigint PRIMARY KEY REFERENCES controle.chamado ON DELETE CASCADE,
    resumo      bytea NOT NULL,   -- a keyed hash of the line, and of all that decides how it is read
    selo        bigint NOT NULL,  -- a keyed hash of what it gave: the ticket's digest, reporter and authors
    alterado_em timestamptz NOT NULL
);
