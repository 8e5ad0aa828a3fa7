-- What the platform knows about its own work. No ticket text is stored in `controle`.

CREATE SCHEMA acesso;

-- The logins of this base. A customer's scope is read from here by `session_user`,
-- which no statement of that customer can change.
CREATE TABLE acesso.login (
    nome    name PRIMARY KEY,
    papel   text NOT NULL,
    cliente text UNIQUE,
    senha   text NOT NULL,
    CHECK ((papel = 'cliente') = (cliente IS NOT NULL))
);

CREATE SCHEMA controle;

CREATE TABLE controle.base (
    unica            boolean PRIMARY KEY DEFAULT true CHECK (unica),
    idioma           text NOT NULL,
    fonte            text NOT NULL,
    opcoes           jsonb NOT NULL,
    lida_em          timestamptz NOT NULL,
    conferida_em     timestamptz,    -- when the whole source was last read; null when that is due
    vista_em         timestamptz NOT NULL,  -- when it was last read, or seen to be unchanged
    em_dia_em        timestamptz NOT NULL,  -- the last such moment whose changes have all reached search
    marca_dagua      timestamptz,
    sinal            text,           -- the source's mark, taken before it was read
    sinal_desde      timestamptz,
    pessoas_lidas    text NOT NULL,  -- digest of the directory as last read
    pessoas_gravadas text,           -- digest of the directory in bruto.pessoa
    indice_pendente  boolean NOT NULL DEFAULT false,
    sensiveis        text NOT NULL DEFAULT 'local'  -- how far sensitive tickets may go: exclude, local or send
);

CREATE TABLE controle.regras (
    versao    integer PRIMARY KEY,
    numero    integer NOT NULL,  -- the number that the code declares
    operador  text NOT NULL,     -- digest of the operator's rules
    segredos  bigint[] NOT NULL, -- a hash of each one that rewrites `bruto`
    criada_em timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE controle.faixa (
    nome text PRIMARY KEY,
    ids  int8range NOT NULL,
    EXCLUDE USING gist (ids WITH &&)
);

CREATE TABLE controle.execucao (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    dagster   text,
    passo     text NOT NULL,
    faixa     text,
    regras    integer,
    inicio    timestamptz NOT NULL DEFAULT clock_timestamp(),
    fim       timestamptz,
    falha     text,
    contagens jsonb NOT NULL DEFAULT '{}'
);

-- In order: a ticket is stale for every step after the one that it has reached.
CREATE TYPE controle.etapa AS ENUM
    ('lido', 'extraido', 'mascarado', 'limpo', 'auditado', 'publicado', 'vetorizado');

CREATE TABLE controle.chamado (
    id          bigint PRIMARY KEY,
    fora        text,  -- why the ticket is not in the base
    etapa       controle.etapa,
    resumo      bytea,
    partes      bigint[],  -- a hash of each public text, to tell a loss from an addition
    tamanho     integer,
    retido      boolean NOT NULL DEFAULT false,
    servido     boolean NOT NULL DEFAULT false,  -- it is in `pronto`, perhaps in an earlier version
    expirado_em timestamptz,  -- when retention took it out of `bruto`
    sensivel    text[] NOT NULL DEFAULT '{}',  -- its categories of sensitive data
    execucoes   jsonb NOT NULL DEFAULT '{}',  -- stage -> the controle.execucao that last took it there
    regras      integer,
    aberto_em   timestamptz,  -- tells this ticket from another history's of the same id
    entrou_em   timestamptz,
    extraido_em timestamptz,
    limpo_em    timestamptz,
    indexado_em timestamptz,
    CHECK ((fora IS NULL) = (etapa IS NOT NULL))
);
CREATE INDEX ON controle.chamado (etapa, id);

CREATE TABLE controle.quarentena (
    linha   bigint NOT NULL,  -- a file's line or row; in a database, the ticket's id
    motivo  text NOT NULL,
    campo   text,
    chamado bigint
);

-- One row each time the cleaning of a text comes out differently.
CREATE TABLE controle.limpeza (
    chamado  bigint NOT NULL,
    execucao bigint NOT NULL,
    resumo   bigint NOT NULL,
    ordem    integer NOT NULL,
    regras   integer NOT NULL,
    campo    text NOT NULL,
    acao     text NOT NULL,
    motivos  text[] NOT NULL
);
CREATE INDEX ON controle.limpeza (chamado);

-- What the leak audit suspects, by shape. A release holds while the text's hash stays the same.
CREATE TABLE controle.suspeita (
    chamado     bigint NOT NULL,
    campo       text NOT NULL,
    ordem       integer NOT NULL,
    detector    text NOT NULL,
    forma       text NOT NULL,
    resumo      bigint NOT NULL,
    liberada_em timestamptz,
    PRIMARY KEY (chamado, campo, ordem, detector)
);

-- What a person found when reading a sampled text. `erros` holds codes such as 'secrets.leak'.
CREATE TABLE controle.revisao (
    chamado  bigint NOT NULL,
    campo    text NOT NULL,
    ordem    integer NOT NULL,
    regras   integer NOT NULL,
    erros    text[] NOT NULL,
    feita_em timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (regras, chamado, campo, ordem)
);

-- Keyed hashes of what was masked in a ticket, and of its authors, made when it expires from `bruto`.
CREATE TABLE controle.identificador (
    chamado bigint PRIMARY KEY,
    resumos bigint[] NOT NULL
);

-- Tells whether a home has the key of those hashes. The key itself is never in the database.
CREATE TABLE controle.chave (impressao bigint PRIMARY KEY);

-- The receipt of each erasure: which kinds of identifier were given, and counts.
CREATE TABLE controle.apagamento (
    recibo    text PRIMARY KEY,
    pedido_em timestamptz NOT NULL,
    tipos     text[] NOT NULL,
    contagens jsonb NOT NULL
);

-- When each history-wide step was last done, and on how many tickets.
CREATE TABLE controle.apuracao (
    passo    text PRIMARY KEY,
    regras   integer NOT NULL,
    chamados integer NOT NULL,
    feita_em timestamptz NOT NULL DEFAULT now()
);

-- The embedders that the operator wants: one to search with, and any to keep beside it for comparison.
CREATE TABLE controle.vetorizador (
    especificacao text PRIMARY KEY,
    escolhido     boolean NOT NULL DEFAULT false,
    guardado      boolean NOT NULL DEFAULT false,
    modelo        text  -- the newest pronto.modelo made for it
);
CREATE UNIQUE INDEX ON controle.vetorizador (escolhido) WHERE escolhido;
INSERT INTO controle.vetorizador VALUES ('history', true);

-- Where the right ticket stood for each question when the retrieval check last passed.
CREATE TABLE controle.avaliacao (
    pergunta bigint PRIMARY KEY,
    posicao  integer
);
