-- depends: 0004_atendimento

-- Conversations hold a customer's own words: secrets are gone, personal data is not.
CREATE TABLE servico.conversa (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    nome        text NOT NULL UNIQUE,  -- the id that the channel chose
    cliente     text NOT NULL CHECK (cliente <> ''),
    estado      jsonb NOT NULL,
    mexida_em   timestamptz NOT NULL DEFAULT now(),
    token       bytea UNIQUE,  -- a hash of the chat page's token
    token_ate   timestamptz,
    token_de    bytea,         -- the key that made it; null for the demo's link
    UNIQUE (id, cliente)
);

CREATE TABLE servico.turno (
    conversa    bigint NOT NULL,
    cliente     text NOT NULL,
    chave       bytea NOT NULL,  -- a hash of the idempotency key
    ordem       bigint GENERATED ALWAYS AS IDENTITY,
    recebido_em timestamptz NOT NULL DEFAULT now(),
    resumo      bytea,           -- of its content; null once an erasure has rewritten it
    texto       text NOT NULL,
    referencia  text NOT NULL,
    rota        text NOT NULL CHECK (rota IN ('deterministic', 'model', 'rejected')),
    motivo      text NOT NULL,
    via         text CHECK ((via IS NOT NULL) = (rota = 'model')),  -- the pinned route
    situacao    text NOT NULL CHECK (situacao = 'done' OR rota = 'model'),
    resposta    jsonb NOT NULL,  -- paragraphs; a number is a ticket, whose text is read when it is shown
    opcoes      jsonb NOT NULL,
    desfecho    text CHECK (desfecho IS NULL OR rota = 'deterministic'),
    tentativas  integer NOT NULL DEFAULT 0,
    defeitos    integer NOT NULL DEFAULT 0,
    proxima_em  timestamptz NOT NULL DEFAULT now(),
    falha       text,
    PRIMARY KEY (conversa, chave),
    FOREIGN KEY (conversa, cliente) REFERENCES servico.conversa (id, cliente) ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE INDEX ON servico.turno (conversa, ordem);
CREATE INDEX ON servico.turno (conversa, ordem) WHERE situacao = 'model_pending';

-- No reference: a case that nobody has taken outlasts its conversation.
CREATE TABLE servico.caso_novo (
    id            uuid PRIMARY KEY,
    cliente       text NOT NULL,
    conversa      text NOT NULL,
    referencia    text NOT NULL,
    confirmado_em timestamptz NOT NULL DEFAULT now(),
    campos        jsonb NOT NULL,
    propostos     text[] NOT NULL
);
CREATE INDEX ON servico.caso_novo (conversa);
CREATE INDEX ON servico.caso_novo (confirmado_em);

-- The customers whose conversations are offered solved cases.
CREATE TABLE servico.autoatendimento (
    cliente text PRIMARY KEY,
    desde   timestamptz NOT NULL DEFAULT now()
);

-- The channel's latest figures, for the inspector, who cannot read a conversation.
CREATE TABLE controle.canal (
    medida     text PRIMARY KEY,
    valor      bigint NOT NULL,
    apurada_em timestamptz NOT NULL DEFAULT now()
);
