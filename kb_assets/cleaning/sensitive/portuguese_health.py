"""How Brazilian helpdesks speak of a person's health."""

from kb_assets.cleaning.sensitive.disease_codes import code_rules, dotted_code_rule
from kb_assets.cleaning.sensitive.portuguese import FIELD, IS, NAMED, OF_PERSON, PERSON
from kb_assets.cleaning.sensitive.rule import Rule, gap

_DISEASES = """
    diabetes diabete diabetic@ hipertensao hipertens@ pressao_alta cancer tumor tumores neoplasia carcinoma
    leucemia linfoma melanoma metastase hiv aids soropositiv@ sifilis gonorreia hpv herpes hepatite cirrose
    tuberculose hanseniase pneumonia bronquite asma asmatic@ enfisema dpoc sinusite rinite amigdalite otite
    faringite conjuntivite meningite gastrite gastroenterite apendicite pancreatite dermatite tendinite bursite
    artrite artrose labirintite endometriose osteoporose escoliose trombose esclerose psoriase fibromialgia
    lombalgia cervicalgia cefaleia enxaqueca hernia tunel_do_carpo ler_dort dort lupus anemia hemofilia
    hipotireoidismo hipertireoidismo obesidade celiac@ doenca_de_crohn chikungunya zika malaria catapora sarampo
    caxumba virose infarto infartou enfarte avc aneurisma arritmia cardiopatia cardiopata embolia epilepsia
    epileptic@ convulsao convulsoes alzheimer parkinson demencia glaucoma catarata miopia daltonic@ daltonismo
    depressao depressiv@ esquizofrenia esquizofrenic@ psicose bipolaridade burnout anorexia bulimia autismo
    autista asperger tdah dislexia dislexic@ discalculia alcoolismo alcoolatra dependente_quimic@ overdose
    dependencia_quimica suicidio automutilacao cadeirante paraplegic@ tetraplegic@ paralisia_cerebral amputad@
    amputacao surdez cegueira baixa_visao perda_auditiva nanismo gravida gravidez gestante engravidou
    engravidei eclampsia puerpera natimorto aborto_espontaneo perdeu_o_bebe deu_a_luz cesarea cesariana
    quimioterapia quimio radioterapia hemodialise dialise cateterismo marcapasso marca_passo laqueadura
    insuficiencia_renal insuficiencia_cardiaca calculo_renal pedra_no_rim pedra_nos_rins infeccao_urinaria
    intoxicacao_alimentar intolerancia_a_lactose intolerante_a_lactose diarreia hemorragia ulcera mioma insonia
    sindrome_do_panico sindrome_de_down crise_de_panico ataque_de_panico crise_de_ansiedade tratamento_medico
    alzaimer espondilite espondilose epicondilite tenossinovite sinovite fascite diverticulite colite cistite
    nefrite flebite laringite bronquiolite encefalite mastite gengivite periodontite
    condromalacia distrofia fibrose isquemia angina apneia vitiligo urticaria candidiase clamidia leptospirose
    toxoplasmose hemorroida varizes infertilidade menopausa microcefalia hidrocefalia traumatismo sepse
    desnutricao bariatrica curetagem fertilizacao_in_vitro ideacao_suicida espectro_autista visao_monocular
"""
_ENDINGS = "*ectomia *plastia *opatia *algia *sarcoma *cardia *plegia *ostomia *glicemia *artrose *artrite"
_MEDICINES = """
    insulina metformina glifage ozempic mounjaro losartana enalapril captopril atenolol hidroclorotiazida
    anlodipino levotiroxina puran sertralina fluoxetina paroxetina escitalopram citalopram venlafaxina
    duloxetina bupropiona amitriptilina rivotril zolpidem quetiapina risperidona olanzapina haloperidol
    carbonato_de_litio ritalina venvanse metilfenidato carbamazepina gardenal depakene pregabalina gabapentina
    morfina tramadol codeina canabidiol varfarina prednisona amoxicilina azitromicina dipirona ibuprofeno
    paracetamol tamoxifeno antidepressivo ansiolitico antibiotico anticoncepcional antirretroviral
    anticoagulante corticoide tarja_preta
    *zepam *zepan *zolam *zolan *xetina *sartana *cilina *micina *floxacino *statina *prazol *umabe
"""
_CARE = """
    cirurgia internacao uti fisioterapia psicoterapia terapia fonoaudiologia fono psiquiatra psicolog@ oncologista
    cardiologista neurologista ortopedista endocrinologista ginecologista obstetra neuropediatra infectologista
    pre_natal biopsia transplante tomografia ressonancia mamografia endoscopia colonoscopia ultrassom
    ultrassonografia hemograma eletrocardiograma protese parto gestacao pronto_socorro tratamento_de_canal
"""
_COMPLAINTS = """
    covid coronavirus dengue gripe febre infeccao inflamacao alergia ansiedade fratura lesao entorse luxacao
    influenza h9n9 sangramento refluxo estresse mal_estar pressao_baixa intoxicacao sindrome sequela tontura vomito
    nausea colica falta_de_ar tosse nodulo cisto carie queimadura aborto derrame tea toc tod ist dst comorbidade
    problema_de_saude problemas_de_saude colesterol mobilidade_reduzida cadeira_de_rodas aparelho_auditivo muleta
"""
# Payroll speaks of these as kinds of leave, with nobody in mind.
_KINDS_OF_ILLNESS = "doenca enfermidade deficiencia invalidez incapacidade"
_ORGANS = """
    ligamento menisco tendao vertebra vesicula apendice utero ovario prostata pancreas intestino figado pulmao
    rins tireoide medula retina cornea femur tibia clavicula tornozelo joelho lombar cervical
"""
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
    |pacientes?|pcte|pericia|doenca|medic[oa]|inss|prontuario|internad[oa]|internacao|cids?"""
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

RULES = (
    *code_rules("cid c_i_d icd", rf"{_MEDICAL}|{NAMED}", _TECHNICAL),
    dotted_code_rule(_TECHNICAL),
    Rule("health", _DISEASES, not_before=FIELD, misspelt=True),
    Rule("health", _DISEASES, after=OF_PERSON, near=NAMED),
    Rule("health", _ENDINGS, not_before=rf"{FIELD}|nost|home"),
    Rule(
        "health",
        f"{_MEDICINES} remedio medicamento medicacao",
        before=_TAKES,
        after=rf"{gap(3)} (?:para|pra|d[oa]) {gap(1)} {NAMED}",
        misspelt=True,
    ),
    Rule("health", _MEDICINES, near=rf"{NAMED}|paciente|pcte"),
    Rule("health", _CARE, before=rf"{_UNDERGOES}|{_AWAY}|{NAMED}{gap(5)}", after=OF_PERSON, not_before=FIELD),
    Rule(
        "health",
        _COMPLAINTS,
        before=rf"{_SUFFERS}|{_AWAY}|{_DOES}(?:com|c/|de|por){gap(1)}|{NAMED}\W{{1,4}}|(?:minha|meu)[ ]",
        after=rf"(?:[ -]?19|[ ]\w+)? {OF_PERSON}",
        not_before=FIELD,
        not_after=_OF_A_MACHINE,
    ),
    Rule(
        "health",
        _KINDS_OF_ILLNESS,
        before=rf"{_SUFFERS}|{_IS_AWAY}|{_DOES}(?:com|c/|por){gap(1)}|(?:minha|sua)[ ]",
        after=rf"(?:[ ]\w+)? {OF_PERSON}",
        not_before=FIELD,
        not_after=_OF_A_MACHINE,
    ),
    Rule("health", "transtorno disturbio", after=rf"[ ](?:{_CLINICAL}|{_DISORDERS})"),
    Rule("health", _ORGANS, near=PERSON, not_before=rf"{FIELD}|(?:kg|peca|caixa)[ ]de[ ]"),
    Rule(
        "health",
        "hospital upa",
        before=r"(?:(?:esta|estou|estava|ta|to|ficou|fiquei)[ ]n|levad[oa][ ](?:a|pr|para[ ]))[oa][ ]",
    ),
    Rule("health", "toma tomo tomando tomou usa uso usando", after=rf"{gap(3)}\d+[ ]?(?:mg|mcg|ui|gotas)"),
    Rule(
        "health",
        "pa pressao saturacao glicemia imc",
        after=rf"{gap(2)}\d{{2,3}}(?:[ ]?(?:x|por|/)[ ]?\d{{1,3}}|%)",
        not_before=FIELD,
    ),
    Rule("health", "sofre sofro padece portador portadora", after=r"[ ]de[ ]\w+(?:ite|ose|ia|oma|ismo)"),
    Rule(
        "health",
        "diagnostico hd queixa anamnese sintoma evolucao",
        near=r"paciente[ ]\[PESSOA\]|pcte",
        not_before=FIELD,
    ),
    Rule(
        "health",
        """doente internad@ hospitalizad@ acamad@ alergic@ surd@ ceg@ deficiente pcd bipolar obes@ deprimid@
        gripad@ acidentad@ lesionad@ inapt@ vacinad@ medicad@ entubad@ intubad@ lactante amamentando
        neurodivergente transplantad@ em_coma de_cama""",
        before=rf"{PERSON}(?:[ ]|,[ ]|[ ]\() | (?:{PERSON}{gap(5)}{IS}|sou|estou|fiquei|fui|como){gap(1)}",
        not_before=r"(?:empresa|cnpj|inscricao|sistema|conferencia)[ ](?:\w+[ ]){0,2}",
        not_after=r"(?:(?<=inapto)|(?<=inapta))[ ](?:a|na[ ]receita|na[ ]sefaz)",
    ),
    Rule("health", "doente internad@ hospitalizad@ alergic@ pcd", before=rf"{IS}{gap(1)}", not_before=FIELD),
    Rule("health", "deficiente", after=r"[ ](?:visual|auditiv[oa]|fisic[oa]|intelectual)", not_before=FIELD),
    Rule(
        "health",
        "diagnosticad@ operad@",
        before=rf"(?:{PERSON}{gap(3)}(?:foi|sera|ser|sido)|fui)[ ]",
        after=r"[ ](?:com|c/)(?![ ](?:um[ ]|o[ ])?(?:erro|falha|problema|defeito|sucesso|base|a[ ]))",
        not_before=rf"(?:sistema|caixa|servidor|problema|erro|equipamento|disco){gap(3)}",
    ),
    Rule(
        "health",
        "diagnostico tratamento acompanhamento laudo quadro",
        before=rf"{_DOES}(?:em|faz|fazendo|iniciou|tem|recebeu)[ ](?:o[ ])?|(?:estou[ ]em|faco|meu)[ ]",
        after=rf"[ ]d[oa][ ](?:paciente|(?:\w+[ ])?\[PESSOA\]) | [ ](?:{_CLINICAL}) {OF_PERSON}",
        not_after=rf"{_OF_A_MACHINE}|[ ](?:tecnico|fiscal|tributario|de[ ](?:avisos|horarios))",
    ),
    Rule(
        "health",
        "tratamento acompanhamento laudo problema afastamento licenca alta",
        after=rf"[ ](?:{_CLINICAL}) (?<!cronico)(?<!medica) | (?<=alta)[ ]medica",
        not_before=FIELD,
    ),
    Rule(
        "health",
        """atestado licenca_medica licenca_saude licenca_maternidade auxilio_doenca auxilio_acidente
        acidente_de_trabalho acidente_de_trajeto acidente_do_trabalho pericia_medica salario_maternidade""",
        before=rf"""(?:{NAMED}|ela|ele){gap(6)} | (?:meu|minha)[ ]
            | (?:(?:esta|estou|ta|ficou|entrou|saiu|voltou)[ ](?:de|em|d[oa])|afastad[oa][ ]p\w+|sofreu|sofri
                |trouxe|entregou|apresentou|pegou){gap(1)}""",
        after=rf"(?:[ ]medico)?[ ]d[oa][ ](?:\w+[ ])?{NAMED} | (?:[ ]medico)?[ ]del[ae]",
        not_before=FIELD,
        not_after=r"[ ]de[ ](?:capacidade|matricula|frequencia|antecedentes|residencia)",
    ),
    Rule(
        "health",
        "dor dores fraturou fraturei quebrou quebrei torceu torci machucou machuquei operou operar lesionou "
        "perdeu perdi cortou cortei queimou rompeu deslocou amputou",
        after=rf"{gap(2)}{_BODY}",
    ),
    Rule("health", "dor_de_cabeca", before=rf"(?:com|sentiu|sentindo)[ ](?:forte[ ])?|{_AWAY}"),
    Rule(
        "health", "passou_mal passando_mal desmaiou desmaiei adoeceu se_acidentou testou_positivo positivou"
    ),
    Rule(
        "health",
        "exame teste_de_gravidez toxicologico sorologia hcg glicemia glicose psa tsh hemoglobina plaquetas aso",
        after=rf"""{gap(7)} (?:(?:deu|veio|saiu|resultado|foi|como):?[ ](?:positivo|negativo|alterad[oa])
                |reagente|inapt[oa]|acusou|detectou|constatou) | {gap(1)} (?:positivo|negativo|alterad[oa]|alt[oa])
            | {gap(4)} \d+(?:[.,]\d+)?[ ]?(?:mg|ng|g/dl|mui)""",
    ),
    Rule("health", "tipo_sanguineo", after=rf"{gap(4)}(?:a|b|ab|o)[ ]?(?:[+-]|positivo|negativo)"),
)
