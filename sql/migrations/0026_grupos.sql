-- depends: 0025_pagina_do_agente

-- What a group of the company's sign-in may do. A customer's rename reaches every column named `clientes`.
CREATE TABLE servico.grupo (
    nome      text PRIMARY KEY,
    papel     text NOT NULL CHECK (papel IN ('agent', 'lead', 'officer')),
    clientes  text[] CHECK (clientes <> '{}'),  -- null is every customer
    criado_em timestamptz NOT NULL DEFAULT now(),
    CHECK (papel <> 'officer' OR clientes IS NULL)
);

-- Staff who are limited to some customers share the login `restrito`. The service says here what each of its
-- connections sees. The process keeps one from using another's row, and the pass from inheriting a dead one's.
CREATE UNLOGGED TABLE acesso.limite (
    processo integer PRIMARY KEY,
    passe    bytea NOT NULL,  -- a hash
    clientes text[] NOT NULL
);

-- The customers of a connection of `restrito`, who are none until the service says. Null for any other login.
CREATE FUNCTION pronto.limite_do_login() RETURNS text[]
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM acesso.login WHERE nome = session_user AND papel = 'restrito') THEN
        RETURN NULL;
    END IF;
    RETURN coalesce((SELECT clientes FROM acesso.limite
                     WHERE processo = pg_backend_pid()
                       AND passe = sha256(convert_to(current_setting('kb.passe', true), 'UTF8'))), '{}');
END
$$;

-- The customers of a login that does not see them all: a customer's own, or a limit.
CREATE FUNCTION pronto.clientes_do_login() RETURNS text[]
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN coalesce((SELECT ARRAY[cliente] FROM acesso.login WHERE nome = session_user AND cliente IS NOT NULL),
                    pronto.limite_do_login(), '{}');
END
$$;

-- Whether the login is staff's, with a limit or without.
CREATE FUNCTION pronto.login_interno() RETURNS boolean
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN pg_has_role(session_user, current_user, 'USAGE')
        OR EXISTS (SELECT FROM acesso.login WHERE nome = session_user AND papel IN ('leitor', 'restrito'));
END
$$;

-- Whether no limit applies in `servico`. A login that the base does not list has one.
CREATE FUNCTION pronto.login_sem_limite() RETURNS boolean
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN pg_has_role(session_user, current_user, 'USAGE')
        OR EXISTS (SELECT FROM acesso.login WHERE nome = session_user AND papel IN ('leitor', 'servico'));
END
$$;

-- Whether a ticket, served or reported, belongs to a customer of the login's limit.
CREATE FUNCTION pronto.no_limite(alvo bigint) RETURNS boolean
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    limite constant text[] := pronto.limite_do_login();
BEGIN
    RETURN EXISTS (SELECT FROM pronto.fio WHERE chamado = alvo AND cliente = ANY (limite))
        OR EXISTS (SELECT FROM pronto.aberto WHERE chamado = alvo AND cliente = ANY (limite))
        OR EXISTS (SELECT FROM servico.relato JOIN limpo.ficha f ON f.id = chamado
                   WHERE chamado = alvo AND cliente = ANY (limite));
END
$$;

CREATE FUNCTION pronto.publico_no_limite(alvo uuid) RETURNS boolean
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$ SELECT ARRAY(SELECT cliente FROM servico.publico WHERE artigo = alvo) <@ pronto.limite_do_login() $$;

-- No policy names a role, since a backup may be restored where the roles have other names.
-- `sugestao` keeps its policy: a stored answer was searched among every customer, so a limit sees none.
DO $$
DECLARE
    tabela text;
BEGIN
    FOREACH tabela IN ARRAY '{fio,caso,vetor,ligacao,aberto,cartao}'::text[] LOOP
        EXECUTE format('ALTER POLICY escopo ON pronto.%I USING ((SELECT pronto.login_da_equipe()) '
                       'OR cliente = ANY ((SELECT pronto.clientes_do_login())::text[]))', tabela);
    END LOOP;
END
$$;
ALTER POLICY escopo ON pronto.problema
    USING ((SELECT pronto.login_da_equipe()) OR cliente = ANY ((SELECT pronto.limite_do_login())::text[]));
ALTER POLICY sem_sensiveis ON pronto.fio USING (NOT sensivel OR (SELECT pronto.login_interno()));
ALTER POLICY sem_sensiveis ON pronto.aberto USING (NOT sensivel OR (SELECT pronto.login_interno()));
-- Other policies already ask that the login see both ends of a link.
ALTER POLICY so_entre_os_seus ON pronto.ligacao USING ((SELECT pronto.login_interno()) OR (publica AND cliente_alvo = cliente));

-- A limit sees the articles that came from its customers' cases, and those that any of its customers is shown.
CREATE OR REPLACE FUNCTION pronto.artigos_do_login() RETURNS SETOF uuid
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    da_equipe constant boolean := pronto.login_da_equipe();
    limite constant text[] := pronto.limite_do_login();
    quem constant text[] := pronto.clientes_do_login();
BEGIN
    RETURN QUERY
    SELECT a.id FROM servico.artigo a LEFT JOIN pronto.fio f USING (chamado)
    WHERE a.retido IS NULL AND (a.chamado IS NULL OR f.chamado IS NOT NULL)
      AND NOT EXISTS (SELECT FROM servico.relato r WHERE r.chamado = a.chamado)
      AND (da_equipe OR f.cliente = ANY (limite)
           OR quem <> '{}' AND NOT a.sensivel AND f.sensivel IS NOT TRUE
              AND (a.para_todos OR a.id IN (SELECT artigo FROM servico.publico WHERE cliente = ANY (quem))));
END
$$;

-- The limit under which a question was asked or a trail was made. Either may tell of any of those customers.
ALTER TABLE servico.pergunta ADD clientes text[];
ALTER TABLE servico.investigacao ADD clientes text[];
ALTER TABLE servico.pergunta ALTER clientes SET DEFAULT pronto.limite_do_login();
ALTER TABLE servico.investigacao ALTER clientes SET DEFAULT pronto.limite_do_login();
DROP INDEX servico.pergunta_aberto_por_expr_idx;
CREATE UNIQUE INDEX ON servico.pergunta (aberto, por, (cliente IS NULL), coalesce(hash_array(clientes), 0))
WHERE aberto IS NOT NULL;

-- What a limit reads and writes in `servico`. It is granted no other table there, but may add to the log.
DO $$
DECLARE
    limite constant text := '(SELECT pronto.limite_do_login())::text[]';
    tabela text;
    condicao text;
BEGIN
    FOR tabela, condicao IN VALUES
        ('pergunta', 'clientes <@ %1$s OR cliente = ANY (%1$s)'),
        ('investigacao', 'clientes <@ %1$s OR cliente = ANY (%1$s)'),
        ('opiniao', 'EXISTS (SELECT FROM servico.pergunta p WHERE p.id = opiniao.pergunta)'),
        ('aposentado', 'pronto.no_limite(chamado)'),
        ('correcao', 'pronto.no_limite(chamado)'),
        ('caso_novo', 'cliente = ANY (%1$s)'),
        ('entrega', 'assunto IN (SELECT id::text FROM servico.caso_novo)'),
        -- Changing an article that other customers are shown would reach beyond the limit.
        ('artigo', 'pronto.no_limite(chamado) AND NOT para_todos AND pronto.publico_no_limite(id)'),
        ('publico', 'cliente = ANY (%1$s) AND EXISTS (SELECT FROM servico.artigo a WHERE a.id = publico.artigo)')
    LOOP
        EXECUTE format('ALTER TABLE servico.%I ENABLE ROW LEVEL SECURITY', tabela);
        EXECUTE format('CREATE POLICY limite ON servico.%I USING ((SELECT pronto.login_sem_limite()) OR (%s))',
                       tabela, format(condicao, limite));
    END LOOP;
END
$$;
