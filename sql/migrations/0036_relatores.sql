-- depends: 0035_decisoes

-- Who opened each ticket, open or closed, as a keyed hash. Only the job reads `acesso`; the logins that serve ask
-- `pronto.relatores` which of their own tickets share a reporter.
CREATE TABLE acesso.relator (
    chamado bigint PRIMARY KEY REFERENCES controle.chamado ON DELETE CASCADE,
    resumo  bigint NOT NULL
);

-- The key is in the base, so that a backup restored anywhere goes on making the same hashes.
CREATE TABLE acesso.chave_dos_relatores (
    unica boolean PRIMARY KEY DEFAULT true CHECK (unica),
    chave bytea NOT NULL
);
INSERT INTO acesso.chave_dos_relatores (chave) VALUES (uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()));

-- The next read of the source is whole, and gives the tickets that are already here their reporters.
UPDATE controle.base SET conferida_em = NULL;
