-- depends: 0010_pseudonimos

-- The projects, entities and categories that the operator leaves out.
ALTER TABLE controle.base ADD excluidos text[] NOT NULL DEFAULT '{}';

-- The source may hold privacy marks that were not read before, so a whole read is due.
UPDATE controle.base SET conferida_em = NULL;

-- That reason is no longer given, and the read will take those lines.
UPDATE controle.quarentena SET motivo = 'invalid_field' WHERE motivo = 'unknown_role';

-- Keys made for a demo that a real history has since replaced. Only Dagster's runs remember that there was one.
DO $$
BEGIN
    IF to_regclass('dagster.runs') IS NOT NULL THEN
        UPDATE servico.credencial SET revogada_em = now()
        WHERE revogada_em IS NULL
          AND criada_em < (SELECT min(entrou_em) FROM controle.chamado)
          AND EXISTS (SELECT FROM controle.base WHERE fonte <> 'demo:')
          AND EXISTS (SELECT FROM dagster.runs WHERE strpos(run_body, '"source": "demo:"') > 0);
    END IF;
END
$$;
