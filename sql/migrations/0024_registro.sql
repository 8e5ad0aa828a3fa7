-- depends: 0023_titulares

-- The customer whose switch was turned. Under this name, a customer's rename reaches it.
ALTER TABLE servico.registro ADD cliente text;
CREATE INDEX ON servico.registro (lower(por), feito_em);
CREATE INDEX ON servico.registro (cliente) WHERE cliente IS NOT NULL;
-- Each withdrawn ticket is looked up here, and every look-up would read the whole list of pending rows.
ALTER INDEX servico.registro_chamados_idx SET (fastupdate = off);

-- The key under which a logged ticket was served, so that the officer can still name it once it is withdrawn.
CREATE TABLE servico.chave_retirada (
    chamado bigint PRIMARY KEY,
    chave   text NOT NULL
);

-- The latest data-protection report, which the job writes and the server shows.
CREATE TABLE servico.relatorio (
    unico     boolean PRIMARY KEY DEFAULT true CHECK (unico),
    gerado_em timestamptz NOT NULL,
    corpo     text NOT NULL
);
