-- Citations joined to the tickets that they name. A number is an id; anything else is a key.
CREATE OR REPLACE VIEW limpo.ligacao AS
SELECT DISTINCT ON (citacao.chamado, citacao.alvo)
       citacao.chamado, citacao.alvo, citacao.tipo,
       bool_or(citacao.publica) OVER par AS publica,
       min(citacao.citada_em) OVER par AS citada_em
FROM (
    SELECT c.chamado, alvo.id AS alvo, c.tipo, c.publica, c.citada_em
    FROM limpo.citacao c JOIN limpo.chamado alvo ON alvo.id = c.numero
    UNION ALL
    SELECT c.chamado, alvo.id, c.tipo, c.publica, c.citada_em
    FROM limpo.citacao c JOIN limpo.chamado alvo ON upper(alvo.chave) = upper(c.chave)
) AS citacao
WHERE citacao.alvo <> citacao.chamado
WINDOW par AS (PARTITION BY citacao.chamado, citacao.alvo)
ORDER BY citacao.chamado, citacao.alvo, citacao.tipo <> 'duplicate', citacao.tipo = 'mention';

-- The answer key: a ticket that cites one closed before it was opened is a question with a known answer.
-- A source's own link has no direction, so it counts from either end.
CREATE OR REPLACE VIEW limpo.pergunta AS
SELECT q.id AS chamado, q.aberto_em, array_agg(DISTINCT a.id) AS respostas
FROM limpo.ligacao l
CROSS JOIN LATERAL (SELECT l.chamado, l.alvo UNION ALL SELECT l.alvo, l.chamado WHERE l.tipo <> 'mention') AS par (de, para)
JOIN limpo.chamado q ON q.id = par.de
JOIN limpo.chamado a ON a.id = par.para
WHERE a.fechado_em < q.aberto_em
GROUP BY q.id;

-- Every text of `limpo` that was kept, as the audit reads it.
CREATE OR REPLACE VIEW limpo.mantido AS
SELECT chamado, 'mensagem' AS campo, ordem, texto FROM limpo.mensagem WHERE texto <> ''
UNION ALL
SELECT id, campo, 0, texto
FROM limpo.chamado,
     LATERAL (VALUES ('titulo', titulo), ('descricao', descricao), ('descricao_original', descricao_original),
                     ('assunto', assunto), ('natureza', natureza), ('modulo', modulo), ('versao', versao),
                     ('chave', chave)) AS campos (campo, texto)
WHERE texto <> '';

-- A range is barred from `pronto` above 2% held. One suspect alone says nothing about the rules.
-- A ticket that is only reported does not count, or a few reports could stop a whole range.
CREATE OR REPLACE VIEW controle.auditoria AS
SELECT f.nome AS faixa, auditados, retidos, retidos > 1 AND retidos > 0.02 * auditados AS barrada
FROM controle.faixa f,
     LATERAL (SELECT count(*) AS auditados, count(*) FILTER (WHERE retido AND EXISTS (
                  SELECT FROM controle.suspeita s WHERE s.chamado = c.id AND s.liberada_em IS NULL)) AS retidos
              FROM controle.chamado c
              WHERE c.id BETWEEN f.menor AND f.maior AND c.etapa >= 'auditado') AS contagem;

-- The tickets of which it is not yet known whether the newest rules alter them. Their stage holds only if not.
CREATE OR REPLACE VIEW controle.a_rever AS
SELECT c.id, f.nome AS faixa FROM controle.faixa f JOIN controle.chamado c ON c.id BETWEEN f.menor AND f.maior
WHERE f.a_rever IS NOT NULL AND c.etapa >= 'mascarado' AND c.expirado_em IS NULL;

-- `versao` moves whenever a running server must read again what it cleans questions with.
CREATE OR REPLACE VIEW servico.base AS
SELECT idioma, sensiveis, fonte = 'demo:' AS demonstracao,
       concat_ws(' ', idioma, pessoas_gravadas, (SELECT count(*) FROM servico.supressao)) AS versao,
       EXISTS (SELECT FROM controle.vetorizador WHERE especificacao = 'pretrained') AS pre_treinado
FROM controle.base;

-- Closed and open tickets alike, for erasure and retention.
CREATE OR REPLACE VIEW bruto.todos AS
SELECT id, chave, cliente, titulo, descricao, descricao_original, natureza, assunto, modulo, versao, autores
FROM bruto.chamado
UNION ALL
SELECT id, chave, cliente, titulo, descricao, descricao_original, natureza, assunto, modulo, versao, autores
FROM bruto.aberto;
