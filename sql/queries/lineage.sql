-- name: with_key
SELECT chamado FROM pronto.caso WHERE upper(chave) = upper(%(key)s)
UNION SELECT chamado FROM pronto.aberto WHERE upper(chave) = upper(%(key)s)
ORDER BY chamado LIMIT 10

-- name: key
SELECT chave FROM pronto.caso WHERE chamado = %(id)s UNION ALL SELECT chave FROM pronto.aberto WHERE chamado = %(id)s

-- name: ticket
SELECT c.*, f.nome AS faixa, coalesce((SELECT barrada FROM controle.auditoria WHERE faixa = f.nome), false) AS barrada
FROM controle.chamado c LEFT JOIN controle.faixa f ON c.id <@ f.ids
WHERE c.id = %(id)s

-- name: stages
-- Only the first read is stamped on a ticket; the pass that made it is the one under way at that moment.
-- The last two steps move an excluded sensitive ticket on without writing it, hence `skipped`.
WITH feita AS (
    SELECT 'lido'::controle.etapa AS etapa, (
        SELECT max(e.id) FROM controle.execucao e
        WHERE passo = 'bruto/entrada' AND c.entrou_em BETWEEN inicio AND coalesce(fim, 'infinity')) AS execucao
    FROM controle.chamado c WHERE id = %(id)s AND entrou_em IS NOT NULL
    UNION ALL
    SELECT key::controle.etapa, value::bigint FROM controle.chamado, jsonb_each_text(execucoes)
    WHERE id = %(id)s AND key <> 'lido'
)
SELECT feita.etapa::text,
       CASE feita.etapa WHEN 'lido' THEN c.entrou_em WHEN 'extraido' THEN c.extraido_em WHEN 'limpo' THEN c.limpo_em
                        WHEN 'vetorizado' THEN c.indexado_em ELSE coalesce(e.fim, e.inicio) END AS at,
       coalesce(e.regras, CASE feita.etapa WHEN 'limpo' THEN c.regras END) AS rules_version,
       e.dagster AS run,
       CASE WHEN c.etapa IS NULL OR feita.etapa > c.etapa THEN 'superseded'
            WHEN feita.etapa >= 'publicado' AND NOT c.servido THEN 'skipped' ELSE 'current' END AS state
FROM feita JOIN controle.chamado c ON c.id = %(id)s LEFT JOIN controle.execucao e ON e.id = feita.execucao
ORDER BY feita.etapa

-- name: open_ticket
SELECT a.extraido_em AS extracted_at, a.regras AS rules_version, e.dagster AS run, a.servido AS served,
       a.retido AS held_by, a.sensivel AS sensitive, a.sugerido_em AS suggested_at
FROM controle.aberto a LEFT JOIN controle.execucao e ON e.id = a.execucao WHERE a.id = %(id)s

-- name: quarantine
-- In a database, a line's number is its ticket's id.
SELECT linha, motivo, campo FROM controle.quarentena, controle.base
WHERE coalesce(chamado, CASE WHEN strpos(fonte, '://') > 0 THEN linha END) = %(id)s ORDER BY linha LIMIT 100

-- name: nameless_lines
SELECT count(*) AS lines FROM controle.quarentena, controle.base WHERE chamado IS NULL AND strpos(fonte, '://') = 0

-- name: cleanings
SELECT l.campo, l.ordem, l.acao, l.motivos, l.regras, e.dagster, coalesce(e.fim, e.inicio) AS feita_em
FROM controle.limpeza l LEFT JOIN controle.execucao e ON e.id = l.execucao
WHERE chamado = %(id)s
ORDER BY l.ordem, l.campo <> 'titulo', l.campo, l.execucao DESC

-- name: suspicions
SELECT campo AS field, ordem AS order, detector, forma AS shape, liberada_em AS released_at
FROM controle.suspeita WHERE chamado = %(id)s ORDER BY ordem, campo, detector

-- name: vectors
SELECT m.nome, m.especificacao, m.destino, m.ativo,
       array_agg(v.ordem ORDER BY v.ordem) AS ordens, array_agg(v.resumo ORDER BY v.ordem) AS resumos
FROM pronto.vetor v JOIN pronto.modelo m ON m.nome = v.modelo
WHERE v.chamado = %(id)s GROUP BY m.nome ORDER BY m.ativo DESC, m.nome

-- name: transfers
SELECT destino, finalidade, bloqueio, count(*) AS textos, sum(tamanho) AS tamanho, array_agg(DISTINCT resumo) AS resumos,
       min(feita_em) AS primeira, max(feita_em) AS ultima
FROM servico.transferencia WHERE chamado = %(id)s GROUP BY 1, 2, 3 ORDER BY primeira, 1, 2, 3
