-- depends: 0004_atendimento

-- The card route, as the planner sees it.
CREATE TABLE controle.redator (
    ajuste     bigint,  -- a hash of its settings; null while it is off
    parada     text,    -- why the last run stopped short
    proxima_em timestamptz NOT NULL DEFAULT '-infinity'
);
INSERT INTO controle.redator DEFAULT VALUES;

-- What came of a served ticket's present text. With no row, its card is due.
CREATE TABLE controle.cartao (
    chamado    bigint PRIMARY KEY REFERENCES pronto.caso ON DELETE CASCADE,
    resultado  text NOT NULL,  -- written, no_answer, blocked, refused or failed
    motivo     text,
    tentativas integer NOT NULL DEFAULT 1,
    repetir_em timestamptz     -- only after a failure of the server
);

CREATE TABLE pronto.cartao (
    chamado  bigint PRIMARY KEY REFERENCES controle.cartao ON DELETE CASCADE,
    cliente  text,
    resumo   bigint NOT NULL,
    modelo   text NOT NULL,
    sintoma  text NOT NULL,
    causa    text,
    correcao text
);
CREATE INDEX ON pronto.cartao (resumo);

ALTER TABLE pronto.cartao ENABLE ROW LEVEL SECURITY;
CREATE POLICY escopo ON pronto.cartao FOR SELECT
    USING ((SELECT pronto.login_da_equipe()) OR cliente = (SELECT pronto.cliente_do_login()));

-- What code kept of a model's answer: a checked draft, a mark, shapes, or a refusal's code.
CREATE TABLE servico.resposta (
    resumo   bytea PRIMARY KEY,  -- of the model, the prompt, and the tickets that it quotes
    chamados bigint[] NOT NULL,  -- a change in one of them drops the row
    valor    jsonb NOT NULL,
    feita_em timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON servico.resposta USING gin (chamados);
