"""The words by which a chat's talk about a password is told from the password itself. All folded."""

import re

from kb_assets.cleaning.engine.spans import word_set

PASSWORD = re.compile(
    r"[sc]+e?n+h+a+s?|senh|senah|sneha|sehna|se[hn]a|sen[jgb]a|semha|snh|(?:minha|nova)senha"
    r"|pw|pwd|psw|pass|passw(?:or)?d|palavra-(?:passe|chave)|credencia(?:l|is)|contrasena"
)
# What is done to a password. Any other participle that is given as one, as in "a senha é abençoada", is taken for it.
DONE_TO_ONE = re.compile(
    r"""(?:des?|re|in)?(?:bloque|recus|rejeit|neg|barr|ped|exig|solicit|requer|cobr|expir|venc|troc|alter|mud|modific
    |reset|zer|defin|ger|cri|cadastr|envi|mand|receb|fornec|inform|compartilh|divid|us|utiliz|digit|preench|inser|copi
    |col|apag|limp|perd|esquec|lembr|guard|grav|armazen|memoriz|criptograf|cifr|codific|mascar|escond|mostr|exib|revel
    |valid|verific|confer|chec|test|confirm|autentic|conhec|ignor|trav|cancel|revog|ativ|habilit|liber|permit|proib
    |limit|trunc|cort|complic|repet|duplic|sincroniz|atualiz|nov|cuper|configur|padroniz|proteg|vaz|roub|hacke|clon
    |compromet|err|remov|exclu|delet|substitu|vincul|integr|import|export|aprov|prov|autoriz|resolv|entend|combin
    |obrig|anot|corrig|arrum|control|gerenci|unific|separ|registr|consider|cart|quisit|demor|l)[ai]d[ao]s?""",
    re.VERBOSE,
)
# These are secrets that have a digit. A "código" is one only beside a word of `SENT`.
CODES = word_set("pin token otp puk cvv 2fa")
CODE = word_set("codigo cod code")
SENT = word_set(
    "sms verificacao autenticador autenticacao seguranca confirmacao acesso recuperacao chegou recebi celular whatsapp"
)
LOGIN = word_set("login usuario usuaria user")

IS = word_set("é eh era is : =")
ASSIGNS = IS | word_set("sera seria ficou foi sendo virou sao was …")
LEADS = word_set("para pra p como com por")
TYPES = word_set(
    """
    uso usa use usei usando usava digito digita digitei digitando coloco coloca coloquei colocando botei boto pus
    tenta tente tentei tentando testa troquei mudei alterei defini criei cadastrei redefini resetei ta esta continua
    """
)
GIVES = word_set(
    """
    segue seguem anota anote anotem passar passo passando mandar mando mandando enviar envio enviando informar
    seguinte abaixo toma la quer querem precisar falar dizer digitar escrever
    """
)
NOTES = word_set("anota anote anotem")
POINTS_BACK = word_set(
    "essa esse essas esses isso isto aquilo acima cima anterior ^ mandei enviei digitei passei"
)
SENT_BEFORE = word_set("mandei enviei passei")
BY_MISTAKE = word_set("querer engano lugar")
PLACES = word_set("de do da dos das no na nos nas em ao pelo pela para pra pro")
NEGATES = word_set("nao n nem nunca not")
# A name beside one of these is a person's.
COURTESY = word_set(
    "obrigado obrigada grato grata att atenciosamente abraco abracos abs valeu oi ola dia tarde noite"
)
ENDS_A_VALUE = word_set("e ou mas porem so que pq porque pois tudo sem and but")

# These say nothing by themselves, so they may stand around a password or inside one.
FILLERS = word_set(
    """
    a o as os um uma de do da dos das e em no na nos nas ao que q pra para pro p por com como se ou eu me te lhe
    ela ele meu minha meus minhas sua seu nossa nosso voce voces vc vcs ai aqui ali la entao tipo assim acho
    vou vai estou to tava estava ja agora atual nova novo antiga velha provisoria temporaria sempre ops opa ah
    alias verdade desculpa desculpe repetindo corrigindo digo melhor talvez my the it todos todo mesmo
    """
)
# Nobody's password is one of these alone: answers, courtesy, waiting, and what is said of a fault.
TALK = word_set(
    """
    sim s ok okay certo claro beleza blz pronto oi ola alo bom boa dia tarde noite tchau obg vlw favor pf pfv show
    perfeito otimo legal entendi combinado hum hmm aff nossa eita poxa kkk kkkk rs rsrs ne ue
    pera perai calma espera espere aguarda aguarde minuto minutos minutinho momento momentinho instante segundo
    segundos deixa ver achei lembro sei esqueci perdi esquece consigo consegui posso pode podem preciso precisa quero
    gostaria tenho tem ajuda help socorro alguem ninguem atendente humano pessoa urgente urgencia nada nenhum
    ainda tambem mais menos muito muita pouco bem mal demais bastante toda todas cada vez vezes hoje ontem amanha
    desde depois antes quando onde qual quais quanto quantos porque cade sem so apenas nome chamo sou
    problema problemas erro erros falha bug defeito duvida solicitacao pergunta mensagem aviso dificuldade
    funciona entra abre aparece da diz pede aceita trava cai chega acontece fecha volta some carrega gera imprime
    salva sai libera bloqueia vence muda veio vem deu fez faz lento lenta ruim grande pequena comprida
    fica algo coisa exato verdadeiro dois duas tres quatro cinco seis sete oito nove dez tentativas
    estao digitos caracteres letras numeros simbolos minusculo maiusculo junto espaco acento aspas
    """
)
# A help desk hears these as a whole answer. One is a password only where it is plainly given as one.
DESK = word_set(
    """
    sistema programa aplicativo app site portal tela pagina modulo menu botao campo cadastro relatorio relatorios
    folha ponto ferias rescisao fiscal financeiro contabil contabilidade estoque compras vendas faturamento rh dp ti
    nota notas nf nfe nf-e nfce nfc-e nfse nfs-e cte boleto boletos pix banco caixa caixas pdv pedido pedidos loja
    filial matriz empresa cliente clientes fornecedor produto produtos usuarios funcionario funcionarios gerente
    supervisor email e-mail celular computador pc notebook maquina impressora servidor rede internet wifi vpn
    navegador almoxarifado tesouraria expedicao logistica producao comercial juridico administrativo recepcao
    chrome firefox edge safari windows linux android iphone ios mac excel outlook whatsapp sms web erp crm api
    certificado esocial sefaz sped xml pdf arquivo backup versao chamado protocolo suporte conta contas perfil
    permissao bloqueio reset troca recuperacao link pagamento cobranca holerite imposto homologacao
    alto alta medio media baixo baixa critico grave outro outros geral timeout offline online
    """
)
