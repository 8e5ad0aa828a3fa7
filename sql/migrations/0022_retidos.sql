-- depends: 0021_problemas

-- Leaks that staff have reported and the officer has yet to decide. It holds codes: free text would repeat the leak.
-- No reference, so that a report outlasts whatever the source does with its ticket.
CREATE TABLE servico.relato (
    id      uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    chamado bigint NOT NULL,
    por     text,     -- the key's name; null when only the home's journal remembered the report
    desde   timestamptz NOT NULL DEFAULT clock_timestamp(),
    tipo    text,     -- the kind of data
    campo   text,
    ordem   integer   -- as in controle.suspeita
);
CREATE INDEX ON servico.relato (chamado);

-- What the officer needs to find a held ticket in the helpdesk, since the server cannot read `limpo`.
CREATE TABLE servico.chave_retida (
    chamado bigint PRIMARY KEY,
    chave   text NOT NULL  -- masked
);
CREATE TABLE controle.mensagem_retida (
    chamado   bigint NOT NULL,
    ordem     integer NOT NULL,
    interna   boolean NOT NULL,
    criada_em timestamptz,
    PRIMARY KEY (chamado, ordem)
);

ALTER TABLE controle.suspeita ADD desde timestamptz NOT NULL DEFAULT clock_timestamp();
UPDATE controle.suspeita s SET desde = c.limpo_em FROM controle.chamado c WHERE c.id = s.chamado AND c.limpo_em IS NOT NULL;

-- An open ticket's suspicions are now recorded too, when it is cleaned.
UPDATE controle.aberto SET regras = NULL WHERE retido IS NOT NULL;
