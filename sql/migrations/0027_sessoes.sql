-- depends: 0026_grupos

-- A person who came through the company's sign-in. Only the cookie's hash is stored, and no backup has these rows.
CREATE TABLE servico.sessao (
    resumo      bytea PRIMARY KEY,
    nome        text NOT NULL,
    login       text,  -- As the provider gives it now, while the name stays as it was first logged.
    grupos      text[] NOT NULL,
    emissor     text,
    identidade  text,  -- The ID token, by which the provider knows whose session to end.
    iniciada_em timestamptz NOT NULL DEFAULT now(),
    usada_em    timestamptz NOT NULL DEFAULT now(),
    folga       interval NOT NULL,  -- How long it may go unused.
    fim         timestamptz NOT NULL
);

-- A person's name ends in their account's tag, by which the next sign-in finds it.
CREATE INDEX ON servico.registro (right(por, 12)) WHERE acao = 'session.begin';

ALTER TABLE servico.credencial ADD expira_em timestamptz;
