-- depends: 0034_cota_e_retencao

-- What leads did with a trail's cause. The trail's own row holds only the decision that stands.
CREATE TABLE servico.decisao (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    investigacao bigint NOT NULL REFERENCES servico.investigacao ON DELETE CASCADE,
    ato          text NOT NULL CHECK (ato IN ('approve', 'reject', 'reopen', 'close')),
    por          text NOT NULL,
    feita_em     timestamptz NOT NULL DEFAULT now(),
    motivo       text  -- cleaned
);
CREATE INDEX ON servico.decisao (investigacao);

INSERT INTO servico.decisao (investigacao, ato, por, feita_em)
SELECT id, CASE WHEN aprovada THEN 'approve' ELSE 'reject' END, decidida_por, decidida_em
FROM servico.investigacao WHERE aprovada IS NOT NULL ORDER BY decidida_em;

ALTER TABLE servico.decisao ENABLE ROW LEVEL SECURITY;
CREATE POLICY limite ON servico.decisao USING (EXISTS (SELECT FROM servico.investigacao i WHERE i.id = decisao.investigacao));

-- An approved cause of tickets is a known incident until a lead closes it.
ALTER TABLE servico.investigacao ADD incidente text CHECK (incidente IN ('open', 'closed'));

-- Nobody could close an incident before, so only one whose week has just ended is taken to be going on.
UPDATE servico.investigacao
SET incidente = CASE WHEN (trilha #>> '{subject,until}')::timestamptz > now() - interval '7 days' THEN 'open' ELSE 'closed' END
WHERE aprovada AND trilha #>> '{subject,until}' IS NOT NULL;
