-- name: drop_the_demo
-- Invented data makes way for the first real history, which the keys made for it must not open.
UPDATE servico.credencial SET revogada_em = now() WHERE revogada_em IS NULL;
DELETE FROM servico.sessao;
DELETE FROM pronto.fio;
DELETE FROM servico.resposta;
DELETE FROM servico.artigo;
DELETE FROM pronto.modelo;
UPDATE controle.vetorizador SET modelo = NULL;
DELETE FROM limpo.chamado;
DELETE FROM limpo.textos;
DELETE FROM limpo.ficha;
DELETE FROM limpo.padrao;
DELETE FROM limpo.vetor_guardado;
DELETE FROM bruto.chamado;
DELETE FROM bruto.entrada;
DELETE FROM bruto.uso;
UPDATE controle.regras SET amostra = NULL;
UPDATE controle.faixa SET a_rever = NULL, etapa = NULL;
DELETE FROM bruto.pessoa;
DELETE FROM controle.chamado;
DELETE FROM controle.aberto;
DELETE FROM servico.pergunta;
DELETE FROM servico.alerta;
DELETE FROM servico.conversa;
DELETE FROM servico.caso_novo;
DELETE FROM servico.autoatendimento;
DELETE FROM servico.whatsapp_contato;
DELETE FROM servico.whatsapp_remetente;
DELETE FROM servico.grupo;
DELETE FROM controle.canal;
DELETE FROM servico.aposentado;
DELETE FROM servico.entrega;
DELETE FROM controle.verificacao WHERE NOT avisada;
UPDATE controle.verificacao SET faixas = '{}', motivo = NULL, desde = now();
DELETE FROM controle.pulso;
DELETE FROM servico.registro;
DELETE FROM servico.pedido;
DELETE FROM controle.apagamento;
UPDATE servico.transferencia SET chamado = NULL;
UPDATE servico.gasto SET cliente = NULL;
INSERT INTO servico.prazo DEFAULT VALUES ON CONFLICT DO NOTHING;
DELETE FROM servico.investigacao;
DELETE FROM controle.limpezas;
DELETE FROM controle.identificador;
DELETE FROM controle.suspeita;
DELETE FROM controle.mensagem_retida;
DELETE FROM servico.relato;
DELETE FROM servico.chave_retida;
DELETE FROM controle.revisao;
DELETE FROM controle.apuracao;
DELETE FROM controle.avaliacao;
DELETE FROM servico.chave_retirada;
DELETE FROM servico.relatorio;
DELETE FROM controle.base

-- name: known_digests
-- The digests of the closed and open tickets that need no extraction while they stay the same.
SELECT resumo FROM controle.chamado WHERE fora IS NULL UNION ALL SELECT resumo FROM controle.aberto

-- name: begin_pass
-- Makes the pass's two tables: the tickets that it met, and the lines that it refused.
CREATE TEMPORARY TABLE lido (
    id bigint PRIMARY KEY, aberto_em timestamptz, fora text, resumo bytea, tamanho integer, chamado jsonb, mensagens jsonb,
    resumo_aberto bytea, aberto jsonb, relator bigint
) ON COMMIT DROP;
CREATE TEMPORARY TABLE recusado (LIKE controle.quarentena) ON COMMIT DROP

-- name: settle_doubts
-- Takes out of scope the tickets of refused lines.
-- A line that was refused may be the one that makes its ticket confidential, or a note private.
INSERT INTO lido (id, fora) SELECT unnest(%(ids)s::bigint[]), 'quarantined'
ON CONFLICT (id) DO UPDATE SET fora = excluded.fora, resumo = NULL, chamado = NULL, mensagens = NULL,
                               resumo_aberto = NULL, aberto = NULL, relator = NULL

-- name: add_the_absent
-- Adds to the pass, as out of scope, each known ticket that it did not meet.
INSERT INTO lido (id, fora)
SELECT id, 'absent' FROM controle.chamado c WHERE NOT EXISTS (SELECT FROM lido WHERE lido.id = c.id)

-- name: add_the_gone
-- Adds to the pass, as out of scope, the known tickets that a helpdesk's API no longer shows.
INSERT INTO lido (id, fora) SELECT id, 'absent' FROM controle.chamado WHERE id = ANY (%(ids)s) ON CONFLICT DO NOTHING

-- name: keep_known_tickets
-- Leaves in the pass only the tickets that the base has.
-- One that was opened on another day is another history's.
DELETE FROM lido
WHERE NOT EXISTS (SELECT FROM (SELECT id, aberto_em FROM controle.chamado UNION ALL SELECT id, aberto_em FROM controle.aberto) c
                  WHERE c.id = lido.id AND abs(extract(epoch FROM lido.aberto_em - c.aberto_em)) <= 2 * 86400)

-- name: analyze_pass
ANALYZE lido (id, fora)

-- name: clear_quarantine
-- After a partial pass, only the lines that it read again are cleared.
DELETE FROM controle.quarentena
WHERE %(whole)s OR linha IN (SELECT id FROM lido UNION ALL SELECT linha FROM recusado)

-- name: save_quarantine
INSERT INTO controle.quarentena SELECT * FROM recusado

-- name: left_scope
-- The tickets in the base that the pass found out of scope.
SELECT id FROM lido JOIN controle.chamado c USING (id) WHERE lido.fora IS NOT NULL AND c.fora IS NULL

-- name: lost_text_or_customer
-- A ticket that only gained text is served as it was until its new version is ready.
SELECT lido.id
FROM lido JOIN pronto.fio f ON f.chamado = lido.id JOIN controle.chamado c USING (id)
WHERE lido.chamado IS NOT NULL
  AND (f.cliente IS DISTINCT FROM lido.chamado ->> 'cliente'
       OR EXISTS (SELECT unnest(c.partes) EXCEPT SELECT jsonb_array_elements_text(lido.chamado -> 'partes')::bigint))

-- name: stage_changed
INSERT INTO bruto.entrada (id, chamado, mensagens)
SELECT id, chamado, mensagens FROM lido WHERE chamado IS NOT NULL
ON CONFLICT (id) DO UPDATE SET chamado = excluded.chamado, mensagens = excluded.mensagens

-- name: record_tickets
-- Sends changed tickets back to the first stage, and notes why each of the others is out of scope.
INSERT INTO controle.chamado AS c (id, etapa, resumo, tamanho, aberto_em, entrou_em, partes, anexos)
SELECT id, 'lido', resumo, tamanho, aberto_em, now(), ARRAY(SELECT jsonb_array_elements_text(chamado -> 'partes')::bigint),
       chamado -> 'anexos'
FROM lido WHERE chamado IS NOT NULL
ON CONFLICT (id) DO UPDATE
SET fora = NULL, etapa = 'lido', resumo = excluded.resumo, tamanho = excluded.tamanho, aberto_em = excluded.aberto_em,
    partes = excluded.partes, anexos = excluded.anexos, expirado_em = NULL, entrou_em = coalesce(c.entrou_em, now());
DELETE FROM controle.identificador WHERE chamado IN (SELECT id FROM lido WHERE chamado IS NOT NULL);

INSERT INTO controle.chamado AS c (id, fora)
SELECT id, fora FROM lido WHERE fora IS NOT NULL
ON CONFLICT (id) DO UPDATE
SET fora = excluded.fora, etapa = NULL, resumo = NULL, tamanho = NULL, retido = false, aberto_em = NULL,
    partes = NULL, anexos = NULL, entrou_em = NULL, expirado_em = NULL, sensivel = '{}'
WHERE c.fora IS DISTINCT FROM excluded.fora AND NOT (c.fora IS NOT DISTINCT FROM 'erased' AND excluded.fora = 'absent');
ANALYZE controle.chamado

-- name: count_pass
-- The pass's tickets in scope and by reason for exclusion, those that changed, and the lines in quarantine.
SELECT coalesce('excluded_' || fora, 'in_scope') AS kind, count(*) AS tickets
FROM lido WHERE resumo IS NOT NULL GROUP BY fora
UNION ALL
SELECT 'changed', count(chamado) FROM lido
UNION ALL
SELECT 'quarantined', count(*) FROM controle.quarentena

-- name: save_base
-- The watermark stops at the pass's start: a date in the future, or a change during the pass, must hide no other.
INSERT INTO controle.base AS b (idioma, fonte, opcoes, lida_em, conferida_em, vista_em, em_dia_em, marca_dagua,
                                sinal, sinal_desde, pessoas_lidas, excluidos)
VALUES (%(language)s, %(location)s, %(options)s, now(), now(), now(), now(), CASE WHEN %(watermark)s::timestamptz > now() THEN now() ELSE %(watermark)s END,
        %(mark)s, %(marked_since)s, %(people)s, %(left_out)s)
ON CONFLICT (unica) DO UPDATE
SET (fonte, opcoes, lida_em, vista_em, marca_dagua, sinal, sinal_desde, pessoas_lidas, excluidos)
  = (excluded.fonte, excluded.opcoes, now(), now(), excluded.marca_dagua, excluded.sinal, excluded.sinal_desde,
     excluded.pessoas_lidas, excluded.excluidos),
    conferida_em = CASE WHEN %(whole)s THEN now() ELSE b.conferida_em END

-- name: to_clean
-- The tickets that a load would now clean, with their sizes, in an order that is random but always the same.
SELECT id, greatest(tamanho, 1) FROM controle.chamado WHERE etapa < 'limpo' ORDER BY hashint8extended(id, 0)

-- name: texts_to_clean
-- Each text of the tickets, from the newest place that holds them, and whether it is an internal note.
WITH chamados AS (
    SELECT id, coalesce(l.chamado, e.chamado, to_jsonb(c)) AS campos,
           coalesce(l.mensagens, e.mensagens, (SELECT textos FROM bruto.mensagens m WHERE m.chamado = escolhidos.id)) AS mensagens
    FROM unnest(%(ids)s::bigint[]) AS escolhidos (id)
    LEFT JOIN lido l USING (id) LEFT JOIN bruto.entrada e USING (id) LEFT JOIN bruto.chamado c USING (id)
)
SELECT id, campos ->> campo, false FROM chamados, unnest(%(fields)s::text[]) AS campo WHERE campos ->> campo <> ''
UNION ALL
SELECT id, m ->> 'texto', (m -> 'interna')::boolean FROM chamados, jsonb_array_elements(mensagens) AS m
