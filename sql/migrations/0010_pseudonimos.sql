-- depends: 0009_so_para_a_equipe

-- The customers who are people. Every other table has only the pseudonym.
CREATE TABLE acesso.pseudonimo (
    nome       text PRIMARY KEY,  -- as the source writes it
    pseudonimo text NOT NULL UNIQUE
);

-- What an earlier release left undone, and only the job's own code can do.
ALTER TABLE controle.base ADD clientes_pendentes boolean NOT NULL DEFAULT false;
UPDATE controle.base SET clientes_pendentes = true;

-- These erasures missed names that are glued to their neighbours, so they are applied once more.
ALTER TABLE controle.apagamento ADD refazer boolean NOT NULL DEFAULT false;
UPDATE controle.apagamento SET refazer = true WHERE recibo IN (SELECT recibo FROM servico.supressao WHERE tipo = 'start');

-- Half a name no longer tells whose it was, so the tickets that they rewrote are read from the source again.
UPDATE controle.chamado SET resumo = NULL
WHERE id IN (SELECT chamado FROM bruto.mensagem WHERE 'erased' = ANY (motivos)
             UNION SELECT chamado FROM limpo.texto WHERE 'erased' = ANY (motivos)
             UNION SELECT id FROM bruto.chamado WHERE extracao::text LIKE '%"erased"%'
             UNION SELECT id FROM bruto.entrada WHERE concat(chamado, mensagens) LIKE '%"erased"%');
UPDATE controle.aberto SET resumo = NULL WHERE EXISTS (SELECT FROM controle.apagamento WHERE refazer);
UPDATE controle.base SET conferida_em = NULL WHERE EXISTS (SELECT FROM controle.apagamento WHERE refazer);
