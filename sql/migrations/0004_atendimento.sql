-- depends: 0003_pronto_servico

-- Open tickets. They are questions, never candidates, so they stay out of the tables of closed ones.
CREATE TABLE controle.aberto (
    id          bigint PRIMARY KEY,
    resumo      bytea,
    aberto_em   timestamptz NOT NULL,
    extraido_em timestamptz NOT NULL DEFAULT now(),
    regras      integer,  -- the version that cleaned it; null when that is due
    execucao    bigint,
    retido      text,     -- the detector that objected
    sensivel    text[] NOT NULL DEFAULT '{}',
    servido     boolean NOT NULL DEFAULT false,
    sugerido_em timestamptz,  -- null when its suggestions are due
    enviado     bigint        -- a hash of the ids last queued for the webhook
);
CREATE INDEX ON controle.aberto (aberto_em DESC, id DESC) WHERE servido;

-- Only the complaint. Its masked texts are in limpo.texto.
CREATE TABLE bruto.aberto (
    LIKE bruto.chamado, PRIMARY KEY (id), FOREIGN KEY (id) REFERENCES controle.aberto ON DELETE CASCADE
);
ALTER TABLE bruto.aberto DROP fechado_em, DROP ligacoes, DROP regras;

CREATE TABLE pronto.aberto (
    chamado   bigint PRIMARY KEY REFERENCES controle.aberto ON DELETE CASCADE,
    cliente   text,
    chave     text,
    aberto_em timestamptz NOT NULL,
    natureza  text,
    assunto   text,
    modulo    text,
    versao    text,
    titulo    text NOT NULL,
    descricao text NOT NULL
);
CREATE INDEX ON pronto.aberto (aberto_em);

-- An open ticket's answer: one for staff, and one searched under its customer's login.
CREATE TABLE pronto.sugestao (
    chamado      bigint NOT NULL REFERENCES pronto.aberto ON DELETE CASCADE,
    cliente      text,
    da_equipe    boolean NOT NULL,
    calculada_em timestamptz NOT NULL DEFAULT now(),
    casos        bigint[] NOT NULL,  -- every ticket that it names; a change in one of them drops the row
    resposta     jsonb NOT NULL,
    PRIMARY KEY (chamado, da_equipe)
);

ALTER TABLE pronto.aberto ENABLE ROW LEVEL SECURITY;
CREATE POLICY escopo ON pronto.aberto FOR SELECT
    USING ((SELECT pronto.login_da_equipe()) OR cliente = (SELECT pronto.cliente_do_login()));
ALTER TABLE pronto.sugestao ENABLE ROW LEVEL SECURITY;
CREATE POLICY escopo ON pronto.sugestao FOR SELECT
    USING ((SELECT pronto.login_da_equipe()) OR (NOT da_equipe AND cliente = (SELECT pronto.cliente_do_login())));

-- Where each message starts in `conversa`: [length, role, time] for each, after the description.
ALTER TABLE pronto.caso ADD falas jsonb NOT NULL DEFAULT '[]';

-- API keys. A key is random and long, so a plain hash is enough.
CREATE TABLE servico.credencial (
    resumo      bytea PRIMARY KEY,
    nome        text NOT NULL,
    cliente     text,
    lider       boolean NOT NULL CHECK (NOT lider OR cliente IS NULL),
    criada_em   timestamptz NOT NULL DEFAULT now(),
    revogada_em timestamptz
);
CREATE UNIQUE INDEX ON servico.credencial (lower(nome)) WHERE revogada_em IS NULL;

-- Questions that the API answered. The text is the cleaned one, and empty when it may not be kept.
CREATE TABLE servico.pergunta (
    id        uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    feita_em  timestamptz NOT NULL DEFAULT now(),
    cliente   text,    -- the scope of the key that asked
    aberto    bigint,  -- the open ticket that it was about; its text is not copied here
    titulo    text NOT NULL,
    texto     text NOT NULL,
    sugeridos bigint[] NOT NULL,
    confianca text NOT NULL
);
CREATE INDEX ON servico.pergunta (feita_em);

CREATE TABLE servico.opiniao (
    pergunta uuid NOT NULL REFERENCES servico.pergunta ON DELETE CASCADE,
    chamado  bigint NOT NULL,
    ajudou   boolean NOT NULL,
    dada_em  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (pergunta, chamado)
);
CREATE INDEX ON servico.opiniao (dada_em);

-- Fixes that a lead has taken out of search. No reference, so that it outlasts a new cleaning of the ticket.
CREATE TABLE servico.aposentado (
    chamado bigint PRIMARY KEY,
    por     text NOT NULL,  -- the key's name
    desde   timestamptz NOT NULL DEFAULT now()
);

-- The outbox. A row names what to send; the text is read when it is sent, so a withdrawal needs nothing here.
CREATE TABLE servico.entrega (
    id          uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tipo        text NOT NULL,
    assunto     text NOT NULL,
    criada_em   timestamptz NOT NULL DEFAULT clock_timestamp(),
    proxima_em  timestamptz DEFAULT now(),  -- null once it is settled
    tentativas  integer NOT NULL DEFAULT 0,
    entregue_em timestamptz,
    falha       text
);
CREATE INDEX ON servico.entrega (proxima_em) WHERE proxima_em IS NOT NULL;
