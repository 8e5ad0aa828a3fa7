-- depends: 0033_alertas

-- The customer whose key or chat caused the cost. Null is staff and the pipeline.
ALTER TABLE servico.gasto ADD cliente text;

-- The term for conversations that holds when no setting names one. With no row, the base has none.
CREATE TABLE servico.prazo (
    unico    boolean PRIMARY KEY DEFAULT true CHECK (unico),
    dias     integer NOT NULL DEFAULT 90,
    em_vigor boolean NOT NULL DEFAULT true  -- false while the job has a setting, which the server may lack
);

-- A new base holds nothing yet. One that is upgraded, or restored from an older backup, does, and must lose none of it.
INSERT INTO servico.prazo
SELECT WHERE NOT (EXISTS (SELECT FROM controle.base) OR EXISTS (SELECT FROM servico.conversa)
                  OR EXISTS (SELECT FROM servico.caso_novo));
