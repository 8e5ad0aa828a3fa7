-- depends: 0031_envio_do_whatsapp

-- A guess may give a verdict or raise an alert. Only an exact match confirms a case or opts out.
ALTER TABLE servico.turno DROP CONSTRAINT turno_check2, ADD CONSTRAINT desfecho_sem_palpite CHECK (
    desfecho IS NULL OR rota = 'deterministic'
    OR rota = 'model' AND desfecho IN ('helped', 'not_helped', 'emergency', 'person')
);

ALTER TABLE servico.caso_novo ADD COLUMN pede_pessoa boolean NOT NULL DEFAULT false;
