-- The service may ask for one customer's pseudonym, but cannot list the names.
CREATE OR REPLACE FUNCTION servico.cliente_guardado(escrito text) RETURNS text
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$ SELECT coalesce((SELECT pseudonimo FROM acesso.pseudonimo WHERE nome = escrito), escrito) $$;
