-- Each contact's customer, or null. A user id names one account, while a phone can change hands, so the id wins.
CREATE OR REPLACE VIEW servico.whatsapp_cliente AS
SELECT id AS contato,
       coalesce((SELECT cliente FROM servico.whatsapp_remetente WHERE endereco = usuario),
                (SELECT cliente FROM servico.whatsapp_remetente WHERE endereco = telefone_pleno)) AS cliente
FROM servico.whatsapp_contato;

-- Where staff can answer whoever wrote a conversation.
CREATE OR REPLACE VIEW servico.whatsapp_da_conversa WITH (security_barrier) AS
SELECT nome AS conversa, coalesce(telefone_pleno, usuario) AS endereco
FROM servico.whatsapp_conversa v JOIN servico.whatsapp_contato c ON c.id = v.contato
WHERE (SELECT pronto.login_sem_limite()) OR cliente = ANY ((SELECT pronto.limite_do_login())::text[]);

-- A message written before this moment cannot be an answer to the last reply.
CREATE OR REPLACE FUNCTION servico.whatsapp_respondido() RETURNS trigger
LANGUAGE plpgsql
AS $$
BEGIN
    UPDATE servico.whatsapp_contato SET respondido_em = clock_timestamp() WHERE id = OLD.contato;
    RETURN NULL;
END
$$;
CREATE OR REPLACE TRIGGER respondido AFTER UPDATE OF situacao ON servico.whatsapp_saida
FOR EACH ROW WHEN (OLD.situacao = 'waiting' AND NEW.situacao = 'sent') EXECUTE FUNCTION servico.whatsapp_respondido();
