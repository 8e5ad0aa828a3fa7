-- Who reads what. Names in braces stand for this base's own roles; the job owns everything.

REVOKE ALL ON DATABASE {banco} FROM PUBLIC;
GRANT CONNECT ON DATABASE {banco} TO {auditor}, {leitor}, {cliente}, {servico}, {inspetor};
REVOKE ALL ON ALL FUNCTIONS IN SCHEMA pronto FROM PUBLIC;

GRANT USAGE ON SCHEMA limpo, servico TO {auditor};
GRANT SELECT ON ALL TABLES IN SCHEMA limpo TO {auditor};
GRANT INSERT ON servico.transferencia, servico.gasto TO {auditor};

GRANT USAGE ON SCHEMA pronto TO {leitor}, {cliente};
GRANT SELECT ON ALL TABLES IN SCHEMA pronto TO {leitor};
GRANT SELECT ON pronto.fio, pronto.caso, pronto.vetor, pronto.ligacao, pronto.modelo, pronto.aberto, pronto.sugestao
TO {cliente};
GRANT SELECT ON pronto.cartao TO {cliente};
GRANT SELECT ON pronto.artigo TO {cliente};
GRANT EXECUTE ON FUNCTION pronto.artigos_do_login, pronto.buscar_artigos TO {leitor}, {cliente};
GRANT EXECUTE ON FUNCTION
    pronto.login_da_equipe, pronto.cliente_do_login, pronto.palavras, pronto.lexemas, pronto.consulta, pronto.termos,
    pronto.queixa,
    pronto.rotulo, pronto.chamados_de_chave,
    pronto.buscar_palavra, pronto.buscar_bm25, pronto.pesos_entre, pronto.buscar_vetor, pronto.cossenos,
    pronto.palavras_estranhas, pronto.radicais_conhecidos, pronto.siglas, pronto.chamados_de_nome
TO {leitor}, {cliente};

GRANT USAGE ON SCHEMA servico TO {servico};
GRANT SELECT ON ALL TABLES IN SCHEMA servico TO {servico};
REVOKE ALL ON FUNCTION servico.cliente_guardado, controle.retirar_notas FROM PUBLIC;
GRANT EXECUTE ON FUNCTION servico.cliente_guardado TO {servico};
REVOKE ALL ON FUNCTION servico.por_retirar, servico.reter_relatados, servico.situar_retidos, servico.ordem_da_fala FROM PUBLIC;
GRANT EXECUTE ON FUNCTION servico.por_retirar TO {leitor}, {cliente};
GRANT EXECUTE ON FUNCTION servico.reter_relatados, servico.situar_retidos, servico.ordem_da_fala TO {servico};
GRANT INSERT (chamado, por, tipo, campo, ordem) ON servico.relato TO {servico};
GRANT INSERT ON servico.transferencia, servico.gasto, servico.pergunta TO {servico};
GRANT INSERT ON servico.conversa, servico.turno, servico.caso_novo, servico.entrega TO {servico};
GRANT UPDATE (estado, mexida_em, token, token_ate, token_de) ON servico.conversa TO {servico};
GRANT UPDATE (motivo, situacao, resposta, opcoes, tentativas, defeitos, proxima_em, falha) ON servico.turno TO {servico};
GRANT UPDATE (cliente, sugeridos, menos_parecidos, confianca, sem_problema, artigos) ON servico.pergunta TO {servico};
GRANT UPDATE (a_avisar) ON servico.caso_novo TO {servico};
-- A later message can show that an earlier one was a password.
GRANT UPDATE (texto, resumo) ON servico.turno TO {servico};
GRANT UPDATE (campos) ON servico.caso_novo TO {servico};
REVOKE ALL ON FUNCTION servico.expirar_conversas, servico.cumprir_prazo FROM PUBLIC;
GRANT EXECUTE ON FUNCTION servico.cumprir_prazo TO {servico};
GRANT INSERT (por, papel, acao, chamados, assunto, cliente) ON servico.registro TO {servico};
GRANT INSERT (conversa, cliente, tipo), UPDATE (tipo, pedido_em, pedidos, atendido_em) ON servico.alerta TO {servico};
GRANT INSERT (tipo, por, chamado) ON servico.pedido TO {servico};
REVOKE ALL ON FUNCTION servico.guardar_titular, servico.expirar_pedidos FROM PUBLIC;
GRANT EXECUTE ON FUNCTION servico.guardar_titular, servico.expirar_pedidos TO {servico};
GRANT INSERT, UPDATE (usada_em), DELETE ON servico.sessao TO {servico};
GRANT INSERT, UPDATE, DELETE ON servico.whatsapp_contato, servico.whatsapp_entrada TO {servico};
GRANT INSERT, DELETE ON servico.whatsapp_saida, servico.whatsapp_devida TO {servico};
GRANT INSERT, UPDATE (contato, atual) ON servico.whatsapp_conversa TO {servico};
GRANT INSERT ON servico.whatsapp_visto TO {servico};
GRANT INSERT, UPDATE, DELETE ON servico.opiniao TO {servico};
GRANT INSERT, DELETE ON servico.aposentado, servico.resposta TO {servico};
REVOKE ALL ON FUNCTION servico.corrigir FROM PUBLIC;
GRANT EXECUTE ON FUNCTION servico.corrigir TO {servico};
GRANT EXECUTE ON FUNCTION pronto.citavel, pronto.versao_da_conversa TO {leitor}, {cliente};
GRANT INSERT, UPDATE, DELETE ON servico.artigo, servico.publico, servico.vetor_do_artigo TO {servico};

GRANT INSERT (por, cliente, ocasiao, sal, trilha), UPDATE (trilha, passos, chamados, aprovada, decidida_por, decidida_em)
ON servico.investigacao TO {servico};
GRANT UPDATE (incidente) ON servico.investigacao TO {servico}, {restrito};
GRANT INSERT (investigacao, ato, por, motivo) ON servico.decisao TO {servico}, {restrito};

-- WhatsApp's sender, and the statuses that the server takes in.
GRANT UPDATE (posta_em, resposta, opcoes, situacao, janela, aviso, partes, resumos, sem_resposta, recusas, tentativas,
    proxima_em, falha), DELETE ON servico.whatsapp_saida TO {servico};

GRANT EXECUTE ON FUNCTION pronto.relatores TO {leitor}, {cliente}, {restrito};
GRANT EXECUTE ON FUNCTION controle.plano_da_busca TO {inspetor};
GRANT USAGE ON SCHEMA controle TO {inspetor};
GRANT SELECT ON ALL TABLES IN SCHEMA controle TO {inspetor};

-- Dagster makes its tables later, as the job.
GRANT CONNECT ON DATABASE {banco} TO {dagster};
GRANT USAGE ON SCHEMA dagster TO {dagster};
GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA dagster TO {dagster};
GRANT USAGE ON ALL SEQUENCES IN SCHEMA dagster TO {dagster};
ALTER DEFAULT PRIVILEGES IN SCHEMA dagster GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO {dagster};
ALTER DEFAULT PRIVILEGES IN SCHEMA dagster GRANT USAGE ON SEQUENCES TO {dagster};
-- Staff who are limited to some customers. Grant them a table only with a policy, and a view only if it applies the limit.
GRANT CONNECT ON DATABASE {banco} TO {restrito};
GRANT USAGE ON SCHEMA pronto, servico TO {restrito};
GRANT SELECT ON pronto.fio, pronto.caso, pronto.vetor, pronto.ligacao, pronto.modelo, pronto.aberto, pronto.sugestao,
    pronto.cartao, pronto.artigo, pronto.problema,
    servico.pergunta, servico.opiniao, servico.aposentado, servico.correcao, servico.correcao_em_vigor, servico.caso_novo,
    servico.entrega, servico.investigacao, servico.carga, servico.artigo, servico.publico, servico.ficha_do_artigo,
    servico.cliente_conhecido, servico.uso_da_nota
TO {restrito};
GRANT INSERT (cliente, aberto, titulo, texto, sugeridos, menos_parecidos, confianca, sem_problema, por, filtrada, artigos),
    UPDATE (cliente, sugeridos, menos_parecidos, confianca, sem_problema, artigos) ON servico.pergunta TO {restrito};
GRANT SELECT, UPDATE (atendido_em) ON servico.alerta TO {restrito};
GRANT SELECT ON servico.conversa_do_alerta TO {restrito};
GRANT SELECT (desligado_em, pausa_ate) ON servico.webhook TO {restrito};  -- These are no customer's.
GRANT SELECT ON servico.whatsapp_da_conversa TO {restrito};
GRANT INSERT, UPDATE ON servico.opiniao TO {restrito};
GRANT INSERT, DELETE ON servico.aposentado, servico.publico TO {restrito};
GRANT INSERT, UPDATE, DELETE ON servico.artigo TO {restrito};
GRANT INSERT (por, cliente, ocasiao, sal, trilha), UPDATE (trilha, passos, chamados, aprovada, decidida_por, decidida_em)
ON servico.investigacao TO {restrito};
GRANT INSERT (por, papel, acao, chamados, assunto, cliente) ON servico.registro TO {restrito};
GRANT EXECUTE ON FUNCTION
    pronto.login_da_equipe, pronto.cliente_do_login, pronto.palavras, pronto.lexemas, pronto.consulta, pronto.termos,
    pronto.queixa, pronto.rotulo, pronto.chamados_de_chave, pronto.citavel, pronto.versao_da_conversa,
    pronto.buscar_palavra, pronto.buscar_bm25, pronto.pesos_entre, pronto.buscar_vetor, pronto.cossenos, pronto.buscar_artigos,
    pronto.palavras_estranhas, pronto.radicais_conhecidos, pronto.siglas, pronto.chamados_de_nome,
    servico.por_retirar, servico.corrigir
TO {restrito};
GRANT EXECUTE ON FUNCTION pronto.limite_do_login, pronto.clientes_do_login, pronto.login_interno
TO {leitor}, {cliente}, {restrito};
GRANT EXECUTE ON FUNCTION
    pronto.limite_do_login, pronto.login_sem_limite, pronto.no_limite, pronto.publico_no_limite, pronto.artigos_do_login
TO {servico}, {restrito};
REVOKE ALL ON FUNCTION servico.limitar, servico.ao_alcance FROM PUBLIC;
GRANT EXECUTE ON FUNCTION servico.ao_alcance TO {servico}, {restrito};
GRANT EXECUTE ON FUNCTION servico.limitar TO {servico};
