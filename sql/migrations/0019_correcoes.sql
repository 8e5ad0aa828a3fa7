-- depends: 0018_encarregado

-- Each version of a lead's correction of a case's solution. The highest one is in force.
CREATE TABLE servico.correcao (
    chamado     bigint NOT NULL REFERENCES controle.chamado ON DELETE CASCADE,
    versao      integer NOT NULL,
    tipo        text NOT NULL CHECK (tipo IN ('written', 'chosen', 'source')),
    texto       text,     -- cleaned; null for the source's solution, and once a chosen message has gone
    fala        integer,  -- a chosen message's place in the thread, from zero
    falas       integer,  -- how many messages the thread had then
    sensivel    boolean NOT NULL,
    retida      text,     -- why it is held back
    fonte_mudou boolean NOT NULL DEFAULT false,
    resumo      bytea,    -- the ticket's digest when it was last published
    impressao   bytea NOT NULL,  -- a hash of what was published of it then
    limpa_com   text,     -- the rules and the directory with which the pipeline last cleaned it
    por         text NOT NULL,  -- the key's name
    feita_em    timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (chamado, versao)
);

-- `solucao` and the marks in `falas` are those in force, while `conversa` stays the source's.
ALTER TABLE pronto.caso
    ADD revisao     text CHECK (revisao IN ('written', 'chosen', 'held')),
    ADD revisado_em timestamptz,
    ADD original    jsonb;  -- what the correction replaced
CREATE INDEX ON pronto.caso (chamado) WHERE revisao = 'held';
