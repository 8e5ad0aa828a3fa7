-- depends: 0029_vigia

-- Someone who has written to the desk's WhatsApp number. Only here is a phone kept: everything else has the id.
CREATE TABLE servico.whatsapp_contato (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    telefone    text UNIQUE,  -- Meta's `wa_id`
    usuario     text UNIQUE,  -- Meta's `user_id`, for someone who hides the phone
    numero      text NOT NULL,         -- the id of the desk's number that was written to
    escreveu_em timestamptz NOT NULL,  -- replies may leave for 24 hours from then
    CHECK (telefone IS NOT NULL OR usuario IS NOT NULL)
);

-- A reply that waits for the sender. Each contact's leave in the order of their ids.
CREATE TABLE servico.whatsapp_saida (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    contato  bigint NOT NULL REFERENCES servico.whatsapp_contato ON DELETE CASCADE,
    posta_em timestamptz NOT NULL DEFAULT now(),
    resposta text NOT NULL,
    opcoes   jsonb NOT NULL  -- each has an `id` and a `label`
);
CREATE INDEX ON servico.whatsapp_saida (contato, id);
