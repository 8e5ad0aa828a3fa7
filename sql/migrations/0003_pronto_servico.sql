-- depends: 0002_bruto_limpo

CREATE SCHEMA pronto;

-- The two functions behind every scope. They read the login, never a setting.
CREATE FUNCTION pronto.cliente_do_login() RETURNS text
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$ SELECT cliente FROM acesso.login WHERE nome = session_user $$;

CREATE FUNCTION pronto.login_da_equipe() RETURNS boolean
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
    SELECT pg_has_role(session_user, current_user, 'USAGE')
        OR EXISTS (SELECT FROM acesso.login WHERE nome = session_user AND papel = 'leitor')
$$;

-- The words of a text, without accents, followed by the other spellings of its identifiers:
-- NF-e also as NFe, S1200 also as S 1200, vICMS also as v ICMS.
CREATE FUNCTION pronto.palavras(texto text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, public, pg_temp
AS $$
DECLARE
    simples text := CASE WHEN octet_length(texto) = length(texto) THEN texto ELSE unaccent(texto) END;
    juntas text;
    partes text;
BEGIN
    -- Splitting first and filtering after is several times quicker than searching the whole text.
    SELECT string_agg(translate(composta, '-_.', ''), ' ') FILTER (WHERE composta ~ '[[:alnum:]][-_.][[:alnum:]]'),
           string_agg(composta, ' ') FILTER (WHERE composta ~ '[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z][0-9]{2}')
    INTO juntas, partes
    FROM string_to_table(regexp_replace(simples, '[^-_.[:alnum:] ]+', ' ', 'g'), ' ') AS composta
    WHERE length(composta) BETWEEN 2 AND 80 AND rtrim(composta, 'abcdefghijklmnopqrstuvwxyz') <> '';
    SELECT string_agg(palavra, ' ') INTO partes FROM string_to_table(translate(partes, '-_.', '   '), ' ') AS palavra
    WHERE palavra ~ '[a-z][A-Z]|[A-Z]{2}[a-z]{2}|^[A-Za-z]+[0-9]{2,}$';
    partes := regexp_replace(partes, '([a-z])([A-Z])|([A-Za-z])([0-9])', '\1\3 \2\4', 'g');
    partes := regexp_replace(partes, '([A-Z])([A-Z][a-z]{2})', '\1 \2', 'g');
    RETURN lower(concat_ws(' ', regexp_replace(simples, '[^[:alnum:] ]+', ' ', 'g'), juntas, partes));
END
$$;

-- The stems of a text. It feeds a stored column, so only a migration may change it or `palavras`.
--
-- The Portuguese stemmer knows only accented suffixes and misses several plurals. So the endings are put
-- back as the stemmer expects them, and the stems lose their accents again.
CREATE FUNCTION pronto.lexemas(texto text, idioma text DEFAULT 'portuguese') RETURNS tsvector
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, public, pg_temp
AS $$
DECLARE
    -- A tsvector holds 1 MB, and a character may take four bytes.
    limite constant integer := 150000;
    -- Stop words that the stemmer's list would not know without their accents, or after the rules below.
    vazias constant text[] := '{ao,ate,ja,so,tambem,voce,voces,ha,sera,depois,quais,demais}';
    palavras text := pronto.palavras(texto);
BEGIN
    IF length(palavras) > limite THEN
        SELECT left(string_agg(palavra, ' ' ORDER BY primeira), limite) INTO palavras
        FROM (SELECT palavra, min(lugar) AS primeira
              FROM string_to_table(palavras, ' ') WITH ORDINALITY AS todas (palavra, lugar)
              GROUP BY palavra) AS distintas;
    END IF;
    IF idioma = 'english' THEN
        RETURN to_tsvector('english', palavras);
    END IF;
    palavras := ' ' || replace(palavras, ' ', '  ') || ' ';
    FOR n IN 1 .. cardinality(vazias) LOOP
        palavras := replace(palavras, ' ' || vazias[n] || ' ', ' ');
    END LOOP;
    palavras := replace(replace(palavras, 'oes ', 'ao '), 'aes ', 'ao ');
    palavras := replace(replace(palavras, 'cao ', 'ção '), 'ao ', 'ão ');
    palavras := replace(replace(palavras, 'encias ', 'encia '), 'encia ', 'ência ');
    palavras := regexp_replace(palavras, '([a-z]{2}[aeo])is ', '\1l ', 'g');
    palavras := replace(replace(palavras, 'avel ', 'ável '), 'ivel ', 'ível ');
    palavras := replace(palavras, 'ns ', 'm ');
    RETURN unaccent(to_tsvector('portuguese', palavras)::text)::tsvector;
END
$$;

-- What is searched: no internal or discarded message, and no marker.
CREATE TABLE pronto.fio (
    chamado    bigint PRIMARY KEY,
    cliente    text,
    aberto_em  timestamptz NOT NULL,
    fechado_em timestamptz NOT NULL,
    nivel      text NOT NULL,
    confirmado boolean NOT NULL,  -- by the customer: the part of the tier that no later ticket changes
    natureza   text,
    assunto    text,
    modulo     text,
    versao     text,
    regras     integer NOT NULL,
    idioma     text NOT NULL,
    titulo     text NOT NULL,
    texto      text NOT NULL,
    tsv        tsvector GENERATED ALWAYS AS (
        setweight(pronto.lexemas(left(titulo, 1000), idioma), 'A') || setweight(pronto.lexemas(texto, idioma), 'B')
    ) STORED
);
CREATE INDEX ON pronto.fio USING gin (tsv);
CREATE INDEX ON pronto.fio (cliente, fechado_em) INCLUDE (chamado);
CREATE INDEX ON pronto.fio (fechado_em) INCLUDE (chamado);
CREATE INDEX ON pronto.fio (nivel);
CREATE INDEX ON pronto.fio (lower(natureza));
CREATE INDEX ON pronto.fio USING hash (lower(assunto));
CREATE INDEX ON pronto.fio (lower(modulo));
CREATE INDEX ON pronto.fio (lower(versao));

-- What is shown. Markers stay, so that a sentence still reads.
CREATE TABLE pronto.caso (
    chamado  bigint PRIMARY KEY REFERENCES pronto.fio ON DELETE CASCADE,
    cliente  text,
    chave    text,
    titulo   text NOT NULL,
    conversa text NOT NULL,
    solucao  text
);

CREATE TABLE pronto.ligacao (
    chamado      bigint NOT NULL REFERENCES pronto.fio ON DELETE CASCADE,
    alvo         bigint NOT NULL REFERENCES pronto.fio ON DELETE CASCADE,
    citada_em    timestamptz NOT NULL,
    cliente      text,
    cliente_alvo text,
    tipo         text NOT NULL,
    publica      boolean NOT NULL,
    PRIMARY KEY (chamado, alvo)
);
CREATE INDEX ON pronto.ligacao (alvo);

-- BM25's postings and statistics. A trigger on `pronto.fio` keeps all three exact, ticket by ticket.
CREATE TABLE pronto.ocorrencia (
    chamado    bigint NOT NULL,
    tamanho    integer NOT NULL,   -- the ticket's length, here so that scoring reads one index
    frequencia smallint NOT NULL,
    no_titulo  boolean NOT NULL,
    radical    text COLLATE "C" NOT NULL,
    cliente    text,
    PRIMARY KEY (radical, chamado) INCLUDE (tamanho, frequencia, no_titulo)
);

CREATE TABLE pronto.radical (
    radical  text COLLATE "C" PRIMARY KEY,
    chamados integer NOT NULL
) WITH (fillfactor = 70);

CREATE TABLE pronto.acervo (
    chamados bigint NOT NULL,
    tamanho  bigint NOT NULL
);
INSERT INTO pronto.acervo VALUES (0, 0);

-- The pointer: queries use the one active model, while others are stored or built beside it.
CREATE TABLE pronto.modelo (
    nome          text PRIMARY KEY,
    especificacao text NOT NULL,
    destino       text,  -- an API's address; never its key
    dimensoes     integer NOT NULL,
    forma         text NOT NULL,
    ordenador     jsonb,  -- the ranker's weights and calibration, fitted with this model's vectors
    ativo         boolean NOT NULL DEFAULT false
);
CREATE UNIQUE INDEX ON pronto.modelo (ativo) WHERE ativo;

CREATE TABLE pronto.vetor (
    chamado   bigint NOT NULL REFERENCES pronto.fio ON DELETE CASCADE,
    resumo    bigint NOT NULL,
    dimensoes integer NOT NULL,
    ordem     integer NOT NULL,
    cliente   text,
    modelo    text NOT NULL REFERENCES pronto.modelo ON DELETE CASCADE,
    forma     text NOT NULL,
    vetor     halfvec NOT NULL,
    PRIMARY KEY (chamado, modelo, dimensoes, forma, ordem)
);

DO $$
DECLARE
    tabela text;
BEGIN
    FOREACH tabela IN ARRAY ARRAY['fio', 'caso', 'vetor', 'ligacao', 'ocorrencia'] LOOP
        EXECUTE format('ALTER TABLE pronto.%I ENABLE ROW LEVEL SECURITY', tabela);
        EXECUTE format(
            'CREATE POLICY escopo ON pronto.%I FOR SELECT '
            'USING ((SELECT pronto.login_da_equipe()) OR cliente = (SELECT pronto.cliente_do_login()))',
            tabela);
    END LOOP;
END
$$;
CREATE POLICY so_entre_os_seus ON pronto.ligacao AS RESTRICTIVE FOR SELECT
    USING ((SELECT pronto.login_da_equipe()) OR (publica AND cliente_alvo = cliente));

CREATE SCHEMA servico;

-- The kit that cleans a question as the base was cleaned: no ids and no contacts.
CREATE TABLE servico.nome (
    nome  text NOT NULL,
    papel text
);
CREATE TABLE servico.padrao (impressao bigint PRIMARY KEY);

-- The tickets whose text the gate keeps on this machine, whichever part of them it is handed.
CREATE TABLE servico.sensivel (chamado bigint PRIMARY KEY REFERENCES limpo.chamado ON DELETE CASCADE);

-- The erasure list, as keyed hashes. KB_HOME has it too, where no restore can take it back.
CREATE TABLE servico.supressao (
    resumo bigint NOT NULL,
    tipo   text NOT NULL,
    recibo text NOT NULL REFERENCES controle.apagamento ON DELETE CASCADE
);

-- The history model, a row a term, so that a question loads only its own. A term is a hash, not a word.
CREATE TABLE servico.peso (
    termo  bigint NOT NULL,
    modelo text NOT NULL REFERENCES pronto.modelo ON DELETE CASCADE,
    linha  bytea NOT NULL,
    PRIMARY KEY (modelo, termo)
);

-- The ledger of text that left the machine, or that the gate kept from leaving.
CREATE TABLE servico.transferencia (
    feita_em   timestamptz NOT NULL DEFAULT now(),
    chamado    bigint,
    resumo     bigint NOT NULL,
    tamanho    integer NOT NULL,
    destino    text NOT NULL,
    finalidade text NOT NULL,
    bloqueio   text  -- the detector that objected; null when the text was sent
);
CREATE INDEX ON servico.transferencia (chamado);

-- A request adds its upper bound before it goes and the correction after, so a crash never hides a cost.
CREATE TABLE servico.gasto (
    feito_em timestamptz NOT NULL DEFAULT now(),
    tokens   bigint NOT NULL,
    dolares  numeric NOT NULL,
    destino  text NOT NULL,
    modelo   text NOT NULL
);
CREATE INDEX ON servico.gasto (feito_em) INCLUDE (dolares);
