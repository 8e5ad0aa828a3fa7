"""Brazilian Portuguese as customers, agents and helpdesk programs write it."""

# ruff: noqa: E501 (one phrase a line)

_TICKET = r"(?:chamado|ticket|solicitacao|atendimento|ocorrencia|requisicao|tarefa)"
_THIS_TICKET = rf"(?:(?:o|a|este|esta|seu|sua|o seu|a sua) )?{_TICKET}(?: (?:n\S{{0,5}} )?\S*\d\S*)?"
_AUDIENCE = r"(?:a tod[oa]s|tod[oa]s|pessoal|gente|galera|equipe|time|suporte|senhor(?:es|as?)?|colegas?)"
_ENDING = r"(?: ?\((?:as?|es|o)\)|/a)?"
_READER = rf"(?:senhor(?:es|as?)?|sra?s?\.?|cidada(?:os?)?|clientes?|usuari[oa]s?|(?:solicit|requer|manifest|demand|estud)[ae]ntes?|contribuinte|consumidora?|alun[oa]|servidora?){_ENDING}"
_PETITION = rf"(?:{_TICKET}|pedido|manifestacao|demanda|requerimento|reclamacao|questionamentos?|consulta|mensagem|e-?mail|contato|solicitado)"
_HELP = (
    r"(?:ajuda|atencao|retorno|resposta|apoio|suporte|atendimento|contato|compreensao|paciencia|agilidade)"
)

# Quoted and forwarded mail

WROTE = "escreveu"
FROM_FIELDS = "de remetente"
SENT_FIELDS = "enviado enviada enviadas"
DATE_FIELDS = "data"
OTHER_FIELDS = "para cc cco prioridade importancia responder"
SUBJECT_FIELDS = "assunto"
REPLY_RULERS = """
    mensagem original
    (?:por favor,? )?(?:responda|escreva|digite sua resposta) acima desta linha
"""
FORWARD_RULERS = "(?:inicio da )?mensagem (?:encaminhada|reencaminhada)"
FORWARD_PREFIXES = "enc"
POINTS_BELOW = """
    abaixo|a seguir|encaminh[a-z]+|repass[a-z]+|segue|seguem|psc
"""

# Courtesy

GREETINGS = rf"""
    (?:bom dia+|boa tarde+|boa noite+|ola+|oi+e?|opa|saudacoes)(?:/(?:boa )?(?:tarde|noite))*(?:,? {_AUDIENCE})?
    (?:prezad|estimad|ilustrissim|ilm)[oa]s?{_ENDING}(?:\.?(?: {_READER}){{1,2}}| {_AUDIENCE})?
    car[oa]s?{_ENDING}(?:(?= \[)|(?: {_READER}){{1,2}}| {_AUDIENCE})
    senhor(?:es|as?)?{_ENDING}(?: {_READER})?
    (?:fala|e ai|salve)(?=,? \[)
    (?:tudo|td) (?:bem|bom|joia)(?: com (?:voces?|vcs?)| por ai)?
    como (?:vai|vao)(?: voces?)?(?=\?)
    espero que (?:voces? )?estejam? bem
"""
TITLES = r"(?:sra?|dra?|profa?|dona|senhora?)(?:\.? ?\(a\))?\.?"
SIGN_OFFS = rf"""
    (?:muito )?(?:atenciosamente|cordialmente|respeitosamente)|atte?|at\.te|sds|saudacoes|cumprimentos
    (?:um )?(?:grande |forte )?abracos?|abs|abc?os?|bjs
    (?:desde ja,? )?(?:muito |mto |mt )?(?:obrigad[oa]+s?|obg|brigad[oa]|grat[oa]s?|agrade(?:co|cemos)|valeu|vlw)(?: (?:mesmo|novamente|desde ja|antecipadamente|{_AUDIENCE}))?(?: (?:pel[oa]|por|[oa])(?: su?e?[ua])?(?: rapid[oa])? {_HELP})?
"""
CLOSINGS = r"""
    (?:fico |ficamos |estou |estamos |sigo )?no aguardo(?: de (?:um |seu )?retorno)?
    aguard(?:o|amos)(?: (?:o |um |seu |sua )?(?:retorno|resposta))?
    (?:(?:qualquer|em caso de) (?:duvidas?|coisa),? )?(?:fico|ficamos|estou|estamos|sigo|seguimos|permaneco|permanecemos) (?:a|ao) (?:sua |seu |inteira )?(?:disposicao|dispor)(?: para (?:quaisquer |mais |maiores )?(?:duvidas|esclarecimentos))?
    qualquer (?:duvida|coisa),? (?:e so |so |me |nos )?(?:chamar?|avisar?|avise|falar?|entre em contato)
    a disposicao|disponha|conte conosco|sem mais
    tenham? uma? (?:bom|boa|otim[oa]|excelente) (?:dia|tarde|noite|semana)
    (?:bom|otimo) (?:trabalho|f(?:im|inal) de semana)
"""
# A formal reply opens with these, and goes on to its answer in the same sentence.
PREAMBLES = rf"""
    (?:em (?:atencao|resposta|atendimento|referencia|relacao)|com (?:referencia|relacao)|atendendo) (?:aos?|as?) (?:seu |sua |vossa |presente )?{_PETITION}(?:[^,.\n]|\.(?=\S| \d)){{0,120}}(?=,)
    cumprimentando-[oa]s?{_ENDING}(?: cordialmente)?
"""
ANNOUNCEMENTS = """
    (?:(?:inform|esclarec|comunic)(?:amos|emos|o|a-se|e-se)(?:-lhe)?|esclareco|comunico|(?:cumpre|cabe)(?:-nos)? (?:informar|esclarecer)) que
"""
_APPEAL = r"(?:(?:cabe(?:ra|ndo)?|eventual|interpo[a-z]+(?: de)?|apresenta[a-z]+(?: de)?|direito (?:a|de)|registrar|entrar com|caso de|prazo (?:para|de)) (?:um )?recursos?|recorrer|recurso (?:podera|devera|deve|pode))"
_ACCESS_LAW = (
    r"(?:(?:10|dez)\W{1,3}(?:dez\W{1,3})?dias|12\.?527|7\.?724|instancia|desta (?:resposta|decisao))"
)
_PROVISO = r"(?:caso|^se|na hipotese|conforme|nos termos|de acordo com|com base|na forma|em conformidade)\b"
# These would fit any reply. Those that end in (?s:.*) take the rest of their sentence with them.
FORMULAS = rf"""
    (?={_PROVISO}|{_APPEAL})(?=(?s:.{{0,300}}){_ACCESS_LAW})(?s:.{{0,200}}?){_APPEAL}(?s:.*)
    (?:(?:respond|preench|particip)[a-z]+ (?:d?a )?(?:nossa |uma )?(?:breve )?pesquisa|sua (?:opiniao|avaliacao|participacao) (?:e|nos))\b(?s:.*)
    (?:avali(?:e|ar|em)|melhorar|aprimorar) (?:o |a |os )?(?:nossos? (?:atendimento|servicos?)|est[ae] (?:atendimento|resposta)|atendimento)\b(?s:.*)
    (?:qualquer|quaisquer|em caso de|havendo|para (?:mais|maiores)|(?:se|caso) (?:ainda )?(?:tiver|tenha|houver|haja|restem?|surjam?))(?: (?:outras?|mais|algumas?|novas?|qualquer))* (?:duvidas?|informacoes|esclarecimentos)(?:\W*$|[^.]{{0,30}}(?:contat|dispo|cham[ae]|avis|lig[au]|fal[ae]|retorn|respond)(?s:.*))
    (?:fic(?:o|amos)|est(?:ou|amos|aremos)|sigo|seguimos|permane[a-z]+|coloc(?:o|amos|a)[a-z-]*|continuamos) (?:sempre )?(?:a|ao) (?:sua |seu )?(?:inteir[oa] )?(?:disposicao|dispor)
    (?:posso|podemos) (?:te |lhe )?ajud[a-z-]+ (?:em|com) (?:algo|mais)|esper(?:o|amos) ter (?:ajudado|esclarecido|atendido|respondido)
    ^[^,]{{0,80}}agradece (?:[oa] |pel[oa] )?(?:seu |sua )?{_PETITION}
    agradec(?:emos|o) (?:[oa] |pel[oa] )?(?:seu |sua )?(?:{_PETITION}|{_HELP})|nos (?:e )?que agradecemos|conte (?:sempre )?(?:conosco|com a (?:gente|nossa))
    (?:peco|pedimos) desculpas?|desculpe|lament(?:o|amos) (?:[oa]|pel[oa])|fic(?:o|amos) (?:muito )?(?:feliz|contente)(?:es|s)?
    (?:sem mais|sendo o que havia) para o momento(?s:.*)|(?:[a-z]+ )?(?:nossos )?(?:protestos|votos) de (?:elevada )?(?:estima|consideracao)
    que (?:bom|otimo)(?= que|\W*$)|foi um prazer|ate (?:a proxima|mais|logo|breve)(?=\W*$)|meu nome e
    (?:basta |e so )?(?:respond(?:a|er) (?:a )?est[ae] (?:e-?mail|mensagem|chamado)|reabrir (?:o |este )?(?:chamado|ticket))
    (?:abra|abrir|registre|registrar) (?:um |uma )?nov[oa] {_PETITION}
"""
SMALL_TALK = """
    ok(?:ay)?|certo|ciente|entendi(?:do)?|combinado|perfeito|otimo|beleza|blz|show|joia|de nada|por nada|imagina
    recebido|por favor|por gentileza|e
    (?:alguma|tem|temos|ha) (?:novidades?|previsao|retorno|posicao|noticia|atualizacao)(?=\\s?\\?)
    (?:ja )?(?:estamos|estou|vamos|vou|iremos|irei) (?:verifica|analisa|testa)(?:r|ndo)(?: e (?:ja |te )?retorn(?:o|amos))?
    (?:so )?um (?:momento|instante|minuto)
    (?:agora )?(?:deu (?:tudo )?certo|funcionou|resolveu|resolvido|tudo certo)(?: agora| aqui)?
    podem? (?:fechar|encerrar|finalizar)(?: o (?:chamado|ticket))?
"""

# Signatures and footers

JOBS_AND_FIRMS = """
    analista assistente auxiliar gerente coordenador coordenadora coordenacao diretor diretora diretoria
    supervisor supervisora tecnico tecnica consultor consultora contador contadora advogado advogada
    secretario secretaria recepcionista recepcao estagiario estagiaria engenheiro engenheira enfermeiro
    enfermeira medico medica professor professora vendedor vendedora socio socia chefe encarregado
    encarregada especialista desenvolvedor desenvolvedora atendente equipe setor departamento depto suporte
    atendimento financeiro comercial administrativo juridico contabilidade rh ti recursos
    prefeitura camara instituto clinica hospital escola colegio escritorio advogados advocacia loja
"""
OFFICES = "servico sic ouvidoria ministerio secretaria assessoria superintendencia gabinete central equipe coordenacao diretoria"
FIRM_ENDINGS = "ltda eireli epp"
CONTACT_LABELS = """
    tel telefone telefones fone cel celular fixo whatsapp whats zap ramal fax e mail email contato site skype
    cep end endereco cnpj oab crm crc crea cro coren ou
"""
TROUBLE_WORDS = """
    ps obs nao erro erros falha rejeicao problema aviso anexo versao tela campo menu modulo relatorio codigo
    urgente invalido invalida negado bloqueado bloqueada pendente assunto sem ainda continua
"""
FOOTERS = r"""
    enviad[oa] (?:d[oe]|pelo|a partir do|via) (?:meu )?(?:iphone|ipad|android|smartphone|celular|samsung|galaxy|outlook|yahoo mail|email para windows)(?: (?:samsung|galaxy|para|no|android|ios|mobile))*
    (?:obter|baixe) o outlook para (?:android|ios)
    antes de imprimir,? pense [^.\n]{0,80}ambient(?:e|al)
    (?:esta e uma mensagem automatica|este e um e-?mail automatico)(?:[,.] (?:por )?(?:favor,? )?nao (?:a |o )?respond(?:a|er))?
    (?:est[ae] )?(?:mensagem|e-?mail) (?:foi )?(?:gerad|enviad)[oa] automaticamente(?: pelo sistema)?
    (?:por )?(?:favor,? )?nao respond(?:a|er) (?:a )?est[ae] (?:e-?mail|mensagem)
    este e-?mail foi (?:verificado|escaneado) [^.\n]{0,60}(?:antivirus|avast|avg)
"""
DISCLAIMERS = r"""
    aviso (?:legal|de confidencialidade|de privacidade)
    (?:est[ae]|o conteudo dest[ae]) (?:mensagem|e-?mail)[^.\n]{0,60}? (?:pode(?:m|ra)? conter|contem|(?:e|sao) (?:confidencia|destinad|de uso|dirigid)[a-z]*|destinam?-se)
    as informacoes (?:contidas )?(?:n|d)est[ae] (?:mensagem|e-?mail)
    (?:se|caso) (?:voce )?(?:nao (?:for|seja|e) o destinatario|(?:recebeu|tenha recebido) est[ae] (?:mensagem|e-?mail))
"""
LEGAL_TERMS = """
    confidencia[a-z]+|sigil[a-z]+|privilegiad[a-z]+|destinatari[a-z]+|proibid[a-z]+|por engano|remetente
    divulga[a-z]+|exclusiv[a-z]+|protegid[a-z]+|apag[a-z]+
"""

# Notices and templates

_AUTOMATIC = "(?:(?:mensagem|resposta|notificacao) automatica|(?:e-?mail|aviso) automatico)"
_DO_NOT_REPLY = "(?:[,.;] ?| - | e )(?:por favor,? |favor )?nao (?:e (?:necessario|preciso) )?respond[a-z-]+"
AUTOMATIC_LABELS = f"""
    (?:(?:est[ae]|ess[ae]|isto) e uma? )?{_AUTOMATIC}(?:{_DO_NOT_REPLY})?
    ausencia temporaria
"""
NOTICES = rf"""
    {_THIS_TICKET} (?:foi |sera |esta )?(?:atribuid|transferid|encaminhad|abert|reabert|registrad|recebid|criad|encerrad|fechad|finalizad|atualizad|cancelad)[oa]
    {_THIS_TICKET} (?:aguarda|esta aguardando)
    (?:[oa] )?(?:situacao|status|estado|prioridade|categoria|responsavel)(?: do chamado)? (?:foi )?(?:alterad|mudad|atualizad)[oa]
    recebemos (?:[oa] )?(?:seu|sua) (?:{_TICKET}|mensagem|e-?mail|contato)
    (?:estou|estarei) (?:ausente|fora do escritorio|de ferias|em ferias)
    (?:avalie|como voce avalia) (?:o )?(?:nosso )?atendimento
    (?:a )?solucao (?:foi )?(?:aprovada|aceita|recusada|rejeitada)
"""
BOUNCES = """
    (?:a )?entrega (?:falhou )?(?:a|para|aos) (?:estes|os seguintes|seguintes) destinatarios
    falha na entrega (?:a|para|aos) (?:estes|os seguintes|seguintes) destinatarios
    sua mensagem nao foi entregue (?:a|para) \\[email\\]
"""
HANDLING_SUBJECTS = """
    chamado chamados ticket solicitacao atendimento ocorrencia requisicao situacao status prioridade suporte
    equipe analise retorno contato satisfacao sla fila verificando analisando
"""
HANDLING_WORDS = """
    atribuido atribuida transferido transferida encaminhado encaminhada encaminhamos aberto aberta reaberto
    reaberta registrado registrada recebido recebida recebemos criado criada encerrado encerrada encerrando
    encerramos encerramento fechado fechada fechando finalizado finalizada finalizando atualizado atualizada
    cancelado cancelada alterado alterada mudado aguarda aguardando aguardamos aguarde andamento pendente
    novo nova resolvido resolvida solucionado concluido concluida solucao aprovada aceita recusada rejeitada
    cliente usuario tecnico analista atendente responsavel grupo nivel setor desenvolvimento estado categoria
    alta media baixa normal urgente automaticamente automatica automatico falta ausencia inatividade resposta
    responda responderemos retornaremos retornarei entraremos entre breve prazo dia dias uteis hora horas h
    horario expediente numero n protocolo sucesso mensagem mail email avalie avalia
    avaliacao pesquisa opiniao importante informamos ausente fora escritorio ferias periodo urgencia caso
    favor gentileza procure acompanhe acompanhar link portal abra abrir reabrir necessario duvidas
"""
CALENDAR_WORDS = """
    janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro
    jan fev mar abr mai jun jul ago nov dez segunda terca quarta quinta sexta sabado domingo feira
"""
FUNCTION_WORDS = """
    a o as os um uma de do da dos das em no na nos nas por pelo pela para pra com sem e ou que se ao aos ate
    desde apos partir foi sera esta este estou estarei estamos seu sua nosso nossa voce como ja ha sob
"""

# Citations

TICKET_NOUNS = "chamados?|tickets?|tiquetes?"
LOOSE_TICKET_NOUNS = "solicitac(?:ao|oes)|ocorrencias?|incidentes?|tarefas?|atendimentos?|duplicad[oa] d[eoa]"
NUMBER_SIGNS = r"(?:de )?(?:numeros?|num\.?|nros?\.?|n\.?[o°º]s?\.?|nr\.?|n\.?|id)"
JOINERS = "e|ou"
UNITS = """
    vez(?:es)?|dias?|horas?|hs?|min|minutos?|segundos?|semanas?|mes(?:es)?|anos?|reais|mil|x
    usuarios|pessoas|clientes|funcionarios|alunos|pacientes|notas|itens|registros|chamados
    de (?:janeiro|fevereiro|marco|abril|maio|junho|julho|agosto|setembro|outubro|novembro|dezembro)
    (?:abert[oa] )?(?:d[oa]|n[oa]|com [oa]|junto (?:a|ao)) (?:fornecedor|fabricante|operadora|provedor|banco|sefaz|receita|microsoft)
"""
NOT_OUR_TICKET = "foi|ser|sendo|sido|era|foram|sao|arquivo|campo|metodo|evento|servidor|produto|item"
POINTERS = """
    ver|veja|vide|conforme|consulte|duplicad[oa]|duplicidade|duplicata|mesm[oa]|igual|identic[oa]|semelhante
    parecid[oa]|relacionad[oa]|vinculad[oa]|continua(?:cao)?|mesclad[oa]|unificad[oa]
    (?:tratad[oa]|tratando|resolvid[oa]|corrigid[oa]|solucao|acompanhe|seguimos|segue) (?:n|pel|d)[oa]s?
"""

# Answers, and what became of them

REMEDIES = """
    (?:acess|cliqu|selecion|marqu|desmarqu|reinici|reinstal|instal|atualiz|limp|execut|rod|configur|alter|ajust|habilit|desabilit|ativ|desativ|cadastr|troqu|apagu|verifiqu|apert|pression|salv|baix|coloqu|mud|adicion|conect|desconect|recalcul|reprocess|reenvi|import|utiliz|us|desligu|renov|cancel|tent|ger|digit|vincul)em?(?! (?:o |a |este |seu )?(?:chamado|link|portal do chamado|aqui))
    (?:favor|gentileza|oriento|orientad[oa] a|recomendo|sugiro),? (?:reiniciar|reinstalar|atualizar|limpar|acessar|executar|alterar|usar|utilizar)
    (?:^|(?<=[.:,] )|(?<=\n))(?:filtre|recrie|feche|abra|volte|aumente|reduza|diminua|copie|mova|libere|restaure|substitua|insira|ative|lance|procure|consulte)(?! (?:[oa] |uma? |este )?(?:nov[oa] )?(?:chamado|solicitacao))
    (?:resolvi|resolvid[oa]|solucionad[oa]) (?:[a-z]+ndo|apos|com a)
    corrija|refaca|faca|confira|escolha|exclua|remova|preencha|emita|inclua|defina|redefina|va (?:em|ate|no|na)
    podem? (?:usar|utilizar)|basta|e so [a-z]+r|(?:e|sera) (?:necessario|preciso) (?!abrir um)[a-z]+r|(?:precisa|deve|tem que) [a-z]+r|contorno|paliativo
    corrig(?:i|imos|id[oa]s?)|correcao|ajust(?:ei|amos|ad[oa]s?)|reinici(?:ei|amos|ad[oa])
    (?:atualiz|alter|configur|reinstal|instal|limp|cancel|aument|desativ|desabilit|restaur|liber|reprocess|recalcul|cadastr|habilit|renov|cri|reset)(?:ei|amos)
    (?:liberad|reprocessad|recalculad|reinstalad|configurad|habilitad|desbloquead|redefinid|restabelecid|normalizad|substituid|trocad|renovad)[oa]s?
    troquei|trocamos|desbloque(?:ei|amos)|removi|removemos|exclui(?:mos)?|refiz|redefini(?:mos)?
"""
EXPLANATIONS = """
    (?:ocorre|acontece|ocorreu|aconteceu|ocorria) (?:porque|quando|por|devido)|a causa|causad[oa] p[a-z]+|o motivo
    o (?:problema|erro) (?:era|estava|foi)|comportamento (?:esperado|correto|padrao)|por padrao|trata-se
    nao e (?:um )?(?:erro|possivel|permitido|suportado)|o sistema (?:so|nao) (?:permite|aceita)|solucao(?=:)
    ainda nao (?:e possivel|existe|emite|permite|suporta|aceita)
"""
CHANGES = "disponivel n[ao] (?:versao|release|build)|a partir da versao|patch|hotfix"
REQUESTS = """
    (?:pode|podem|poderia|poderiam|consegue|favor|gentileza),? (?:me |nos )?(?:enviar|mandar|informar|anexar|confirmar|passar|detalhar)
    (?:envie|mande|anexe|informe)(?:-nos)? (?:[oa]s? |uma? |mais )?(?:print|captura|log|detalhes|informacoes|evidencias?)
    precis(?:o|amos) (?:de mais (?:informacoes|detalhes)|saber|que (?:voce |nos |me )?(?:envie|informe|confirme))
    (?:me|nos) (?:pass[ae]|mand[ae]|envi[ae]|informe|diga|diz|confirm[ae])|(?:consegue|pode|poderia) (?:me |nos )?dizer
    para (?:prosseguirmos|analisarmos|verificarmos|d(?:ar|armos) (?:continuidade|andamento)|que possamos)(?s:.*)
    (?:solicit|ped|pec)(?:o|amos|imos) (?:a gentileza de |que )(?:nos )?(?:especifi|inform|envi|detalh|esclarec|complement)[a-z]+
"""
PROMISES = """
    (?:vou|vamos|iremos|irei|estou|estamos) (?:verifica|analisa|investiga|encaminha|avalia|olha|trabalha|testa)(?:r|ndo)
    em analise|retorn(?:o|amos|aremos) (?:em breve|assim que)|encaminh(?:ei|amos|ado) (?:para|ao|a)
    (?:sera|vai ser) (?:corrigid|analisad|ajustad|liberad|respondid|verificad|atendid)[oa]|(?:esta|estao) sendo (?:analisad|verificad|tratad)[oa]s?
    (?:vou|vamos|iremos|irei) (?:escalar|cuidar|repassar|acompanhar|retornar|avisar|ver|ligar|abrir|acionar|consultar|corrigir)
    (?:repassei|repassamos|escalei|escalamos|(?:encaminhad|repassad|escalad)[oa]) (?:para|ao|a)|a caminho|sem previsao
    retornarei|retornaremos|avisarei|avisaremos|entrarei em contato|entraremos em contato|d(?:arei|aremos) (?:um )?retorno
    prazo [^.]{0,60}prorrogad[oa]|prorrog[a-z]+ (?:d?o |de )?prazo (?:de|para) (?:resposta|atendimento)
"""
BOOKKEEPING = rf"""
    encerrando|finalizando|fechando|reproduzi[a-z]*|(?:falta|ausencia) de (?:retorno|resposta|interacao)
    {_PETITION}(?: \S*\d\S*)? (?:foi |sera |esta sendo )?(?:encerrad|finalizad|concluid|transferid|atribuid|recebid|registrad|respondid)[oa]
    aguard(?:o|a|amos|ando|aremos)|agendad[oa]|liguei|ligarei|tent(?:ei|amos) (?:contato|ligar|falar)|recebemos (?:[oa] )?(?:seu|sua)
"""
ENCLOSURES = r"""
    em anexo|(?:no|nos|vide|ver|veja o|conforme) anexos?(?! [ivx\d]+\b)|anexei|anexamos|^anex[oa]s?(?= [oa]s? |\W*$)
    (?:arquivo|documento|oficio|planilha|resposta|manual|nota|parecer|despacho|relatorio|pdf)s? anex(?:ad)?[oa]s?
    (?:seguem?|encaminh(?:o|amos|a-se)|envi(?:o|amos)|est(?:a|ao)|encontram?-se),? anex(?:ad)?[oa]s?
    seguem? (?:[oa]s? )?(?:arquivo|documento|oficio|planilha|manual|pdf|print|log)s?
"""
# These say that a ticket was dealt with, but not how.
EMPTY_WORDS = """
    nao sim ok eu me te lhe ele ela isso isto esse essa aqui ai la agora hoje ontem entao mas so tambem bem muito mais
    tudo todo toda todos algo algum alguma qualquer quando assim caso ainda sobre novamente novo nova meu minha seus suas
    ser sao era foram sendo sido estao estava ter tem teve houve fica ficou vai vou pode podem podemos poderia favor gentileza
    dar dou damos deu feito feita feitos fiz fizemos pronto certo correto corretamente devidamente sucesso exito normal normalmente
    realizado realizada realizados realizamos efetuado efetuada executado executada concluido concluida prestado prestada
    resolvido resolvida resolvemos resolveu solucionado solucionada sanado sanada sanadas esclarecido esclarecida esclarecidas
    corrigido corrigida ajustado ajustada normalizado normalizada verificado verificada tratado atendido atendida respondido
    encerrado encerrada encerro encerramos encerrar encerramento finalizado finalizada finalizo finalizar fechado fechada fechar
    funcionando funcionou testar teste testado testou validar validado validada validou confirmar confirmado confirmada confirmou
    conseguiu verificar avisar avise aviso aguarde aguardar precisar precise chamar acordo conforme combinado alinhado acordado
    conversamos conversado conversa falamos falado informado informada informados explicado orientado orientada orientacao orientacoes
    solicitado solicitada solicitados solicitadas repassado repassada repassadas passado passada passadas enviado enviada enviadas
    telefonico telefonica ligacao whatsapp chat mail via remoto remota remotamente presencial presencialmente pessoalmente
    local reuniao acima abaixo anterior anteriormente segue seguem anexo anexos anexa junto acesso
    problema erro falha duvida duvidas questao pedido demanda manifestacao resposta solucao procedimento ajuste correcao
    informacao informacoes esclarecimentos usuario usuaria solicitante tecnico tecnica responsavel area servico
    informamos informo esclarecemos comunicamos atencao prezado prezada senhor senhora sr sra ola oi bom boa otimo otima perfeito
    dia tarde noite semana tenha obrigado obrigada agradeco agradecemos ajuda ajudar disposicao atenciosamente att nada entendi entendido
"""
CONFIRMATIONS = """
    deu (?:tudo )?certo|funcionou|resolveu|resolvid[oa]|solucionad[oa]|solucionou|normalizou|era isso
    voltou (?:a funcionar|ao normal)|(?:esta|ta) funcionando|tudo (?:certo|ok|funcionando)(?!\\?)|agora (?:foi|sim|funciona)
    consegui(?:mos)?(?=[.,!]|$| (?:agora|aqui|sim|acessar|emitir|entrar|gerar|resolver))
    podem? (?:fechar|encerrar|finalizar)|solucao (?:foi )?(?:aprovada|aceita)
"""
REFUSALS = """
    (?:nao|n) (?:funcionou|resolveu|adiantou|deu certo|solucionou|mudou nada|(?:foi|esta|ta) (?:resolvido|solucionado|corrigido))
    (?:ainda|continuo|continuamos) (?:nao|sem|com o (?:mesmo )?(?:erro|problema))
    continua (?:o mesmo|igual|a mesma|na mesma|dando|com (?:o )?(?:erro|problema)|sem|nao|travando|ocorrendo|acontecendo|aparecendo|errad[oa])
    (?:erro|problema|falha) (?:ainda )?(?:continua|persiste|permanece|voltou)|continua o (?:erro|problema)|persiste
    mesmo (?:erro|problema)|ainda (?:da|ocorre|aparece|acontece|esta dando)|voltou a (?:dar|ocorrer|acontecer|travar)
    sem sucesso|nada mudou|solucao (?:foi )?(?:recusada|rejeitada)
"""
HEDGES = "nao se caso quando assim espero ainda sera seja ver nem nunca antes"
COMPLAINTS = """
    nao consigo|nao estou conseguindo|preciso de ajuda|podem (?:me )?ajudar|alguma (?:novidade|previsao)
    comigo (?:tambem|acontece|ocorre)|tambem (?:estou com|tenho ess[ea]|nao consigo)|alguem (?:sabe|conseguiu)
"""
REOPENINGS = rf"""
    {_TICKET}(?: \S+)? (?:foi )?reabert[oa]|reabr(?:i|o|indo|imos)(?: (?:o|este|a|esta))? {_TICKET}|para reaberto
    ^reab(?:erto|rindo)(?! [oa]s? )
"""
SILENCES = r"""
    (?:encerr|fech|finaliz)(?:ad[oa]|ando|amos|ei|o)\b[^.\n]{0,60}(?:(?:falta|ausencia) de (?:retorno|resposta|contato|interacao)|inatividade|sem (?:retorno|resposta))
    (?:(?:falta|ausencia) de|sem|nao (?:houve|tivemos|obtivemos|recebemos)) (?:retorno|resposta)[^.\n]{0,60}(?:encerr|fech|finaliz)(?:ad[oa]|ando|amos|ei|o)
"""
