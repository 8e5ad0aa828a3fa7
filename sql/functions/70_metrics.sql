-- What /metrics shows of the base. The server cannot read `controle`, and anyone may read /metrics, so this
-- gives only counts, ages and the product's own codes.
CREATE OR REPLACE VIEW servico.medida (nome, rotulos, valor) AS
WITH fonte AS (
    SELECT * FROM controle.base WHERE fonte <> 'demo:'
), retido AS (
    SELECT a.chamado, coalesce(a.detector, 'reported') AS motivo, a.desde
    FROM controle.achado a JOIN controle.chamado c ON c.id = a.chamado WHERE c.fora IS NULL
    UNION ALL
    SELECT o.id, coalesce(a.detector, CASE WHEN a.relato IS NULL THEN o.retido ELSE 'reported' END),
           coalesce(a.desde, o.extraido_em)
    FROM controle.aberto o LEFT JOIN controle.achado a ON a.chamado = o.id
    WHERE o.retido IS NOT NULL OR a.relato IS NOT NULL
), tipo AS (
    SELECT tipo, CASE WHEN NOT do_webhook THEN 'helpdesk'
                      WHEN EXISTS (SELECT FROM servico.webhook WHERE em_uso) THEN 'webhook' ELSE 'none' END AS destino
    FROM (VALUES ('case.confirmed', true), ('suggestions.ready', true), ('check.failed', true), ('check.recovered', true),
                 ('alert.raised', true), ('ticket.open', false), ('note.post', false), ('note.remove', false)) AS t (tipo, do_webhook)
), fila AS (
    SELECT ARRAY[tipo, destino] AS rotulos, count(e.id) AS eventos,
           count(*) FILTER (WHERE proxima_em = 'infinity') AS desistidos,
           coalesce(extract(epoch FROM now() - min(criada_em) FILTER (WHERE proxima_em < 'infinity')), 0) AS idade
    FROM tipo LEFT JOIN (SELECT * FROM servico.entrega WHERE proxima_em IS NOT NULL) AS e USING (tipo)
    GROUP BY tipo, destino
), alertas AS (
    SELECT ARRAY[t.tipo] AS rotulos, count(id) AS abertos, coalesce(extract(epoch FROM now() - min(aberto_em)), 0) AS idade
    FROM unnest('{emergency,person}'::text[]) AS t (tipo)
    LEFT JOIN servico.alerta a ON a.tipo = t.tipo AND atendido_em IS NULL GROUP BY t.tipo
), perguntas AS (
    SELECT count(*) AS feitas, count(*) FILTER (WHERE sugeridos <> '{}' OR artigos <> '{}') AS respondidas
    FROM servico.pergunta WHERE feita_em > now() - interval '24 hours' AND NOT sem_problema
)
SELECT 'kb_has_source', '{}'::text[], count(*)::float8 FROM fonte
UNION ALL SELECT nome, '{}', extract(epoch FROM now() - momento)
          FROM fonte, LATERAL (VALUES ('kb_source_read_age_seconds', vista_em),
                                      ('kb_source_whole_read_age_seconds', coalesce(conferida_em, lida_em)),
                                      ('kb_base_behind_seconds', em_dia_em)) AS idades (nome, momento)
UNION ALL SELECT 'kb_daemon_seen_age_seconds', '{}', extract(epoch FROM now() - visto_em) FROM controle.pulso
UNION ALL SELECT 'kb_check_failing', ARRAY[nome, tipo, gravidade], cardinality(faixas) FROM controle.verificacao
UNION ALL SELECT 'kb_backup_restored_age_seconds', '{}',
                 extract(epoch FROM now()) - max((contagens ->> 'backup_made_at')::bigint)
          FROM controle.execucao WHERE passo = 'copia/base/restores' AND falha IS NULL HAVING count(*) > 0
UNION ALL SELECT 'kb_searchable_tickets', '{}', count(*) FROM controle.chamado WHERE servido
UNION ALL SELECT 'kb_held_tickets', '{}', count(DISTINCT chamado) FROM retido
UNION ALL SELECT 'kb_held_tickets_by_reason', ARRAY[motivo], count(DISTINCT chamado) FROM retido GROUP BY motivo
UNION ALL SELECT 'kb_held_oldest_age_seconds', ARRAY[motivo], extract(epoch FROM now() - min(desde))
          FROM retido GROUP BY motivo
UNION ALL SELECT 'kb_outbox_waiting', rotulos, eventos FROM fila
UNION ALL SELECT 'kb_outbox_given_up', rotulos, desistidos FROM fila
UNION ALL SELECT 'kb_outbox_oldest_age_seconds', rotulos, idade FROM fila
UNION ALL SELECT 'kb_webhook_disabled', '{}', count(desligado_em) FROM servico.webhook WHERE em_uso
UNION ALL SELECT 'kb_chat_alerts', rotulos, abertos FROM alertas
UNION ALL SELECT 'kb_chat_alerts_oldest_age_seconds', rotulos, idade FROM alertas
UNION ALL SELECT 'kb_questions_last_day', '{}', feitas FROM perguntas
UNION ALL SELECT 'kb_questions_answered_ratio', '{}', respondidas::float8 / feitas FROM perguntas WHERE feitas > 0;
