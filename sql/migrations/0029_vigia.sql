-- depends: 0028_indice_refeito

-- How each check, monitor and step stood when the daemon or a load last looked. It holds names and codes only.
CREATE TABLE controle.verificacao (
    nome      text PRIMARY KEY,
    tipo      text NOT NULL,    -- check, monitor or step
    gravidade text NOT NULL,    -- error or warning
    faixas    text[] NOT NULL,  -- where it fails, with '' for the whole history; empty while it passes
    motivo    text,
    desde     timestamptz NOT NULL DEFAULT now(),  -- when it last turned red or green
    vista_em  timestamptz NOT NULL DEFAULT now(),
    avisada   boolean NOT NULL DEFAULT false       -- the last event for the webhook said that it fails
);

-- When the daemon last ran a sensor. There is no row until it first does.
CREATE TABLE controle.pulso (
    unica    boolean PRIMARY KEY DEFAULT true CHECK (unica),
    visto_em timestamptz NOT NULL
);

-- What the webhook's endpoint has asked of us.
CREATE TABLE servico.webhook (
    unica        boolean PRIMARY KEY DEFAULT true CHECK (unica),
    endereco     bytea NOT NULL,                  -- a hash of its URL, which may hold a token
    em_uso       boolean NOT NULL DEFAULT true,   -- the job's settings still name it
    desligado_em timestamptz,                     -- when it answered 410
    pausa_ate    timestamptz,
    pausas       integer NOT NULL DEFAULT 0,      -- since it last took an event
    duas_chaves  boolean                          -- that event was signed under both readings of a plain secret
);

-- An event whose retries have ended has `proxima_em` at infinity, so whatever asks still finds it waiting.
ALTER TABLE servico.entrega ADD recusas integer NOT NULL DEFAULT 0;  -- its place in the webhook's schedule
