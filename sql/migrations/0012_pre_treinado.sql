-- depends: 0011_escopo

-- Search may use two embedders at once: the history model, and the pretrained one beside it.
DROP INDEX controle.vetorizador_escolhido_idx, pronto.modelo_ativo_idx;
CREATE UNIQUE INDEX ON controle.vetorizador ((especificacao = 'pretrained')) WHERE escolhido;
CREATE UNIQUE INDEX ON pronto.modelo ((especificacao = 'pretrained')) WHERE ativo;
-- When and why its files last could not be fetched.
ALTER TABLE controle.vetorizador ADD falhou_em timestamptz, ADD falha text;

-- A base whose operator chose another embedder keeps that one alone.
INSERT INTO controle.vetorizador (especificacao, escolhido)
SELECT 'pretrained', true FROM controle.vetorizador WHERE especificacao = 'history' AND escolhido;

-- The stored weights serve until the next load has fitted them again. The calibration is of another kind now.
UPDATE pronto.modelo SET ordenador = ordenador - 'calibration';
DELETE FROM controle.apuracao WHERE passo = 'vetor/indice';
DELETE FROM controle.avaliacao;

-- Whether the solution says something by itself. New cleaning rules publish every ticket again, which sets it.
ALTER TABLE pronto.fio ADD solucao_util boolean NOT NULL DEFAULT true;

CREATE INDEX ON pronto.caso (upper(chave));

DROP FUNCTION IF EXISTS pronto.pontuar;
