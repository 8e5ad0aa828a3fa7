-- A held article leaves `pronto`, and a new text loses the old one's vectors. Markers are not searched.
CREATE OR REPLACE FUNCTION pronto.publicar_artigo() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    marcador constant text := '\[[A-Z_]+\]';
BEGIN
    IF TG_OP = 'UPDATE' THEN
        IF (OLD.titulo, OLD.texto, OLD.retido, OLD.alterado_em)
           IS NOT DISTINCT FROM (NEW.titulo, NEW.texto, NEW.retido, NEW.alterado_em) THEN
            RETURN NULL;
        END IF;
        DELETE FROM pronto.artigo WHERE id = NEW.id;
        DELETE FROM servico.vetor_do_artigo WHERE artigo = NEW.id AND (OLD.titulo, OLD.texto) <> (NEW.titulo, NEW.texto);
    END IF;
    INSERT INTO pronto.artigo
    SELECT NEW.id, NEW.titulo, NEW.texto, NEW.alterado_em,
           setweight(pronto.lexemas(regexp_replace(NEW.titulo, marcador, ' ', 'g'), idioma), 'A')
           || pronto.lexemas(regexp_replace(NEW.texto, marcador, ' ', 'g'), idioma)
    FROM controle.base WHERE NEW.retido IS NULL;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER ao_gravar AFTER INSERT OR UPDATE ON servico.artigo FOR EACH ROW
    EXECUTE FUNCTION pronto.publicar_artigo();

-- The articles whose ticket is gone. One that is reopened, or waits to be read again, only hides them:
-- tickets are reopened daily, and an article is a lead's work.
CREATE OR REPLACE VIEW controle.artigo_sem_chamado AS
SELECT a.id, a.chamado FROM servico.artigo a JOIN controle.chamado c ON c.id = a.chamado
WHERE c.fora NOT IN ('restored', 'quarantined')
  AND NOT (c.fora = 'not_closed' AND EXISTS (SELECT FROM controle.aberto WHERE id = c.id));

-- A ticket that loses a public text may have lent it to an article, so a lead must share that again.
CREATE OR REPLACE FUNCTION controle.levar_artigos() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    DELETE FROM servico.artigo WHERE id IN (SELECT id FROM controle.artigo_sem_chamado WHERE chamado = NEW.id);
    DELETE FROM servico.publico WHERE artigo IN (SELECT id FROM servico.artigo WHERE chamado = NEW.id);
    UPDATE servico.artigo SET para_todos = false WHERE chamado = NEW.id AND para_todos;
    RETURN NULL;
END
$$;

-- An erasure leaves 0 for a ticket's parts, and rewrites the articles itself.
CREATE OR REPLACE TRIGGER artigos_ao_mudar AFTER UPDATE OF fora, partes ON controle.chamado FOR EACH ROW
    WHEN (NEW.fora IS NOT NULL OR NOT (OLD.partes <@ NEW.partes OR 0 = ANY (OLD.partes || NEW.partes)))
    EXECUTE FUNCTION controle.levar_artigos();

-- The history model knows only the tickets' words, so it embeds no article.
CREATE OR REPLACE VIEW controle.artigo_sem_vetor AS
SELECT a.id, m.nome AS modelo FROM pronto.artigo a, pronto.modelo m
WHERE m.ativo AND NOT starts_with(m.especificacao, 'history')
  AND NOT EXISTS (SELECT FROM servico.vetor_do_artigo v
                  WHERE (v.artigo, v.modelo) = (a.id, m.nome) AND (v.repetir_em <= now()) IS NOT TRUE);

CREATE OR REPLACE VIEW controle.artigo AS SELECT id, regras, retido, sensivel FROM servico.artigo;

CREATE OR REPLACE VIEW servico.origem_do_artigo AS
SELECT a.id AS artigo, k.chave, f.sensivel
FROM servico.artigo a JOIN pronto.fio f USING (chamado) JOIN pronto.caso k USING (chamado)
WHERE chamado NOT IN (SELECT chamado FROM servico.relato);

CREATE OR REPLACE VIEW servico.cliente_conhecido WITH (security_barrier) AS
SELECT cliente FROM (SELECT cliente FROM pronto.fio UNION SELECT cliente FROM pronto.aberto
                     UNION SELECT cliente FROM acesso.login UNION SELECT cliente FROM servico.publico) AS todos
WHERE cliente IS NOT NULL AND ((SELECT pronto.login_sem_limite()) OR cliente = ANY ((SELECT pronto.limite_do_login())::text[]));

-- A stem's idf among the tickets. An uncommon one counts as unknown, so that no customer learns who uses it.
CREATE OR REPLACE FUNCTION pronto.raridade(termo text) RETURNS float8
LANGUAGE sql STABLE
AS $$
    SELECT ln((a.chamados + 200.0) / (1 + coalesce((
        SELECT r.chamados FROM pronto.radical r WHERE r.radical = termo AND pronto.e_comum(r.chamados, a.chamados)), 0)))
    FROM pronto.acervo a
$$;

-- The caller's articles that are closest by words or by vector, and what `search/shown/articles.py` judges them by.
-- The question and the title count as a little longer than they are, so that "erro" or "Ajuda" is not matched whole.
-- Only staff are told which come from one of `casos`.
CREATE OR REPLACE FUNCTION pronto.buscar_artigos(termos tsvector, nome_do_modelo text, pergunta halfvec, casos bigint[])
RETURNS TABLE (id uuid, cobertura float8, titulo_coberto float8, tamanho integer, cosseno float8, lugar_do_caso integer)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp
AS $$
    WITH visivel AS MATERIALIZED (SELECT pronto.artigos_do_login() AS id),
    termo AS MATERIALIZED (
        SELECT lexeme, pronto.raridade(lexeme) AS raridade, CASE WHEN weights && '{A,B}' THEN 2 ELSE 1 END AS vezes
        FROM unnest(termos) ORDER BY 3 DESC, 2 DESC, 1 LIMIT 60
    ), achado AS MATERIALIZED (
        SELECT lexeme, id
        FROM termo, LATERAL (SELECT id FROM pronto.artigo WHERE tsv @@ array_to_tsvector(ARRAY[lexeme])::text::tsquery OFFSET 0) AS a
        WHERE (id IN (SELECT id FROM visivel)) IS TRUE
    ), peso AS MATERIALIZED (
        SELECT lexeme, vezes * least(raridade, ln(((SELECT count(*) FROM visivel) + 200.0) / (1 + coalesce(artigos, 0)))
                                               + 1) AS peso
        FROM termo LEFT JOIN (SELECT lexeme, count(*) AS artigos FROM achado GROUP BY 1) AS contagem USING (lexeme)
    ), palavras AS MATERIALIZED (
        SELECT id, sum(peso) / (SELECT sum(peso) + 4 FROM peso) AS cobertura FROM achado JOIN peso USING (lexeme) GROUP BY 1
    ), sentido AS MATERIALIZED (
        SELECT artigo AS id, -(vetor <#> pergunta) AS cosseno FROM servico.vetor_do_artigo
        WHERE modelo = nome_do_modelo AND vetor IS NOT NULL AND (artigo IN (SELECT id FROM visivel)) IS TRUE
    ), do_caso AS MATERIALIZED (
        SELECT id, array_position(casos, chamado) AS lugar FROM servico.artigo JOIN visivel USING (id)
        WHERE chamado = ANY (casos) AND ((SELECT pronto.login_da_equipe()) OR pronto.no_limite(chamado))
    )
    SELECT id, coalesce(cobertura, 0),
           (SELECT coalesce(sum(raridade) FILTER (WHERE lexeme = ANY (tsvector_to_array(termos))) / (sum(raridade) + 12), 0)
            FROM unnest(ts_filter(a.tsv, '{a}')), pronto.raridade(lexeme) AS raridade),
           length(a.tsv), cosseno, lugar
    FROM ((SELECT id FROM palavras ORDER BY cobertura DESC, id LIMIT 10)
          UNION (SELECT id FROM sentido ORDER BY cosseno DESC, id LIMIT 10) UNION SELECT id FROM do_caso) AS candidato
    JOIN pronto.artigo a USING (id)
    LEFT JOIN palavras USING (id) LEFT JOIN sentido USING (id) LEFT JOIN do_caso USING (id)
$$;
