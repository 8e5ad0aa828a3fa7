-- depends: 0022_retidos

ALTER TABLE servico.pedido
    ADD tentativas integer NOT NULL DEFAULT 0,
    ADD tentado_em timestamptz,
    ADD selo       bytea,        -- a preview's identifiers, hashed under the officer's key, which no table holds
    ADD previa     uuid UNIQUE;  -- the preview that it confirms

-- What the officer typed, until the request has run. Only the job reads it, and no backup has it.
-- It is JSON kept as bytes, so that the searches of every text column do not find the request itself.
CREATE TABLE acesso.titular (
    pedido uuid PRIMARY KEY REFERENCES servico.pedido ON DELETE CASCADE,
    dados  bytea NOT NULL
);
ALTER TABLE acesso.titular ALTER dados SET STATISTICS 0;

-- The people of the directory whom a preview found, until the officer has gone on. No backup has it.
CREATE TABLE servico.candidato (
    pedido  uuid PRIMARY KEY REFERENCES servico.pedido ON DELETE CASCADE,
    pessoas jsonb NOT NULL
);
ALTER TABLE servico.candidato ALTER pessoas SET STATISTICS 0;

-- When the sensor last looked for requests.
CREATE TABLE servico.plantao (
    unica    boolean PRIMARY KEY DEFAULT true CHECK (unica),
    visto_em timestamptz NOT NULL
);
