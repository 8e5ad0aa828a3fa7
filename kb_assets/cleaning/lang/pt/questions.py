"""Brazilian Portuguese as people write it when they ask for help."""

# ruff: noqa: E501 (one phrase a line)

_CAN = r"(?:(?:alguem|voces?) )?(?:(?:pode|podem|poderia|poderiam|consegue|conseguem) )?"

# These open or end a clause even with no pause.
PLEAS = rf"""
    pelo amor(?: de deus)?|por (?:favor|gentileza)|socorro+|(?:ai )?meu deus(?: do ceu)?
    {_CAN}(?:me|nos) (?:ajud|socorr|salv|auxili)(?:ar?|em?|er)(?: (?:ai|aqui|com isso|nisso))?
    {_CAN}(?:(?:me|nos) )?(?:dar|da|de) uma (?:ajuda|forca|luz|mao|olhada|olhadinha)
    (?:alguem (?:pode |poderia )?|podem |poderiam? )(?:ajudar?|verificar)(?: (?:isso|pra mim|para mim))?
    (?:preciso|precisamos|precisava|(?:estou|estamos) precisando|gostaria) (?:muito )?(?:de|da|de uma) (?:sua )?ajuda(?: de voces)?(?: urgente)?
    (?:e|eh) (?:muito |super )?urgente|com (?:a maxima |muita )?urgencia|o quanto antes|o mais (?:rapido|breve) possivel
    (?:me )?(?:desculp[ae]m?|perdao)(?: (?:o|pelo|pela|a|te|por))? (?:incomod[a-z]+|demora|insistencia|ignorancia|transtorno|atrapalhar)
    (?:estou|estamos) desesperad[oa]s?|(?:ja )?nao (?:sei|sabemos) mais o que fazer|nao aguento mais
    desde ja,? (?:agradeco|agradecemos|obrigad[oa])
"""
# These end a clause even with no pause.
THANKS = "(?:muito )?obrigad[oa]+|valeu|grat[oa]|atenciosamente|abracos?|(?:fico |ficamos )no aguardo"
# These go only where their clause holds nothing else.
CHATTER = r"""
    urgen(?:te+|tissimo|cia|temente)|ajud(?:a|ar|em?)|desculp[ae]m?|perdao|incomodar|gentileza|favor|e ai|eae|salve
    feliz (?:natal|ano novo|pascoa)|boas festas|(?:boa|otima|excelente) (?:semana|segunda|sexta)(?:-feira)?
    como (?:foi|foram|passou|passaram) (?:o |as |de )?(?:f(?:im|inal) de semana|feriado|feriadao|natal|carnaval|festas)
    como (?:voces? )?(?:esta|estao|vai|vao)|tudo (?:certo|certinho|tranquilo|otimo|em paz|na paz)
    espero que [a-z ]{0,40}(?:bem|bom|otim[oa])(?: (?:o )?(?:dia|f(?:im|inal) de semana|feriado))?
    que (?:calor|frio|chuva|correria)|deus (?:te |lhe |os )?abencoe|fiquem? com deus|sou eu de novo|parabens
    (?:meu|minha) (?:chefe|gerente|patrao|patroa) (?:ja )?esta (?:me )?cobrando|(?:isso )?(?:e )?(?:para|pra) ontem
    (?:preciso|precisamos) (?:disso|resolver(?: isso)?)|conto com voces|(?:tenho|estou com) uma duvida|(?:tem )?alguem ai
"""
INTRODUCTIONS = "aqui (?:e|eh|quem fala e)(?: [oa])?|(?:eu )?sou(?: [oa])?|meu nome e|me chamo"
FILLER_WORDS = """
    eu me mim nos te lhe lhes voces alguem gente pessoal galera equipe time suporte amigo amiga amigos querido
    querida queridos todos todas tudo bem muito mesmo mais so ai aqui la isso disso nisso isto entao mas ne hein
    ah oh poxa nossa agora hoje ainda novo novamente tambem preciso precisamos precisando quero queria gostaria
    pode podem poderia poderiam puder puderem possivel tenho temos tem estao super bastante sim meu minha quem
"""
VAGUE_WORDS = """
    nao nada problema problemas probleminha erro erros errado errada falha bug pau defeito duvida duvidas pergunta
    dificuldade dificuldades funciona funcionou funcionando funcionar deu da dando dar vai consigo consegui
    conseguindo conseguimos testando coisa algo algum alguma sistema aconteceu
    acontecendo ocorreu apareceu aparece aparecendo continua tendo estava fazer faco sei resolver ver veja verificar
    falar segue esse essa grave serio porque qual outro outra vez assunto ok certo beleza
"""
# These are vague too, until something is denied of them: "o anexo não aparece".
DESK_WORDS = "teste testes chamado chamados ticket atendente atendimento anexo print confirmar confirmo"
NEGATIONS = "nao"
# After one of these, or before one of the next, a courteous phrase is what the question talks about.
MENTIONED_AFTER = """
    o a um uma de do da em no na como e sou fui foi era sendo ser diz dizendo escrito escreve aparece mostra envia
    manda responde mensagem texto frase palavra botao campo status nao
"""
MENTIONED_BEFORE = "automatico automatica programado agendado personalizado duplicado do da aparece sai"
ATTACHMENT_NOTES = """
    (?:arquivo de )?(?:midia|imagem|audio|video|figurinha|documento|gif) (?:ocult|omitid|ocultad)[oa]
    (?:est[ae] |ess[ae] )?mensagem (?:foi )?(?:apagada|editada)
"""
LOG_WORDS = "alerta excecao rejeitado rejeitada retorno status servidor sistema"
BEFORE_A_TICKET = "ver veja vide conforme igual como ao do no"

SHORTHAND = """
    n=não ñ=não naum=não nn=não vc=você vcs=vocês td=tudo tds=todos q=que oq=o_que pq=porque tb=também tbm=também
    tmb=também ta=está tah=está tao=estão to=estou tou=estou tava=estava tamo=estamos eh=é hj=hoje agr=agora
    dps=depois qdo=quando qnd=quando qndo=quando qto=quanto qq=qualquer qlq=qualquer mt=muito mto=muito mta=muita
    msm=mesmo msg=mensagem ngm=ninguém cmg=comigo aki=aqui nd=nada vdd=verdade pra=para pro=para_o p/=para c/=com
    s/=sem pfv=por_favor pfvr=por_favor plmdds=pelo_amor_de_Deus obg=obrigado vlw=valeu blz=beleza
"""

# Each line is a pattern and what a writer who goes by ear may have meant by it.
SOUNDS = """
    (?<=[aeiou])(?:ss|sc|xc|[szxc])(?=[aeiou]) s ss z x c sc xc
    (?<![aeious])[szc](?=[aeiou]) s z c
    [szx](?=[bdfglmnpqtv]) s z x
    [sz]$ s z
    ch|sh|x ch x
    [gj](?=[ei]) g j
    ^(?=[aeiou]) h
    ^h -
    (?<=[aeiou])[lu](?![aeiouh]) l u
    [mn](?![aeiouh]) m n
    (?<=[aeiou])(?:rr|r)(?=[aeiou]) r rr
    (?<=[aei])$ r
    l[ih](?=[aeo]) lh li
    k|qu?(?=[aeiou]) c qu
    (?:am|ao)$ am ao
    (?:ks|cs|qs) x
"""
# These are confused by ear too, but they also tell many real words apart.
VOWELS = """
    [ei] e i
    [ou] o u
    (?<=[aeo])i(?=[rxjsz]) -
    (?<=[aeo])(?=[rxjsz]) i
    (?<=o)(?=[bcprt]) u
"""
# Each line is an ending and the endings of the word that it is a form of.
INFLECTIONS = """
    [oae]|[ae]m|ou|ei|ando|ad[oa]s?|avam?|aram|amos|arei|acao ar
    (?<=[aeo])s -
"""
