-- depends: 0037_busca

-- A message is too short for PostgreSQL to compress, and its row costs as much as its text. So a ticket's texts are
-- one JSON array in one row. The views of sql/functions/05_texts.sql show them one a row, under the singular names.
CREATE TABLE bruto.mensagens (
    chamado bigint PRIMARY KEY REFERENCES bruto.chamado ON DELETE CASCADE,
    total   integer GENERATED ALWAYS AS (jsonb_array_length(textos)) STORED,
    textos  jsonb NOT NULL
);
INSERT INTO bruto.mensagens (chamado, textos)
SELECT chamado, jsonb_agg(jsonb_strip_nulls(to_jsonb(m) - 'chamado') ORDER BY ordem) FROM bruto.mensagem m GROUP BY chamado;
DROP TABLE bruto.mensagem CASCADE;

CREATE TABLE limpo.textos (
    chamado    bigint PRIMARY KEY,
    total      integer GENERATED ALWAYS AS (jsonb_array_length(textos)) STORED,
    retidos    integer GENERATED ALWAYS AS (jsonb_array_length(jsonb_path_query_array(textos, '$.acao ? (@ == "held")'))) STORED,
    tocado_por integer[],  -- each bruto.regra that may match in the ticket; null when that is not known
    textos     jsonb NOT NULL
);
INSERT INTO limpo.textos (chamado, textos)
SELECT chamado, jsonb_agg(jsonb_strip_nulls(to_jsonb(t) - 'chamado') ORDER BY ordem) FROM limpo.texto t GROUP BY chamado;
DROP TABLE limpo.texto CASCADE;

CREATE TABLE limpo.mensagens (
    chamado  bigint PRIMARY KEY REFERENCES limpo.chamado ON DELETE CASCADE,
    total    integer GENERATED ALWAYS AS (jsonb_array_length(textos)) STORED,
    mantidas integer GENERATED ALWAYS AS (jsonb_array_length(jsonb_path_query_array(textos, '$.acao ? (@ == "kept")'))) STORED,
    retidas  integer GENERATED ALWAYS AS (jsonb_array_length(jsonb_path_query_array(textos, '$.acao ? (@ == "held")'))) STORED,
    textos   jsonb NOT NULL
);
INSERT INTO limpo.mensagens (chamado, textos)
SELECT chamado, jsonb_agg(jsonb_strip_nulls(to_jsonb(m) - 'chamado') ORDER BY ordem) FROM limpo.mensagem m GROUP BY chamado;
DROP TABLE limpo.mensagem CASCADE;

-- One row each time the cleaning of a ticket comes out differently, with the texts for which it does.
CREATE TABLE controle.limpezas (
    chamado  bigint NOT NULL,
    execucao bigint NOT NULL,
    regras   integer NOT NULL,
    textos   jsonb NOT NULL
);
INSERT INTO controle.limpezas
SELECT chamado, execucao, regras, jsonb_agg(to_jsonb(l) - '{chamado,execucao,regras}'::text[] ORDER BY ordem)
FROM controle.limpeza l GROUP BY 1, 2, 3;
CREATE INDEX ON controle.limpezas (chamado);
DROP TABLE controle.limpeza CASCADE;

-- The operator's rules in force. One may name a person or a secret, so only its hash is kept.
CREATE TABLE bruto.regra (
    id     integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    resumo bigint NOT NULL UNIQUE,
    desde  integer NOT NULL  -- the version since which it has been in force
);

ALTER TABLE controle.faixa
    -- Its bounds, inclusive. A join by `<@ ids` can use no index, and would read a whole table for each range.
    ADD menor bigint GENERATED ALWAYS AS (coalesce(lower(ids), '-9223372036854775808')) STORED,
    ADD maior bigint GENERATED ALWAYS AS (coalesce(upper(ids) - 1, 9223372036854775807)) STORED,
    ADD a_rever integer,       -- the earlier version under which its tickets are masked, until they are reviewed
    ADD etapa controle.etapa;  -- how far the range itself has come under a new version; null at the end

ANALYZE bruto.mensagens, limpo.textos, limpo.mensagens, controle.limpezas;
