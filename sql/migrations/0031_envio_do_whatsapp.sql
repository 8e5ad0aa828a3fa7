-- depends: 0030_whatsapp

-- How far each reply has come. Once it is `sent` or `dropped`, `resposta` and `opcoes` are empty.
-- One that is `held` has only its notice left, which leaves when the contact next writes.
ALTER TABLE servico.whatsapp_saida
    ADD situacao     text NOT NULL DEFAULT 'waiting' CHECK (situacao IN ('waiting', 'held', 'sent', 'dropped')),
    ADD janela       timestamptz,                   -- the contact's `escreveu_em` at the last attempt
    ADD aviso        text,                          -- what the customer must learn; kept until it is delivered
    ADD partes       integer NOT NULL DEFAULT 0,    -- how many of its messages have left
    ADD resumos      bigint[] NOT NULL DEFAULT '{}',  -- of Meta's ids for those that are not delivered yet
    ADD sem_resposta integer NOT NULL DEFAULT 0,    -- calls for the next message that Meta may have taken
    ADD recusas      jsonb NOT NULL DEFAULT '{}',   -- failures reported during such a call, by the hash of their id
    ADD tentativas   integer NOT NULL DEFAULT 0,
    ADD proxima_em   timestamptz NOT NULL DEFAULT now(),
    ADD falha        text;
CREATE INDEX ON servico.whatsapp_saida (contato, id) WHERE situacao IN ('waiting', 'held');
CREATE INDEX ON servico.whatsapp_saida USING gin (resumos);
