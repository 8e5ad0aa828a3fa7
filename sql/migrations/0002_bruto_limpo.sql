-- depends: 0001_controle

CREATE SCHEMA bruto;

-- Changed tickets between the one pass over the source and their range's step.
-- Their text is already normalised and without secrets.
CREATE TABLE bruto.entrada (
    id        bigint PRIMARY KEY,
    chamado   jsonb NOT NULL,
    mensagens jsonb NOT NULL
);

CREATE TABLE bruto.pessoa (
    nome  text,
    papel text,
    login text,
    email text
);
CREATE TABLE bruto.entrada_pessoa (LIKE bruto.pessoa);

CREATE TABLE bruto.chamado (
    id                 bigint PRIMARY KEY,
    chave              text,
    cliente            text,
    aberto_em          timestamptz NOT NULL,
    fechado_em         timestamptz NOT NULL,
    titulo             text NOT NULL,
    descricao          text NOT NULL,
    descricao_original text NOT NULL,
    natureza           text,
    assunto            text,
    modulo             text,
    versao             text,
    extracao           jsonb NOT NULL,     -- field -> [action, reasons], where extraction acted
    ligacoes           jsonb NOT NULL,     -- the source's own links
    autores            bigint[] NOT NULL,  -- a hash of each author's row in bruto.pessoa
    regras             integer NOT NULL    -- the version whose secret rules have run here
);

CREATE TABLE bruto.mensagem (
    chamado     bigint NOT NULL REFERENCES bruto.chamado ON DELETE CASCADE,
    id          bigint,
    criada_em   timestamptz,
    ordem       integer NOT NULL,
    interna     boolean NOT NULL,
    solucao     boolean,
    solicitante boolean NOT NULL,
    papel       text,
    acao        text NOT NULL,
    motivos     text[] NOT NULL,
    texto       text NOT NULL,
    PRIMARY KEY (chamado, ordem)
);

-- Nothing in `limpo` references `bruto`, so that `bruto` can expire on its own.
CREATE SCHEMA limpo;

-- What the later steps need of a ticket beside its masked texts.
CREATE TABLE limpo.ficha (
    id         bigint PRIMARY KEY,
    aberto_em  timestamptz NOT NULL,
    fechado_em timestamptz NOT NULL,
    cliente    text,
    ligacoes   jsonb NOT NULL
);

CREATE TABLE limpo.texto (
    chamado     bigint NOT NULL,
    impressao   bigint,
    criada_em   timestamptz,
    ordem       integer NOT NULL,
    solucao     boolean,
    interna     boolean,
    solicitante boolean,
    papel       text,
    campo       text NOT NULL,
    acao        text NOT NULL,
    motivos     text[] NOT NULL,
    texto       text NOT NULL,
    PRIMARY KEY (chamado, campo, ordem)
);

CREATE TABLE limpo.padrao (
    impressao bigint PRIMARY KEY,
    chamados  integer NOT NULL,
    ruido     boolean NOT NULL
);

CREATE TABLE limpo.chamado (
    id                 bigint PRIMARY KEY,
    chave              text,
    cliente            text,
    aberto_em          timestamptz NOT NULL,
    fechado_em         timestamptz NOT NULL,
    titulo             text NOT NULL,
    descricao          text NOT NULL,
    descricao_original text NOT NULL,
    natureza           text,
    assunto            text,
    modulo             text,
    versao             text,
    solucao            integer,  -- limpo.mensagem.ordem
    sinais             text[] NOT NULL,
    nivel              text NOT NULL,
    regras             integer NOT NULL
);
CREATE INDEX ON limpo.chamado (upper(chave));

CREATE TABLE limpo.mensagem (
    chamado   bigint NOT NULL REFERENCES limpo.chamado ON DELETE CASCADE,
    criada_em timestamptz,
    ordem     integer NOT NULL,
    interna   boolean NOT NULL,
    papel     text NOT NULL,
    acao      text NOT NULL,
    motivos   text[] NOT NULL,
    texto     text NOT NULL,
    PRIMARY KEY (chamado, ordem)
);

-- Unresolved, so that a change in the cited ticket never re-cleans the citing one.
CREATE TABLE limpo.citacao (
    chamado   bigint NOT NULL REFERENCES limpo.chamado ON DELETE CASCADE,
    numero    bigint,
    chave     text,
    tipo      text NOT NULL,
    publica   boolean NOT NULL,
    citada_em timestamptz NOT NULL
);
CREATE INDEX ON limpo.citacao (chamado);

-- Vectors of a ticket that left `pronto` to be cleaned again, kept so that its unchanged text is not re-embedded.
CREATE TABLE limpo.vetor_guardado (
    chamado bigint NOT NULL,
    modelo  text NOT NULL,
    resumo  bigint NOT NULL,
    vetor   halfvec NOT NULL,
    PRIMARY KEY (chamado, modelo, resumo)
);
