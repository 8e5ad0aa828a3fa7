-- name: latest_version
SELECT coalesce(max(versao), 0) FROM servico.correcao WHERE chamado = %(id)s

-- name: versions
-- A case's versions, newest first.
SELECT versao AS version, tipo AS kind, texto AS text, fala AS message, por AS by, feita_em AS at,
       coalesce(retida, CASE WHEN fonte_mudou AND tipo <> 'source' THEN 'source_changed' END) AS flag
FROM servico.correcao WHERE chamado = %(id)s ORDER BY versao DESC

-- name: add
SELECT servico.corrigir(%(id)s, %(kind)s, %(text)s, %(message)s, %(sensitive)s, %(by)s, %(expected)s, %(thread)s)

-- name: outrun
-- The cases whose source has changed under the correction in force.
SELECT chamado FROM servico.correcao_em_vigor WHERE fonte_mudou AND tipo <> 'source'

-- name: flagged
-- The served cases that wait for a lead: those with no solution to show first, then the oldest corrections.
SELECT chamado, chave, titulo, revisao = 'held' FROM pronto.caso
WHERE revisao = 'held' OR chamado = ANY (%(ids)s::bigint[]) ORDER BY 4 DESC, revisado_em LIMIT %(limit)s

-- name: is_due
SELECT EXISTS (SELECT FROM controle.correcao_devida)

-- name: due
-- The versions that have not been cleaned with the present rules and directory.
SELECT chamado, versao, tipo, texto, sensivel, retida, limpa_com IS NULL AS nova, limpeza
FROM controle.correcao_devida JOIN servico.correcao USING (chamado, versao) ORDER BY chamado, versao

-- name: save_cleaned
UPDATE servico.correcao SET texto = %(texto)s, sensivel = %(sensivel)s, retida = %(retida)s, limpa_com = %(limpeza)s
WHERE chamado = %(chamado)s AND versao = %(versao)s

-- name: apply
SELECT pronto.aplicar_correcao(%(id)s)

-- name: embed_again
UPDATE controle.chamado SET etapa = 'publicado' WHERE id = %(id)s AND etapa > 'publicado'

-- name: totals
SELECT count(*) AS rows, count(retida) AS corrections_held FROM servico.correcao_em_vigor WHERE tipo <> 'source'

-- name: chosen
-- The versions that point to a message of these tickets, and whether the source is as it was.
SELECT r.chamado, r.versao, r.texto, r.fala, r.falas, c.resumo IS NULL OR c.resumo IS NOT DISTINCT FROM r.resumo AS mesma_fonte
FROM servico.correcao r JOIN controle.chamado c ON c.id = r.chamado
WHERE r.chamado = ANY (%(ids)s) AND r.tipo = 'chosen' AND r.texto IS NOT NULL

-- name: point_again
UPDATE servico.correcao
SET texto = %(text)s, fala = %(place)s, falas = %(messages)s, retida = CASE WHEN %(text)s::text IS NULL THEN 'message_gone' END
WHERE chamado = %(id)s AND versao = %(version)s

-- name: follow_source
-- New rules change what is published but not the digest, and an internal note does the opposite. Neither is flagged.
UPDATE servico.correcao r
SET fonte_mudou = fonte_mudou OR (r.impressao <> agora.impressao AND r.resumo IS DISTINCT FROM coalesce(c.resumo, r.resumo)),
    resumo = coalesce(c.resumo, r.resumo), impressao = agora.impressao
FROM fio_novo n JOIN pronto.caso k USING (chamado) JOIN controle.chamado c ON c.id = n.chamado,
     pronto.impressao(k, pronto.como_publicado(n.solucao, n.util, n.texto, n.falas)) AS agora (impressao)
WHERE r.chamado = n.chamado AND n.chamado = ANY (%(ids)s)

-- name: corrected
SELECT DISTINCT chamado FROM servico.correcao WHERE chamado = ANY (%(ids)s)

-- name: apply_to_published
SELECT pronto.aplicar_correcao(chamado, pronto.como_publicado(solucao, util, texto, falas))
FROM fio_novo WHERE chamado = ANY (%(ids)s)

-- name: hold
-- Keeps a lead's change from coming between a look at a case and what is stored of it.
LOCK servico.correcao IN SHARE MODE

-- name: drop_outdated_answers
-- An open ticket's answers that were searched before a correction, and stored after it.
DELETE FROM pronto.sugestao s
WHERE chamado = %(id)s AND EXISTS (
    SELECT FROM jsonb_array_elements((resposta -> 'suggestions') || (resposta -> 'weaker')) AS caso
    JOIN pronto.caso k ON k.chamado = (caso ->> 'ticket')::bigint WHERE k.solucao IS DISTINCT FROM caso ->> 'solution')

-- name: rewrite
UPDATE servico.correcao SET texto = %(text)s WHERE chamado = %(ticket)s AND versao = %(order)s

-- name: carry_forward
-- After a restore, a case has the versions of the base that corrected it last. A ticket that the backup lacks awaits the source.
LOCK antes_servico.correcao IN SHARE MODE;
INSERT INTO controle.chamado (id, fora) SELECT DISTINCT chamado, 'restored' FROM antes_servico.correcao ON CONFLICT DO NOTHING;
DELETE FROM servico.correcao WHERE chamado IN (
    SELECT chamado FROM antes_servico.correcao a GROUP BY chamado
    HAVING max(feita_em) >= (SELECT max(feita_em) FROM servico.correcao WHERE chamado = a.chamado));
INSERT INTO servico.correcao
SELECT linha.* FROM antes_servico.correcao a, jsonb_populate_record(a, '{"limpa_com": null}') AS linha
WHERE a.chamado NOT IN (SELECT chamado FROM servico.correcao UNION SELECT id FROM controle.chamado WHERE fora = 'erased');
SELECT pronto.aplicar_correcao(chamado) FROM servico.correcao_em_vigor
