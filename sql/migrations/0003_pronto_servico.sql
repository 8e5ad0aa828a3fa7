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

-- The stems of a text. It feeds a stored column, so only a migration may change it.
--
-- The Portuguese stemmer knows only accented suffixes and misses several plurals. So all accents are
-- dropped, the endings are put back as the stemmer expects them, and the stems lose their accents again.
CREATE FUNCTION pronto.lexemas(texto text, idioma text DEFAULT 'portuguese') RETURNS tsvector
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, public, pg_temp
AS $$
DECLARE
    -- A tsvector holds 1 MB, and a character may take four bytes.
    limite constant integer := 150000;
    palavras text := regexp_replace(lower(unaccent(texto)), '[^[:alnum:]]+', ' ', 'g');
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
    palavras := ' ' || palavras || ' ';
    palavras := replace(replace(palavras, 'oes ', 'ao '), 'aes ', 'ao ');
    palavras := replace(replace(replace(palavras, 'cao ', 'ção '), 'ao ', 'ão '), ' ão ', ' ao ');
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
CREATE INDEX ON pronto.fio (cliente);
CREATE INDEX ON pronto.fio (fechado_em);

-- What is shown. Markers stay, so that a sentence still reads.
CREATE TABLE pronto.caso (
    chamado bigint PRIMARY KEY REFERENCES pronto.fio ON DELETE CASCADE,
    cliente text,
    chave   text,
    titulo  text NOT NULL,
    solucao text
);

CREATE TABLE pronto.trecho (
    chamado bigint NOT NULL REFERENCES pronto.fio ON DELETE CASCADE,
    resumo  bigint NOT NULL,  -- hash of the text as it is embedded, title included
    ordem   integer NOT NULL,
    cliente text,
    texto   text NOT NULL,
    PRIMARY KEY (chamado, ordem)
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

-- In how many tickets a stem occurs. A stem of one ticket alone is left out, so that it goes with that ticket.
CREATE TABLE pronto.radical (
    radical  text PRIMARY KEY,
    chamados integer NOT NULL
);

-- The pointer: queries use the one active model, while its successor is built beside it.
CREATE TABLE pronto.modelo (
    nome      text PRIMARY KEY,
    dimensoes integer NOT NULL,
    forma     text NOT NULL,
    ativo     boolean NOT NULL DEFAULT false
);
CREATE UNIQUE INDEX ON pronto.modelo (ativo);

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
    FOREACH tabela IN ARRAY ARRAY['fio', 'caso', 'trecho', 'vetor', 'ligacao'] LOOP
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

-- The history model, a row a term, so that a question loads only its own. A term is a hash, not a word.
CREATE TABLE servico.peso (
    termo  bigint NOT NULL,
    modelo text NOT NULL REFERENCES pronto.modelo ON DELETE CASCADE,
    linha  bytea NOT NULL,
    PRIMARY KEY (modelo, termo)
);

-- The ledger of text that left the machine.
CREATE TABLE servico.transferencia (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    feita_em   timestamptz NOT NULL DEFAULT now(),
    destino    text NOT NULL,
    finalidade text NOT NULL,
    chamado    bigint,
    resumo     bigint NOT NULL,
    tamanho    integer NOT NULL
);
