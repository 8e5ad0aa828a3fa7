-- depends: 0017_chamados_do_chat

-- The data-protection officer's key opens the officer's routes and no others.
ALTER TABLE servico.credencial
    ADD encarregado boolean NOT NULL DEFAULT false,
    ADD CHECK (NOT encarregado OR (cliente IS NULL AND NOT lider));

-- Who read which case, and who changed what. It holds no ticket text.
CREATE TABLE servico.registro (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    feito_em timestamptz NOT NULL DEFAULT clock_timestamp(),
    por      text NOT NULL,  -- the key's name
    papel    text NOT NULL,
    acao     text NOT NULL,
    chamados bigint[] NOT NULL,
    assunto  text  -- the id of an article, a request or a receipt
);
CREATE INDEX ON servico.registro (feito_em);
CREATE INDEX ON servico.registro USING gin (chamados);

-- What the officer asks for and only the job may do.
CREATE TABLE servico.pedido (
    id           uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tipo         text NOT NULL,
    por          text NOT NULL,  -- the key's name
    chamado      bigint,
    feito_em     timestamptz NOT NULL DEFAULT clock_timestamp(),
    concluido_em timestamptz,
    resultado    jsonb,
    falha        text
);
CREATE INDEX ON servico.pedido (feito_em) WHERE concluido_em IS NULL;
