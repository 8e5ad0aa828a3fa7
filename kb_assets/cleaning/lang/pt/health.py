"""How Brazilian helpdesks speak of a person's health."""

from functools import partial

from kb_assets.cleaning.lang.disease_codes import code_rules, dotted_code_rule
from kb_assets.cleaning.lang.pt import health_words as words
from kb_assets.cleaning.lang.pt.sensitive import FIELD, FILLED_IN, IMPERSONAL, IS, NAMED, OF_PERSON, PERSON
from kb_assets.cleaning.lang.sensitive_rule import Rule, gap

_WAS_ORDINARY = "|".join(f"(?:(?<={word})|(?<={word}s))" for word in words.ORDINARY.split())
_BODY = """(?:(?<=na[ ])coluna|costas|lombar|joelho|ombro|braco|perna|pe|mao|punho|pulso|tornozelo|dedo|peito|coracao
    |rim|rins|figado|pulmao|estomago|barriga|garganta|dente|ouvido|olho|quadril|femur|costela|tireoide|bacia
    |visao|audicao|mama|nariz|pescoco|cotovelo)s?"""
_CLINICAL = """
    (?:medic|auditiv|psiquiatric|psicologic|oncologic|neurologic|cardiac|ortopedic|odontologic|clinic|cronic)[oa]s?
    | (?:de[ ])?saude | renal | mental | hormonal | hospitalar | ocupacional | respiratori[oa]"""
_DISORDERS = (
    r"bipolar|alimentar|opositor|obsessivo|borderline|d[eo][ ](?:humor|panico|sono|personalidade|deficit)"
)
_MEDICAL = """atestados?|afastad[oa]s?|afastamentos?|laudos?|diagnosticad[oa]|hipotese[ ]diagnostica|hd:
    |pacientes?|pcte|pericia|doenca|medic[oa]|inss|prontuario|internad[oa]|internacao|cids?
    |segurad[oa]|beneficio|licenca[ ](?:medica|saude)"""
_TECHNICAL = """versao|versoes|release|build|tecla|teclar|tecle|apert\\w+|pression\\w+|clic\\w+|atalho|ctrl|alt|shift
    |celula|coluna|linha|erro|rejeicao|modelo|sala|leito|registro|bloco|campo|tag|item|regra|firmware|layout
    |leiaute|galaxy|moto|samsung|impressora|evento|tela|rotina|lote|serie|turma"""
_OF_A_MACHINE = rf"""{gap(0)} (?:d[aeo]s?|n[ao]s?|por) {gap(1)}
    (?:rede|sistema|servidor|banco|dados|erros?|excecao|excecoes|conexao|computador|pc|maquina|disco|software
    |programa|aplicativo|app|navegador|arquivos?|virus|malware|impressora|processo|problema|falha|imagem|imagens
    |internet|desempenho|seguranca|estoque|caixa|transacao|operacao|instalacao|direitos?|chamado|mercadorias?)"""
_SUFFERS = rf"""(?:tem|tenho|teve|tive|tinha|(?:esta|estou|estava|ta|to|tava|ficou|segue|continua)[ ](?:com|c/)
    |sofr\w+|portador\w*|possui|possuo|pegou|peguei|contraiu|apresent\w+|relat\w+|sentiu|sentindo|queixa
    |suspeita|diagnostico|positivo|crises?|quadro|devido|por[ ](?:causa|conta|motivo)|trata\w*) {gap(2)}"""
_IS_AWAY = rf"(?:afastad[oa]|afastou|faltou|faltei|internad[oa]|aposentad[oa]|faleceu|morreu) {gap(6)}"
_AWAY = rf"{_IS_AWAY}|(?:afastamento|atestado|licenca|laudo) {gap(6)}"
_UNDERGOES = rf"""(?:fez|fiz|faz|faco|fara|fazendo|(?:vai|vou|precisa|preciso|foi)[ ]fazer|passou|passei|passar
    |realizou|submetid[oa]|iniciou|comecou|recuper\w+|(?:esta|estou|ta|segue)[ ](?:em|na|no)|minha|meu) {gap(2)}"""
_TAKES = rf"""(?:toma\w*|tomo|tomou|tomei|usa|uso|usando|receitou|receitad[oa]|prescreveu|prescrit[oa]
    |alergi\w+|minha|meu) {gap(2)}"""
_DOES = rf"{PERSON} {gap(3)}"
_HAS = r"""(?:(?:tem|tenho|teve|tive|pegou|contraiu)|(?:esta|estou|estava|ta|diagnosticad[oa]|paciente)[ ]com
    |(?:sofre|sofro|portadora?|quadro|crise|suspeita|diagnostico)[ ]de|(?:afastad[oa]|internad[oa])[ ]por)[ ]
    (?:uma?[ ])?"""
# A disease in the name of a product, an institution, a campaign or a rule of law is nobody's.
_TOPIC = rf"""{FIELD} | (?:hospital|instituto|associacao|liga|centro|dia[ ]mundial|semana|testes?|kit|estabilidade
        |prevencao|combate|conscientizacao|vacinas?|vacinacao|protocolo|curso|palestra|cartilha|questionario
        |clinica|guia|cadastro|resultados|pedidos|casos)
        [ ](?:(?:d[aeo]s?|a|ao|contra|sobre|para)[ ](?:[oa][ ])?)?
    | (?:produtos?|alimentos?|linha|meias?|roupas?|moda|racao|assentos?|atendimento|desconto|isencao){gap(2)}
        (?:para|pra)[ ](?:\w+[ ])?
    | (?:artigo|texto|corrida){gap(3)}(?:sobre|contra)[ ](?:[oa][ ])? | quase[ ]\w+[ ]um[ ]"""
_A_PUBLIC = r"(?<=ntes|nsos|stas|icos|idas)"  # It is plural.
_A_SERVICE = r"(?:agendamento|clinica|sala|servico|aparelho|equipamento|preco|valor|cadastro)s?[ ]d[aeo][ ]"

_rule = partial(Rule, "health", not_before=FIELD)
RULES = (
    *code_rules("cid c_i_d icd", _MEDICAL, _TECHNICAL),
    dotted_code_rule(_TECHNICAL),
    _rule(words.DISEASES, not_before=_TOPIC, not_after=_A_PUBLIC, misspelt=True),
    _rule(
        words.DISEASES, before=f"{_DOES}|(?:s|est)ao[ ]", after=OF_PERSON, near=NAMED, not_before=IMPERSONAL
    ),
    _rule(words.DOUBTFUL_ENDINGS, before=rf"{_HAS}\w{{2,20}}", not_after=_WAS_ORDINARY),
    # The cleaner takes the eponym for a person.
    _rule("sindrome_de doenca_de mal_de", after=r"[ ]\[PESSOA\]", not_before=rf"{FIELD}|(?:fal|trat)\w+[ ]"),
    _rule(
        "has dm dm9 icc irc drc iam itu tag tept",
        before=rf"(?:paciente|pcte|anos|portadora?[ ]de|hd){gap(1)}",
    ),
    _rule("ela", before=r"(?:portadora?|diagnostico)[ ]de[ ]"),
    _rule(
        "hipotese_diagnostica queixa_principal alergia comorbidade doenca deficiencia medicacao_em_uso",
        after=FILLED_IN,
    ),
    _rule(words.ENDINGS, not_before=rf"{FIELD}|nost|home"),
    _rule(
        f"{words.MEDICINES} remedio medicamento medicacao",
        before=_TAKES,
        after=rf"{gap(3)} (?:para|pra|d[oa]) {gap(1)} {NAMED}",
        misspelt=True,
    ),
    _rule(words.MEDICINES, near=rf"{NAMED}|paciente|pcte"),
    _rule(
        words.CARE,
        before=rf"{_UNDERGOES}|{_AWAY}|{NAMED}{gap(5)}|{_DOES}(?:n[oa]|numa?|recusa|precisa[ ]de)[ ]",
        after=rf"{OF_PERSON}|{gap(4)}(?:d[oa]|para[ ][oa])[ ](?:paciente|(?:sra?\.?[ ]|dona[ ])?{NAMED})",
        not_before=rf"{FIELD}|{_A_SERVICE}",
    ),
    _rule(
        words.SPECIALISTS,
        before=rf"""{_AWAY} | (?:meu|minha)[ ]
            | (?:foi|fui|vai|vou|ir|encaminhad[oa])[ ](?:ao|a|n[oa]|pr[oa]|para[ ][oa])[ ]
            | {_DOES}(?:consulta|passa|passou|trata\w*|acompanha\w*|retorno|sessao){gap(3)}""",
        after=r"[ ](?:del[ae]|deu|afastou|receitou|prescreveu|atestou|diagnosticou|recomendou)",
    ),
    _rule(
        "engessad@ enfaixad@ quebrad@ fraturad@ machucad@ inchad@ imobilizad@",
        before=rf"{_BODY}[ ](?:\w+[ ])?",
    ),
    _rule(
        "lesao fratura cirurgia ferimento protese nodulo inflamacao",
        after=rf"[ ](?:n[oa]s?|d[eoa]s?)[ ]{_BODY}",
        not_before=_TOPIC,
    ),
    # A report has a "coluna" and a "visão" too, and they go on to a name.
    _rule(
        "problema",
        after=rf"[ ](?:n[oa]s?|de)[ ](?:{_BODY}|coluna)",
        not_after=r"[ ]\w+[ ](?:colunas?|visao|pe|mao)[ ](?!e[ ]|ha[ ]|desde)\S+",
    ),
    _rule("nao_enxerga nao_escuta nao_ouve", after=r"[ ](?:d[eo][ ]|com[ ]o[ ])(?:um[ ])?(?:olho|ouvido)"),
    _rule("nao_pode_comer nao_pode_ingerir nao_pode_consumir intolerante", near=PERSON),
    _rule(
        "droga alcool cocaina crack maconha bebida",
        before=r"(?:uso|abuso|dependencia|dependente|vicio|viciad[oa]|positivo)[ ](?:de|em|para)[ ]",
        not_after="[ ](?:em[ ])?gel",
        not_before=rf"{FIELD}\w+[ ]\w+[ ]",
    ),
    _rule("*capacidade_laboral *capacidade_laborativa", near=rf"{PERSON}|pericia"),
    _rule(
        words.COMPLAINTS,
        before=rf"{_SUFFERS}|{_AWAY}|{_DOES}(?:com|c/|de|por){gap(1)}|{NAMED}\W{{1,4}}|(?:minha|meu)[ ]",
        after=rf"(?:[ -]?19|[ ]\w+)? {OF_PERSON}",
        not_before=rf"{_TOPIC}|(?:desse|deste|esse|este)[ ]",
        not_after=_OF_A_MACHINE,
    ),
    _rule(
        words.KINDS_OF_ILLNESS,
        before=rf"{_SUFFERS}|{_IS_AWAY}|{_DOES}(?:com|c/|por){gap(2)}|(?:minha|sua)[ ]",
        after=rf"(?:[ ]\w+)? {OF_PERSON}",
        not_after=_OF_A_MACHINE,
    ),
    _rule("transtorno disturbio", after=rf"[ ](?:{_CLINICAL}|{_DISORDERS})"),
    _rule(words.ORGANS, near=PERSON, not_before=rf"{FIELD}|(?:kg|peca|caixa)[ ]de[ ]"),
    _rule(
        "hospital upa",
        before=r"(?:(?:esta|estou|estava|ta|to|ficou|fiquei)[ ]n|levad[oa][ ](?:a|pr|para[ ]))[oa][ ]",
    ),
    _rule("toma tomo tomando tomou usa uso usando", after=rf"{gap(3)}\d+[ ]?(?:mg|mcg|ui|gotas)"),
    _rule("pa pressao saturacao glicemia imc", after=rf"{gap(2)}\d{{2,3}}(?:[ ]?(?:x|por|/)[ ]?\d{{1,3}}|%)"),
    _rule("sofre sofro padece portador portadora", after=r"[ ]de[ ]\w+(?:ite|ose|ia|oma|ismo)"),
    _rule("diagnostico hd queixa anamnese sintoma evolucao", near=r"paciente[ ]\[PESSOA\]|pcte"),
    _rule(
        """doente internad@ hospitalizad@ acamad@ alergic@ surd@ ceg@ deficiente pcd bipolar obes@ deprimid@
        gripad@ acidentad@ lesionad@ inapt@ vacinad@ medicad@ entubad@ intubad@ lactante amamentando
        neurodivergente transplantad@ em_coma de_cama""",
        before=rf"{PERSON}(?:[ ]|,[ ]|[ ]\() | (?:{PERSON}{gap(5)}{IS}|sou|estou|fiquei|fui|como){gap(1)}",
        not_before=rf"{IMPERSONAL}|(?:empresa|cnpj|inscricao|conferencia)[ ](?:\w+[ ]){{0,2}}",
        not_after=r"(?:(?<=inapto)|(?<=inapta))[ ](?:a|na[ ]receita|na[ ]sefaz)",
    ),
    _rule("doente internad@ hospitalizad@ alergic@ pcd", before=rf"{IS}{gap(1)}"),
    _rule("deficiente", after=r"[ ](?:visual|auditiv[oa]|fisic[oa]|intelectual)"),
    _rule(
        "diagnosticad@ operad@",
        before=rf"(?:{PERSON}{gap(3)}(?:foi|sera|ser|sido)|fui)[ ]",
        after=r"[ ](?:com|c/)(?![ ](?:um[ ]|o[ ])?(?:erro|falha|problema|defeito|sucesso|base|a[ ]))",
        not_before=rf"(?:sistema|caixa|servidor|problema|erro|equipamento|disco){gap(3)}",
    ),
    _rule(
        "diagnostico tratamento acompanhamento laudo quadro",
        before=rf"{_DOES}(?:em|faz|fazendo|iniciou|tem|recebeu)[ ](?:o[ ])?|(?:estou[ ]em|faco|meu)[ ]",
        after=rf"[ ]d[oa][ ](?:paciente|(?:\w+[ ])?\[PESSOA\]) | [ ](?:{_CLINICAL}) {OF_PERSON}",
        not_after=rf"{_OF_A_MACHINE}|[ ](?:tecnico|fiscal|tributario|de[ ](?:avisos|horarios))",
    ),
    _rule(
        "tratamento acompanhamento laudo problema afastamento licenca alta",
        after=rf"[ ](?:{_CLINICAL}) (?<!cronico|.medica) | (?<=alta)[ ]medica",
    ),
    _rule(
        """atestado licenca_medica licenca_saude licenca_maternidade auxilio_doenca auxilio_acidente
        acidente_de_trabalho acidente_de_trajeto acidente_do_trabalho pericia_medica salario_maternidade""",
        before=rf"""(?:{NAMED}|ela|ele){gap(6)} | (?:meu|minha)[ ]
            | (?:(?:esta|estou|ta|ficou|entrou|saiu|voltou)[ ](?:de|em|d[oa])|afastad[oa][ ]p\w+|sofreu|sofri
                |trouxe|entregou|apresentou|pegou){gap(1)}""",
        after=rf"(?:[ ]medico)?[ ]d[oa][ ](?:\w+[ ])?{NAMED} | (?:[ ]medico)?[ ]del[ae]",
        not_after=r"[ ]de[ ](?:capacidade|matricula|frequencia|antecedentes|residencia)",
    ),
    _rule(
        "dor dores fraturou fraturei quebrou quebrei torceu torci machucou machuquei operou operar lesionou "
        "prensou esmagou perdeu perdi cortou cortei queimou rompeu deslocou amputou",
        after=rf"{gap(2)}{_BODY}",
        not_after=r"(?:(?<=perdeu)|(?<=perdi))[ ]a[ ]mao",
    ),
    _rule("faz_uso_continuo faco_uso_continuo"),
    _rule("passou_mal passando_mal desmaiou desmaiei adoeceu se_acidentou testou_positivo positivou"),
    _rule(
        "exame teste_de_gravidez toxicologico sorologia hcg glicemia glicose psa tsh hemoglobina plaquetas aso",
        after=rf"""{gap(7)} (?:(?:deu|veio|saiu|resultado|foi|como):?[ ](?:positivo|negativo|alterad[oa])
                |reagente|inapt[oa]|acusou|detectou|constatou) | {gap(1)} (?:positivo|negativo|alterad[oa]|alt[oa])
            | {gap(4)} \d+(?:[.,]\d+)?[ ]?(?:mg|ng|g/dl|mui)""",
    ),
    _rule(
        "acidente atropelamento queda",
        before=r"(?:sofreu|sofri)[ ](?:uma?[ ])?",
        not_after=r"[ ]d[ea][ ](?:energia|luz|conexao|rede|desempenho|vendas)",
    ),
    _rule("refere relata nega", after=rf"{gap(1)}(?:dor|dores|dispneia|prurido|tabagismo|etilismo)"),
    # Near a word for a vehicle, the cleaner takes "CID 6A70" for a number plate.
    _rule("atestado afastad@ afastamento laudo", after=rf"{gap(4)}\[PLACA\]"),
    _rule("tipo_sanguineo", after=rf"{gap(4)}(?:a|b|ab|o)[ ]?(?:[+-]|positivo|negativo)"),
)
