-- A ticket's texts are stored as one array, in a table with a plural name. These views show them one a row.
-- Reading one text costs as much as reading its ticket's all, and a count is cheaper from the table.

CREATE OR REPLACE VIEW bruto.mensagem AS
SELECT chamado, m.*
FROM bruto.mensagens, jsonb_to_recordset(textos) AS m (
    id bigint, criada_em timestamptz, ordem integer, interna boolean, solucao boolean, solicitante boolean, papel text,
    acao text, motivos text[], texto text);

CREATE OR REPLACE VIEW limpo.texto AS
SELECT chamado, t.*
FROM limpo.textos, jsonb_to_recordset(textos) AS t (
    impressao bigint, criada_em timestamptz, ordem integer, solucao boolean, interna boolean, solicitante boolean,
    papel text, campo text, acao text, motivos text[], texto text);

CREATE OR REPLACE VIEW limpo.mensagem AS
SELECT chamado, m.*
FROM limpo.mensagens, jsonb_to_recordset(textos) AS m (
    criada_em timestamptz, ordem integer, interna boolean, papel text, acao text, motivos text[], texto text);

CREATE OR REPLACE VIEW controle.limpeza AS
SELECT chamado, execucao, l.resumo, l.ordem, regras, l.campo, l.acao, l.motivos
FROM controle.limpezas, jsonb_to_recordset(textos) AS l (resumo bigint, ordem integer, campo text, acao text, motivos text[]);

-- A ticket's texts with new values. Each of `emendas` names its text by `ordem`, and a field also by `campo`.
CREATE OR REPLACE FUNCTION controle.emendar(textos jsonb, emendas jsonb) RETURNS jsonb LANGUAGE sql IMMUTABLE
AS $$
    SELECT coalesce(jsonb_agg(t || coalesce(e, '{}') ORDER BY lugar), '[]')
    FROM jsonb_array_elements(textos) WITH ORDINALITY AS antigos (t, lugar)
    LEFT JOIN jsonb_array_elements(emendas) AS e
           ON e -> 'ordem' = t -> 'ordem' AND coalesce(e ->> 'campo', 'mensagem') = coalesce(t ->> 'campo', 'mensagem')
$$;
