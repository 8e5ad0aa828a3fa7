-- depends: 0039_linhas
-- A migration for a step's own table. Name the latest migration in the line above.

-- The cascade empties the table of a ticket that is withdrawn or erased.
CREATE TABLE pronto.resumo (
    chamado bigint PRIMARY KEY REFERENCES pronto.fio ON DELETE CASCADE,
    cliente text,
    texto   text NOT NULL
);
ALTER TABLE pronto.resumo ENABLE ROW LEVEL SECURITY;
-- A customer sees only its own rows.
CREATE POLICY escopo ON pronto.resumo FOR SELECT
    USING ((SELECT pronto.login_da_equipe()) OR cliente = (SELECT pronto.cliente_do_login()));
-- The rows of a sensitive ticket are hidden wherever that ticket is.
CREATE POLICY segue_o_chamado ON pronto.resumo AS RESTRICTIVE FOR SELECT
    USING ((SELECT pronto.login_da_equipe()) OR EXISTS (SELECT FROM pronto.fio f WHERE f.chamado = resumo.chamado));
