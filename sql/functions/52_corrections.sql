-- A lead's corrections are kept in `servico.correcao`, and the one in force is written over the served case.
-- So whatever reads `pronto` gives it, and the triggers there drop what quoted the earlier solution.

CREATE OR REPLACE VIEW servico.correcao_em_vigor WITH (security_invoker) AS
SELECT DISTINCT ON (chamado) * FROM servico.correcao ORDER BY chamado, versao DESC;

-- The planner reads only `controle`, and this holds no text.
CREATE OR REPLACE VIEW controle.correcao_devida AS
SELECT chamado, versao, agora.limpeza
FROM servico.correcao,
     (SELECT concat_ws(' ', (SELECT max(versao) FROM controle.regras), pessoas_gravadas) FROM controle.base) AS agora (limpeza)
WHERE limpa_com IS DISTINCT FROM agora.limpeza;

-- All that it takes to undo a correction.
CREATE OR REPLACE FUNCTION pronto.como_publicado(solucao text, util boolean, texto text, falas jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE
AS $$
    SELECT jsonb_build_object('solucao', solucao, 'util', util, 'tamanho', length(texto), 'fala', min(lugar) - 1)
    FROM jsonb_array_elements(falas) WITH ORDINALITY AS m (fala, lugar) WHERE (fala ->> 3)::boolean
$$;

-- Differs whenever what a lead read of the source's ticket does.
CREATE OR REPLACE FUNCTION pronto.impressao(caso pronto.caso, publicado jsonb) RETURNS bytea
LANGUAGE sql STABLE
AS $$ SELECT sha256(convert_to(jsonb_build_array(caso.cliente, caso.titulo, caso.conversa, publicado -> 'fala')::text, 'UTF8')) $$;

-- Makes a served case show the correction in force. Publishing passes what it has just written of the source.
CREATE OR REPLACE FUNCTION pronto.aplicar_correcao(alvo bigint, publicado jsonb DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    f pronto.fio;
    k pronto.caso;
    c servico.correcao_em_vigor;
    estado text;
    marcada integer;
BEGIN
    LOCK pronto.fio IN ROW EXCLUSIVE MODE;  -- This waits for a lead's change that is under way.
    SELECT * INTO f FROM pronto.fio WHERE chamado = alvo;
    SELECT * INTO k FROM pronto.caso WHERE chamado = alvo;
    SELECT * INTO c FROM servico.correcao_em_vigor WHERE chamado = alvo;
    publicado := coalesce(publicado, k.original, pronto.como_publicado(k.solucao, f.solucao_util, f.texto, k.falas));
    -- A correction that is held back leaves no solution, since the lead has said that the source's is wrong.
    estado := CASE WHEN coalesce(c.tipo, 'source') = 'source' THEN NULL
                   WHEN c.retida IS NOT NULL OR (c.sensivel AND NOT f.sensivel) THEN 'held'
                   ELSE c.tipo END;
    marcada := CASE WHEN estado IS NULL THEN (publicado ->> 'fala')::integer WHEN estado = 'chosen' THEN c.fala END;

    UPDATE pronto.fio
    SET texto = left(texto, (publicado ->> 'tamanho')::integer)
                || CASE estado WHEN 'written' THEN E'\n' || regexp_replace(c.texto, '\[[A-Z]+\]', ' ', 'g') ELSE '' END,
        solucao_util = coalesce(estado <> 'held', (publicado ->> 'util')::boolean)
    WHERE chamado = alvo;
    UPDATE pronto.caso
    SET solucao = CASE WHEN estado IS NULL THEN publicado ->> 'solucao' WHEN estado <> 'held' THEN c.texto END,
        falas = (SELECT coalesce(jsonb_agg(jsonb_set(fala, '{3}', to_jsonb(lugar - 1 IS NOT DISTINCT FROM marcada)) ORDER BY lugar), '[]')
                 FROM jsonb_array_elements(k.falas) WITH ORDINALITY AS m (fala, lugar)),
        revisao = estado,
        revisado_em = CASE WHEN estado IS NOT NULL THEN c.feita_em END,
        original = CASE WHEN estado IS NOT NULL THEN publicado END
    WHERE chamado = alvo;
END
$$;

-- The server's one way to add a version. It gives null, or the code of its refusal.
CREATE OR REPLACE FUNCTION servico.corrigir(
    alvo bigint, especie text, escrito text, escolhida integer, eh_sensivel boolean, autor text, esperada integer, lida text)
RETURNS text LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '30s'
AS $$
DECLARE
    f pronto.fio;
    k pronto.caso;
    ultima integer;
BEGIN
    IF NOT servico.ao_alcance(alvo) THEN
        RETURN 'not_found';
    END IF;
    -- Publishing, withdrawal and erasure all write this table, so each comes wholly before or after. Searches go on.
    LOCK pronto.fio IN SHARE ROW EXCLUSIVE MODE;
    SELECT * INTO f FROM pronto.fio WHERE chamado = alvo;
    SELECT * INTO k FROM pronto.caso WHERE chamado = alvo;
    SELECT coalesce(max(versao), 0) INTO ultima FROM servico.correcao WHERE chamado = alvo;
    IF k.chamado IS NULL THEN
        RETURN 'not_found';
    ELSIF esperada <> ultima THEN
        RETURN 'solution_changed';
    ELSIF lida <> pronto.versao_da_conversa(k.conversa) THEN
        RETURN 'thread_changed';
    ELSIF eh_sensivel AND NOT f.sensivel THEN
        RETURN 'text_sensitive';
    END IF;

    INSERT INTO servico.correcao (chamado, versao, tipo, texto, fala, falas, sensivel, por, resumo, impressao)
    SELECT alvo, ultima + 1, especie, escrito, escolhida, jsonb_array_length(k.falas), eh_sensivel, autor,
           -- The lead has not seen a change of the source that is still on its way.
           CASE WHEN etapa >= 'publicado' OR (etapa > 'lido' AND extraido_em < indexado_em) THEN resumo END,
           pronto.impressao(k, coalesce(k.original, pronto.como_publicado(k.solucao, f.solucao_util, f.texto, k.falas)))
    FROM controle.chamado WHERE id = alvo;
    -- The webhook's receiver has the earlier solution.
    UPDATE controle.aberto SET enviado = NULL
    WHERE id IN (SELECT chamado FROM pronto.sugestao
                 WHERE da_equipe AND resposta -> 'suggestions' @> jsonb_build_array(jsonb_build_object('ticket', alvo)));
    PERFORM pronto.aplicar_correcao(alvo);
    -- With other words, the case could belong in any stored answer.
    DELETE FROM pronto.sugestao;
    UPDATE controle.aberto SET sugerido_em = NULL WHERE sugerido_em IS NOT NULL;
    RETURN NULL;
END
$$;

CREATE OR REPLACE FUNCTION pronto.versao_da_conversa(conversa text) RETURNS text
LANGUAGE sql STABLE
AS $$ SELECT left(encode(sha256(convert_to(conversa, 'UTF8')), 'hex'), 16) $$;

-- What may be quoted beside the solution. Any answer of a corrected case may be the wrong one, so only its complaint.
CREATE OR REPLACE FUNCTION pronto.citavel(conversa text, falas jsonb, revisao text) RETURNS text
LANGUAGE sql IMMUTABLE
AS $$ SELECT CASE WHEN revisao IS NULL THEN conversa ELSE pronto.queixa(conversa, falas) END $$;

CREATE OR REPLACE TRIGGER notas_ao_corrigir AFTER UPDATE ON pronto.caso FOR EACH ROW
    WHEN (NEW.solucao IS DISTINCT FROM OLD.solucao AND coalesce(NEW.revisao, OLD.revisao) IS NOT NULL)
    EXECUTE FUNCTION pronto.retirar_notas_do_caso('case_changed');

-- Corrections leave with their ticket. After a restore or a damaged line, only the next read can say whether it has left.
CREATE OR REPLACE FUNCTION controle.apagar_correcoes() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    DELETE FROM servico.correcao WHERE chamado = NEW.id;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER sem_correcoes AFTER UPDATE OF fora ON controle.chamado FOR EACH ROW
    WHEN (NEW.fora NOT IN ('restored', 'quarantined')) EXECUTE FUNCTION controle.apagar_correcoes();
