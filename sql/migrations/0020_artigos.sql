-- depends: 0019_correcoes

-- What a lead wrote or imported, as cleaning left it. Its raw text is stored nowhere.
CREATE TABLE servico.artigo (
    id          uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    chamado     bigint,  -- the ticket that it came from
    titulo      text NOT NULL,
    texto       text NOT NULL,
    alterado_em timestamptz NOT NULL DEFAULT clock_timestamp(),
    para_todos  boolean NOT NULL DEFAULT false,  -- every customer sees it
    sensivel    boolean NOT NULL,
    retido      text,     -- why nobody but a lead sees it: an audit's detector, 'reported' or 'restored'
    regras      integer,  -- the rules under which the pipeline last cleaned it; null when that is due
    importado   bigint UNIQUE,  -- a hash of the file's name and of the cleaned title
    resumo      bigint,         -- a hash of the cleaned text that was imported
    editado     boolean NOT NULL DEFAULT false  -- by hand, since it was imported
);
CREATE INDEX ON servico.artigo (chamado);
CREATE INDEX ON servico.artigo USING hash (titulo);

-- The customers that see an article. It has no key, since a rename may join two customers.
CREATE TABLE servico.publico (
    artigo  uuid NOT NULL REFERENCES servico.artigo ON DELETE CASCADE,
    cliente text NOT NULL
);
CREATE INDEX ON servico.publico (artigo);

CREATE TABLE servico.vetor_do_artigo (
    artigo     uuid NOT NULL REFERENCES servico.artigo ON DELETE CASCADE,
    modelo     text NOT NULL REFERENCES pronto.modelo ON DELETE CASCADE,
    vetor      halfvec,      -- null if the gate kept the text here, or the embedder failed
    repetir_em timestamptz,  -- when to try a failed embedder again
    PRIMARY KEY (artigo, modelo)
);

-- What is searched and shown. A trigger keeps it in step, and it says nothing of the audience or the origin.
CREATE TABLE pronto.artigo (
    id          uuid PRIMARY KEY REFERENCES servico.artigo ON DELETE CASCADE,
    titulo      text NOT NULL,
    texto       text NOT NULL,
    alterado_em timestamptz NOT NULL,
    tsv         tsvector NOT NULL
);
CREATE INDEX ON pronto.artigo USING gin (tsv) WITH (fastupdate = off);

-- An article is out of sight while its ticket is out of `pronto` or reported, and for staff only if either is sensitive.
CREATE FUNCTION pronto.artigos_do_login() RETURNS SETOF uuid
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    da_equipe constant boolean := pronto.login_da_equipe();
    quem constant text := pronto.cliente_do_login();
BEGIN
    RETURN QUERY
    SELECT a.id FROM servico.artigo a LEFT JOIN pronto.fio f USING (chamado)
    WHERE a.retido IS NULL AND (a.chamado IS NULL OR f.chamado IS NOT NULL)
      AND NOT EXISTS (SELECT FROM servico.relato r WHERE r.chamado = a.chamado)
      AND (da_equipe OR quem IS NOT NULL AND NOT a.sensivel AND f.sensivel IS NOT TRUE
                        AND (a.para_todos OR a.id IN (SELECT artigo FROM servico.publico WHERE cliente = quem)));
END
$$;

ALTER TABLE pronto.artigo ENABLE ROW LEVEL SECURITY;
CREATE POLICY escopo ON pronto.artigo FOR SELECT USING (id IN (SELECT pronto.artigos_do_login()));

ALTER TABLE servico.pergunta ADD artigos uuid[] NOT NULL DEFAULT '{}';  -- those that were shown for it
