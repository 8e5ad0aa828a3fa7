-- depends: 0004_atendimento

-- Investigations. A trail holds ids, counts and codes. Where it names a word or a label, it holds a salted
-- hash and the tickets that had it, and the word is read from those tickets whenever the trail is shown.
CREATE TABLE servico.investigacao (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    aberta_em    timestamptz NOT NULL DEFAULT now(),
    por          text NOT NULL,
    cliente      text,  -- the scope that it ran in; null is staff
    ocasiao      text UNIQUE,  -- set by a sensor, so that it opens one investigation for one event
    sal          uuid NOT NULL,
    passos       integer NOT NULL DEFAULT 0,
    chamados     bigint[] NOT NULL DEFAULT '{}',  -- every ticket that it names
    trilha       jsonb NOT NULL,
    aprovada     boolean,
    decidida_por text,
    decidida_em  timestamptz,
    CHECK (num_nulls(aprovada, decidida_por, decidida_em) IN (0, 3))
);
CREATE INDEX ON servico.investigacao (cliente, id);
