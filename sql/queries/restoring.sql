-- The base that a restore replaced is in the schemas `antes_*`, migrated like the backup. Nothing here writes to
-- them, so a restore that was killed starts again from the same base.

-- name: lock
-- A request that began before the swap may still be writing there.
LOCK antes_servico.conversa, antes_servico.turno, antes_servico.caso_novo, antes_servico.entrega,
     antes_servico.registro,
     antes_servico.relato, antes_servico.alerta,
     antes_servico.pedido,
     antes_servico.credencial, antes_servico.aposentado, antes_servico.transferencia, antes_servico.gasto IN SHARE MODE

-- name: relation
-- How the replaced base is related to the backup. `_Relation` in `privacy/restoring.py` explains each column.
SELECT a.fonte IS NOT NULL AS known, alike, same, same AND a.lida_em >= b.lida_em AS current,
       same AND a.lida_em > b.lida_em AS later
FROM (SELECT) AS uma LEFT JOIN antes_controle.base a ON true LEFT JOIN controle.base b ON true,
     LATERAL (SELECT a.fonte IS DISTINCT FROM 'demo:' OR b.fonte IS NOT DISTINCT FROM 'demo:' AS alike) AS tipo,
     LATERAL (SELECT coalesce(alike AND (
         a.fonte = b.fonte
         OR EXISTS (SELECT FROM antes_controle.regras JOIN controle.regras USING (versao, criada_em))
         OR EXISTS (SELECT FROM antes_controle.chamado JOIN controle.chamado USING (id, aberto_em))
     ), false) AND a.fonte IS NOT NULL AND b.fonte IS NOT NULL AS same) AS historia

-- name: other_pseudonyms
-- Each customer to whom the replaced base gave a pseudonym, by the name that it has here.
WITH outros AS (
    SELECT nome, coalesce(b.pseudonimo, nome) AS old, a.pseudonimo AS new
    FROM antes_acesso.pseudonimo a LEFT JOIN acesso.pseudonimo b USING (nome)
    WHERE a.pseudonimo IS DISTINCT FROM b.pseudonimo
), copiados AS (
    INSERT INTO acesso.pseudonimo SELECT nome, new FROM outros
    ON CONFLICT (nome) DO UPDATE SET pseudonimo = excluded.pseudonimo
)
SELECT old, new FROM outros

-- name: revoked_keys
-- Keys that the replaced base had revoked stay revoked.
INSERT INTO servico.credencial AS c SELECT * FROM antes_servico.credencial WHERE revogada_em IS NOT NULL
ON CONFLICT (resumo) DO UPDATE SET revogada_em = excluded.revogada_em WHERE c.revogada_em IS NULL

-- name: newer_keys
-- Only counts the keys made since the backup, which no longer open the base.
SELECT FROM antes_servico.credencial
WHERE revogada_em IS NULL AND resumo NOT IN (SELECT resumo FROM servico.credencial)

-- name: passwords
-- Logins keep the passwords that running servers and other homes hold.
UPDATE acesso.login l SET senha = a.senha FROM antes_acesso.login a WHERE a.nome = l.nome

-- name: customer_logins
-- Drops the login of a customer that has lost it since and has no key in force.
DELETE FROM acesso.login l
WHERE cliente IS NOT NULL AND nome NOT IN (SELECT nome FROM antes_acesso.login)
  AND NOT EXISTS (SELECT FROM servico.credencial WHERE cliente = l.cliente AND revogada_em IS NULL
                  AND (expira_em IS NULL OR expira_em > now()))

-- name: retired_cases
INSERT INTO servico.aposentado SELECT * FROM antes_servico.aposentado ON CONFLICT DO NOTHING

-- name: leak_reports
-- The rows that the backup has stay too, so a ticket that was released since is held again.
INSERT INTO servico.relato SELECT * FROM antes_servico.relato ON CONFLICT DO NOTHING

-- name: noted_reports
-- Holds the tickets that the home's journal lists as reported, unless they have been erased.
INSERT INTO servico.relato (chamado)
SELECT unnest(%(ids)s::bigint[]) EXCEPT SELECT id FROM controle.chamado WHERE fora = 'erased'

-- name: self_service_off
DELETE FROM servico.autoatendimento WHERE cliente NOT IN (SELECT cliente FROM antes_servico.autoatendimento)

-- name: outrun_conversations
-- Drops the backup's conversations that have gone on since, so that their later state can be copied.
-- An erasure may rename a conversation, but not its seed. One whose case was confirmed must not confirm it again.
DELETE FROM servico.conversa WHERE id IN (
    WITH mudada AS (
        SELECT * FROM antes_servico.conversa
        WHERE id IN (SELECT id FROM (TABLE antes_servico.conversa EXCEPT TABLE servico.conversa) AS conversas
                     UNION SELECT conversa FROM (TABLE antes_servico.turno EXCEPT TABLE servico.turno) AS turnos)
    )
    SELECT c.id FROM servico.conversa c JOIN mudada a USING (nome) WHERE a.mexida_em >= c.mexida_em
    UNION
    SELECT c.id FROM servico.conversa c JOIN mudada a ON a.estado -> 'seed' = c.estado -> 'seed'
    WHERE a.mexida_em >= c.mexida_em
    UNION
    SELECT c.id FROM servico.conversa c JOIN antes_servico.caso_novo n ON n.conversa = c.nome
    WHERE n.confirmado_em > c.mexida_em
)

-- name: conversations
-- They are numbered anew, since two copies of a base may have given one number to different conversations.
WITH nova AS (
    INSERT INTO servico.conversa OVERRIDING USER VALUE
    SELECT * FROM antes_servico.conversa a
    WHERE NOT EXISTS (SELECT FROM servico.conversa c WHERE c.estado -> 'seed' = a.estado -> 'seed') ORDER BY id
    ON CONFLICT DO NOTHING RETURNING id, nome
), turnos AS (
    INSERT INTO servico.turno OVERRIDING USER VALUE
    SELECT turno.*
    FROM nova JOIN antes_servico.conversa a USING (nome) JOIN antes_servico.turno t ON t.conversa = a.id,
         jsonb_populate_record(t, jsonb_build_object('conversa', nova.id)) AS turno
    ORDER BY t.ordem
)
SELECT FROM nova

-- name: doubtful_tickets
-- A waiting case of which the replaced base knows nothing may have been opened since the backup.
UPDATE servico.caso_novo c
SET tentado_em = now(), tentado_na = (SELECT fila FROM servico.escrita WHERE tipo = 'tickets')
WHERE tentado_em IS NULL AND id NOT IN (SELECT id FROM antes_servico.caso_novo)
  AND id::text IN (SELECT assunto FROM servico.entrega WHERE tipo = 'ticket.open' AND proxima_em IS NOT NULL)

-- name: new_cases
-- A case that both bases hold takes the state in which its ticket has come further, so that none is opened twice.
WITH adiantados AS (
    UPDATE servico.caso_novo c
    SET (tentado_em, tentado_na, numero, a_avisar) = (a.tentado_em, a.tentado_na, a.numero, a.a_avisar)
    FROM antes_servico.caso_novo a
    WHERE a.id = c.id
      AND (a.numero IS NOT NULL OR c.numero IS NULL AND coalesce(a.tentado_em >= c.tentado_em, c.tentado_em IS NULL))
)
INSERT INTO servico.caso_novo SELECT * FROM antes_servico.caso_novo ON CONFLICT DO NOTHING

-- name: outrun_alerts
-- Drops the backup's alerts that have changed since. One that either side has attended stays attended.
DELETE FROM servico.alerta b USING antes_servico.alerta a
WHERE a.id = b.id AND (b.atendido_em IS NULL OR a.atendido_em IS NOT NULL)
  AND (to_jsonb(a) - 'conversa' <> to_jsonb(b) - 'conversa' OR (a.conversa IS NULL) <> (b.conversa IS NULL))

-- name: alerts
-- Each finds its conversation by the seed, since those have been numbered anew.
INSERT INTO servico.alerta
SELECT alerta.*
FROM antes_servico.alerta a LEFT JOIN antes_servico.conversa antes ON antes.id = a.conversa
     LEFT JOIN servico.conversa c ON c.estado -> 'seed' = antes.estado -> 'seed',
     jsonb_populate_record(a, jsonb_build_object('conversa', c.id)) AS alerta
ON CONFLICT DO NOTHING

-- name: events
-- An event keeps its id, by which a receiver knows it, and one that either side has settled stays settled.
INSERT INTO servico.entrega AS e
SELECT * FROM antes_servico.entrega
WHERE %(same)s OR tipo = 'alert.raised' OR assunto IN (SELECT id::text FROM antes_servico.caso_novo)
ON CONFLICT (id) DO UPDATE
SET (proxima_em, tentativas, entregue_em, falha) = (excluded.proxima_em, excluded.tentativas, excluded.entregue_em, excluded.falha)
WHERE e.proxima_em IS NOT NULL AND excluded.proxima_em IS NULL

-- name: webhook
-- A 410 still holds, and the receiver hears of each check from where the replaced base left off.
DELETE FROM servico.webhook;
INSERT INTO servico.webhook SELECT * FROM antes_servico.webhook;
DELETE FROM controle.verificacao;
INSERT INTO controle.verificacao SELECT * FROM antes_controle.verificacao

-- name: expired_events
-- A case outlives its event only if that was settled.
DELETE FROM servico.entrega
WHERE assunto IN (SELECT id::text FROM antes_servico.caso_novo EXCEPT SELECT assunto FROM antes_servico.entrega)
  AND %(events_expire)s

-- name: requests
-- Each request takes the state that it had reached, so that none is lost or done twice. In another history an id
-- would name a stranger, so only those that waited are kept, to be reported as lost.
WITH copiados AS (
    INSERT INTO servico.pedido AS p
    SELECT * FROM antes_servico.pedido WHERE %(same)s OR concluido_em IS NULL
    ON CONFLICT (id) DO UPDATE
    SET (por, concluido_em, resultado, falha) = (excluded.por, excluded.concluido_em, excluded.resultado, excluded.falha)
    WHERE p.concluido_em IS NULL
    RETURNING id, concluido_em
), titulares AS (
    INSERT INTO acesso.titular
    SELECT t.* FROM antes_acesso.titular t JOIN copiados ON id = pedido WHERE %(same)s AND concluido_em IS NULL
    ON CONFLICT DO NOTHING
)
SELECT FROM copiados

-- name: lost_requests
-- Fails the waiting requests that the replaced base cannot vouch for. An erasure that is on the list was done,
-- and is left for the job to close. `receipt_of` in `privacy/officer/subjects.py` names its receipt likewise.
UPDATE servico.pedido p SET concluido_em = now(), falha = 'lost_in_restore'
WHERE concluido_em IS NULL AND NOT (%(same)s AND id IN (SELECT id FROM antes_servico.pedido))
  AND NOT EXISTS (SELECT FROM controle.apagamento WHERE recibo LIKE '%%-' || left(p.id::text, 8))

-- name: switches_off
-- Writing stays on only where the replaced base had it on, so that a copy on another machine writes nothing.
DELETE FROM servico.escrita WHERE (tipo, destino) NOT IN (SELECT tipo, destino FROM antes_servico.escrita WHERE parada IS NULL)

-- name: notes
-- Every note stays accounted for. Questions and their verdicts are as of the backup.
INSERT INTO servico.nota AS n
SELECT chamado, cliente, destino, referencia, mensagem, situacao, motivo, casos,
       (SELECT id FROM servico.pergunta WHERE id = a.pergunta), postada_em, mudada_em
FROM antes_servico.nota a
ON CONFLICT (chamado) DO UPDATE
SET (cliente, destino, referencia, mensagem, situacao, motivo, casos, postada_em, mudada_em)
  = (excluded.cliente, excluded.destino, excluded.referencia, excluded.mensagem, excluded.situacao, excluded.motivo,
     excluded.casos, excluded.postada_em, excluded.mudada_em)
WHERE excluded.situacao <> 'skipped' AND (n.situacao, n.casos) IS DISTINCT FROM (excluded.situacao, excluded.casos)
  AND (excluded.mudada_em > n.mudada_em OR excluded.situacao = 'removed')

-- name: pushed_answers
-- Keeps the record of which suggestions the webhook has been sent.
UPDATE controle.aberto c SET enviado = a.enviado FROM antes_controle.aberto a
WHERE a.id = c.id AND a.enviado IS NOT NULL AND a.enviado IS DISTINCT FROM c.enviado

-- name: transfers
-- In another history, the ticket's id would name a stranger.
INSERT INTO servico.transferencia
SELECT linha.*
FROM (TABLE antes_servico.transferencia EXCEPT ALL TABLE servico.transferencia) AS t,
     jsonb_populate_record(NULL::servico.transferencia,
                           to_jsonb(t) - CASE WHEN %(same)s THEN '' ELSE 'chamado' END) AS linha

-- name: log_entries
-- A row is known by its moment, since an erasure gives a key another name in each base.
-- In another history, the tickets' ids would name strangers.
INSERT INTO servico.registro (feito_em, por, papel, acao, chamados, assunto, cliente)
SELECT feito_em, por, papel, acao, CASE WHEN %(same)s THEN chamados ELSE '{}' END, assunto, cliente
FROM antes_servico.registro a
WHERE NOT EXISTS (SELECT FROM servico.registro r WHERE (r.feito_em, r.acao) = (a.feito_em, a.acao)) ORDER BY id

-- name: logged_keys
INSERT INTO servico.chave_retirada TABLE antes_servico.chave_retirada ON CONFLICT DO NOTHING

-- name: own_term
-- The replaced base's conversations come along, so the backup's term must not delete those that it kept.
UPDATE servico.prazo SET em_vigor = false WHERE EXISTS (SELECT FROM antes_servico.prazo WHERE NOT em_vigor);
DELETE FROM servico.prazo
WHERE NOT EXISTS (SELECT FROM antes_servico.prazo)
  AND (EXISTS (SELECT FROM antes_servico.conversa) OR EXISTS (SELECT FROM antes_servico.caso_novo))

-- name: spending
INSERT INTO servico.gasto TABLE antes_servico.gasto EXCEPT ALL TABLE servico.gasto

-- name: people
-- Stages the people whom the directory has gained since.
WITH novas AS (
    INSERT INTO bruto.entrada_pessoa
    (TABLE antes_bruto.pessoa UNION TABLE antes_bruto.entrada_pessoa)
    EXCEPT (TABLE bruto.pessoa UNION TABLE bruto.entrada_pessoa) RETURNING 1
), base AS (
    UPDATE controle.base SET pessoas_lidas = gen_random_uuid() WHERE EXISTS (SELECT FROM novas)
)
SELECT FROM novas

-- name: api_embedders
-- Text must not go again to a provider that the operator has left.
WITH modelos AS (
    DELETE FROM pronto.modelo m
    WHERE destino IS NOT NULL AND especificacao <> %(embedder)s
      AND (especificacao, destino) NOT IN (SELECT especificacao, destino FROM antes_pronto.modelo WHERE destino IS NOT NULL)
    RETURNING especificacao
)
DELETE FROM controle.vetorizador
WHERE especificacao IN (SELECT especificacao FROM modelos)
   OR (starts_with(especificacao, 'api:') AND especificacao <> %(embedder)s
       AND especificacao NOT IN (SELECT especificacao FROM antes_controle.vetorizador))

-- name: default_embedder
-- Falls back to the default pair when the chosen embedder was dropped.
INSERT INTO controle.vetorizador (especificacao, escolhido)
SELECT unnest('{history,pretrained}'::text[]), true WHERE NOT EXISTS (SELECT FROM controle.vetorizador WHERE escolhido)
ON CONFLICT (especificacao) DO UPDATE SET escolhido = true

-- name: last_read
-- What this base now knows of the source is as recent as that read, for the next restore too.
UPDATE controle.base SET lida_em = a.lida_em FROM antes_controle.base a

-- name: present_choices
-- What the operator chose for the source of the replaced base.
SELECT fonte AS location, opcoes AS options, excluidos AS left_out, sensiveis AS policy FROM antes_controle.base

-- name: leave_out
-- Adds names to those that the base leaves out.
UPDATE controle.base
SET excluidos = ARRAY(SELECT unnest(excluidos) UNION SELECT unnest(%(names)s::text[]) ORDER BY 1), conferida_em = NULL
WHERE NOT excluidos @> %(names)s::text[]

-- name: set_source
UPDATE controle.base
SET fonte = %(location)s, opcoes = %(options)s, conferida_em = NULL, sinal = NULL, sinal_desde = NULL
WHERE fonte <> 'demo:' AND (fonte, opcoes) IS DISTINCT FROM (%(location)s, %(options)s)

-- name: withdrawn
-- The tickets that have left the source, or changed in it, since the backup.
-- A ticket that only gained text stays, unless that text made it held or sensitive. An erasure leaves 0 for its parts.
SELECT c.id
FROM controle.chamado c LEFT JOIN antes_controle.chamado a USING (id)
WHERE c.fora IS NULL AND (a.id IS NULL OR a.fora IS NOT NULL OR (a.resumo = c.resumo) IS NOT TRUE AND (
    0 = ANY (c.partes) OR (c.partes <@ a.partes) IS NOT TRUE OR a.retido OR NOT a.sensivel <@ c.sensivel
    OR (SELECT cliente FROM (SELECT 1, chamado ->> 'cliente' FROM bruto.entrada WHERE id = c.id
                             UNION SELECT 2, cliente FROM bruto.chamado WHERE id = c.id
                             UNION SELECT 3, cliente FROM limpo.ficha WHERE id = c.id
                             ORDER BY 1 LIMIT 1) AS ultimo (camada, cliente))
       IS DISTINCT FROM
       (SELECT cliente FROM (SELECT 1, chamado ->> 'cliente' FROM antes_bruto.entrada WHERE id = c.id
                             UNION SELECT 2, cliente FROM antes_bruto.chamado WHERE id = c.id
                             UNION SELECT 3, cliente FROM antes_limpo.ficha WHERE id = c.id
                             ORDER BY 1 LIMIT 1) AS ultimo (camada, cliente))))
UNION ALL
SELECT id FROM controle.aberto c LEFT JOIN antes_controle.aberto a USING (id)
WHERE a.id IS NULL OR a.resumo IS DISTINCT FROM c.resumo

-- name: private
-- The tickets that the replaced base knows to be private. A read that fails still withdraws them,
-- though it does not count as a read.
SELECT id FROM antes_controle.chamado WHERE fora IN ('confidential', 'left_out')

-- name: shown_less
-- The tickets served here, while the replaced base hides them or shows less of them: by newer rules, names or detectors.
SELECT c.id
FROM controle.chamado c JOIN pronto.fio f ON f.chamado = c.id JOIN pronto.caso k USING (chamado)
JOIN antes_controle.chamado a USING (id)
LEFT JOIN antes_pronto.fio af ON af.chamado = c.id LEFT JOIN antes_pronto.caso ak ON ak.chamado = c.id
WHERE NOT a.servido OR NOT a.sensivel <@ c.sensivel
   OR NOT starts_with(ak.conversa || E'\n', concat_ws(E'\n', nullif(k.conversa, ''), ''))
   OR ak.chamado IS NOT NULL
      AND (k.cliente, k.titulo, k.chave, f.assunto, f.natureza, f.modulo, f.versao)
          IS DISTINCT FROM (ak.cliente, ak.titulo, ak.chave, af.assunto, af.natureza, af.modulo, af.versao)
UNION ALL
SELECT c.id FROM controle.aberto c JOIN antes_controle.aberto a USING (id)
WHERE c.servido AND (NOT a.servido OR NOT a.sensivel <@ c.sensivel
                     OR c.id IN (SELECT chamado FROM (TABLE antes_pronto.aberto EXCEPT TABLE pronto.aberto) AS outros))

-- name: served_texts
SELECT chamado, textos.texto
FROM pronto.caso k JOIN pronto.fio f USING (chamado),
     unnest(ARRAY[k.chave, k.titulo, k.conversa, k.solucao, f.assunto, f.natureza, f.modulo, f.versao]) AS textos (texto)
WHERE textos.texto <> ''
UNION ALL
SELECT chamado, texto
FROM pronto.aberto, unnest(ARRAY[chave, titulo, descricao, assunto, natureza, modulo, versao]) AS texto
WHERE texto <> ''

-- name: in_the_base
SELECT id FROM controle.chamado WHERE id = ANY (%(ids)s) AND (fora IS NULL OR id IN (SELECT id FROM controle.aberto))

-- name: expired
-- Those of these tickets that have left `bruto`, and so cannot be cleaned again.
SELECT id FROM controle.chamado WHERE id = ANY (%(ids)s) AND expirado_em IS NOT NULL

-- name: await_the_source
-- Marks tickets as out of the base until the source is read again.
UPDATE controle.chamado c
SET fora = coalesce((SELECT fora FROM antes_controle.chamado WHERE id = c.id AND fora IN ('confidential', 'left_out')),
                    'restored'),
    etapa = NULL, resumo = NULL, partes = NULL, anexos = NULL, tamanho = NULL, retido = false,
    aberto_em = NULL, entrou_em = NULL, expirado_em = NULL, sensivel = '{}'
WHERE id = ANY (%(ids)s)

-- name: read_the_whole_source
-- The directory is written again too, since it says in whose tickets each person wrote.
UPDATE controle.base SET conferida_em = NULL, sinal = NULL, indice_pendente = true, pessoas_lidas = gen_random_uuid()

-- name: noted_keys
-- Revokes the keys that the home's journal lists.
UPDATE servico.credencial SET revogada_em = now() WHERE encode(resumo, 'hex') = ANY (%(keys)s) AND revogada_em IS NULL

-- name: noted_retirements
-- Retires the cases that the home's journal lists.
INSERT INTO servico.aposentado (chamado, por) SELECT unnest(%(ids)s::bigint[]), 'restore' ON CONFLICT DO NOTHING
