-- Keeps a thread's stems, and BM25's postings and statistics, in step with `pronto.fio`, inside the statement that changes it.

CREATE OR REPLACE FUNCTION pronto.radicar() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    NEW.tsv := setweight(pronto.lexemas(left(NEW.titulo, 1000), NEW.idioma), 'A')
            || setweight(pronto.lexemas(NEW.texto, NEW.idioma), 'B');
    RETURN NEW;
END
$$;

CREATE OR REPLACE TRIGGER radicais_ao_inserir BEFORE INSERT ON pronto.fio FOR EACH ROW EXECUTE FUNCTION pronto.radicar();
CREATE OR REPLACE TRIGGER radicais_ao_alterar BEFORE UPDATE OF titulo, texto, idioma ON pronto.fio FOR EACH ROW
    WHEN ((NEW.titulo, NEW.texto, NEW.idioma) <> (OLD.titulo, OLD.texto, OLD.idioma)) EXECUTE FUNCTION pronto.radicar();

-- How often a ticket has each of these stems of its own. A word of the title counts three times.
CREATE OR REPLACE FUNCTION pronto.frequencias(tsv tsvector, fim_do_titulo smallint)
RETURNS TABLE (radical text, frequencia integer, no_titulo boolean) LANGUAGE sql IMMUTABLE
AS $$
    SELECT (termo).lexeme,
           cardinality((termo).positions) + 2 * width_bucket(fim_do_titulo, (termo).positions),
           (termo).positions[1] <= fim_do_titulo
    FROM (SELECT unnest(tsv) AS termo) AS termos
$$;

-- Packs a posting into one integer. A tsvector keeps 256 positions of a stem, so a frequency fits ten bits.
CREATE OR REPLACE FUNCTION pronto.medida(tamanho integer, frequencia integer, no_titulo boolean) RETURNS integer
LANGUAGE sql IMMUTABLE
AS $$ SELECT (tamanho << 11) | (frequencia << 1) | no_titulo::integer $$;

-- A stem's postings, unpacked.
CREATE OR REPLACE FUNCTION pronto.ocorrencias(termo text)
RETURNS TABLE (chamado bigint, tamanho integer, frequencia integer, no_titulo boolean) LANGUAGE sql STABLE
AS $$
    SELECT chamado, medida >> 11, (medida >> 1) & 1023, medida & 1 = 1
    FROM (SELECT unnest(chamados) AS chamado, unnest(medidas) AS medida FROM pronto.ocorrencia WHERE radical = termo) AS o
$$;

CREATE OR REPLACE FUNCTION pronto.manter_ocorrencias() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET work_mem = '64MB' SET plan_cache_mode = force_custom_plan
AS $$
DECLARE
    -- A row that has this many takes no more, so that a new ticket never has a long one written again.
    cheia constant integer := 100;
    sairam bigint[] := '{}';
    entraram bigint[] := '{}';
BEGIN
    IF TG_OP = 'UPDATE' THEN
        sairam := ARRAY(SELECT chamado FROM antigos a JOIN novos n USING (chamado) WHERE a.tsv <> n.tsv);
        entraram := sairam;
    ELSIF TG_OP = 'DELETE' THEN
        sairam := ARRAY(SELECT chamado FROM antigos);
    ELSE
        entraram := ARRAY(SELECT chamado FROM novos);
    END IF;

    -- The lock on the row of `acervo` makes ranges take turns here, so that their changes cannot deadlock or be lost.
    IF sairam <> '{}' THEN
        UPDATE pronto.acervo
        SET chamados = chamados - cardinality(sairam),
            tamanho = tamanho - (SELECT sum(tamanho) FROM antigos WHERE chamado = ANY (sairam));
        WITH saida AS MATERIALIZED (
            SELECT radical COLLATE "C", count(*) AS n, range_agg(numrange(chamado, chamado, '[]')) AS ids
            FROM antigos, unnest(tsvector_to_array(tsv)) AS radical WHERE chamado = ANY (sairam) GROUP BY 1
        ), podadas AS (
            MERGE INTO pronto.ocorrencia o
            USING (SELECT linha.ctid AS lugar, resto.*
                   FROM saida,
                        LATERAL (SELECT ctid, * FROM pronto.ocorrencia
                                 WHERE radical = saida.radical AND numrange(menor, maior, '[]') && ids OFFSET 0) AS linha,
                        LATERAL (SELECT min(chamado) AS menor, max(chamado) AS maior, count(*) AS n,
                                        array_agg(chamado) AS chamados, array_agg(medida) AS medidas
                                 FROM (SELECT unnest(linha.chamados) AS chamado, unnest(linha.medidas) AS medida) AS p
                                 WHERE chamado <> ALL (sairam)) AS resto
                   WHERE resto.n < cardinality(linha.chamados)) AS resto
            ON o.ctid = resto.lugar
            WHEN MATCHED AND resto.n = 0 THEN DELETE
            WHEN MATCHED THEN UPDATE
            SET menor = resto.menor, maior = resto.maior, chamados = resto.chamados, medidas = resto.medidas
        )
        MERGE INTO pronto.radical r USING saida ON r.radical = saida.radical
        WHEN MATCHED AND r.chamados = saida.n THEN DELETE
        WHEN MATCHED THEN UPDATE SET chamados = r.chamados - saida.n;
    END IF;

    IF entraram <> '{}' THEN
        UPDATE pronto.acervo
        SET chamados = chamados + cardinality(entraram),
            tamanho = tamanho + (SELECT sum(tamanho) FROM novos WHERE chamado = ANY (entraram));
        WITH entrada AS MATERIALIZED (
            SELECT radical COLLATE "C", count(*) AS n, min(chamado) AS menor, max(chamado) AS maior,
                   array_agg(chamado) AS chamados, array_agg(pronto.medida(tamanho, frequencia, no_titulo)) AS medidas
            FROM novos, pronto.frequencias(tsv, fim_do_titulo) WHERE chamado = ANY (entraram) GROUP BY 1 ORDER BY 1
        ), postas AS (
            INSERT INTO pronto.ocorrencia AS o (radical, menor, maior, chamados, medidas, aberta)
            SELECT radical, menor, maior, chamados, medidas, nullif(n < cheia, false) FROM entrada
            ON CONFLICT (radical, aberta) DO UPDATE
            SET menor = least(o.menor, excluded.menor), maior = greatest(o.maior, excluded.maior),
                chamados = o.chamados || excluded.chamados, medidas = o.medidas || excluded.medidas,
                aberta = nullif(cardinality(o.chamados) + cardinality(excluded.chamados) < cheia, false)
        )
        INSERT INTO pronto.radical AS r SELECT radical, n FROM entrada
        ON CONFLICT (radical) DO UPDATE SET chamados = r.chamados + excluded.chamados;
    END IF;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER ao_inserir AFTER INSERT ON pronto.fio REFERENCING NEW TABLE AS novos
    EXECUTE FUNCTION pronto.manter_ocorrencias();
CREATE OR REPLACE TRIGGER ao_alterar AFTER UPDATE ON pronto.fio REFERENCING OLD TABLE AS antigos NEW TABLE AS novos
    EXECUTE FUNCTION pronto.manter_ocorrencias();
CREATE OR REPLACE TRIGGER ao_apagar AFTER DELETE ON pronto.fio REFERENCING OLD TABLE AS antigos
    EXECUTE FUNCTION pronto.manter_ocorrencias();
