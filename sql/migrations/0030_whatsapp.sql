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

ALTER TABLE servico.whatsapp_contato
    -- Meta leaves the ninth digit out of many Brazilian mobiles. A line that starts with 2 to 5 is a landline.
    ADD telefone_pleno text GENERATED ALWAYS AS ('+' || regexp_replace(telefone, '^(55\d\d)(?=[6-9]\d{7}$)', '\19')) STORED,
    ADD respondido_em  timestamptz,  -- when a reply last left
    ADD minuto         timestamptz,  -- the minute whose messages are being counted
    ADD no_minuto      integer NOT NULL DEFAULT 0;

-- The customer for whom a sender writes, by the operator's word.
CREATE TABLE servico.whatsapp_remetente (
    endereco text PRIMARY KEY,  -- a phone as in `telefone_pleno`, or a `user_id`
    cliente  text NOT NULL,
    desde    timestamptz NOT NULL DEFAULT now()
);

-- Whose each conversation is. No reference: a new case outlasts its conversation, and staff still need the phone.
CREATE TABLE servico.whatsapp_conversa (
    nome    text PRIMARY KEY,
    contato bigint NOT NULL REFERENCES servico.whatsapp_contato ON DELETE CASCADE,
    cliente text NOT NULL,
    atual   boolean NOT NULL DEFAULT true  -- only this one is answered
);
CREATE INDEX ON servico.whatsapp_conversa (contato);
CREATE UNIQUE INDEX ON servico.whatsapp_conversa (contato) WHERE atual;

-- A hash of each message's id, tied to nobody, so that a repeat is known even after an erasure.
CREATE TABLE servico.whatsapp_visto (
    resumo   bytea PRIMARY KEY,
    visto_em timestamptz NOT NULL DEFAULT now()
);

-- A message that waits for its turn. Its secrets are still in it, so it is sealed.
CREATE TABLE servico.whatsapp_entrada (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    contato     bigint NOT NULL REFERENCES servico.whatsapp_contato ON DELETE CASCADE,
    resumo      bytea NOT NULL,
    escrita_em  timestamptz NOT NULL,  -- by Meta's clock, in whole seconds
    recebida_em timestamptz NOT NULL DEFAULT now(),
    selada      bytea NOT NULL,
    comecada    boolean NOT NULL DEFAULT false,  -- its turn may be stored already
    falhas      integer NOT NULL DEFAULT 0,      -- an outage is not counted
    proxima_em  timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON servico.whatsapp_entrada (contato, escrita_em, id);

-- A pending turn whose sender has had only the notice, and is owed the reply.
CREATE TABLE servico.whatsapp_devida (
    conversa text NOT NULL REFERENCES servico.whatsapp_conversa ON DELETE CASCADE,
    chave    bytea NOT NULL,
    PRIMARY KEY (conversa, chave)
);
CREATE INDEX ON servico.caso_novo (conversa) WHERE a_avisar;
