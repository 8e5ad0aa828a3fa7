"""How Brazilian helpdesks refer to a person, and speak of each sensitive category other than health."""

from kb_assets.cleaning.lang.sensitive_rule import SOMEBODY, Rule, gap

# "[CLIENTE]," opens most answers, so only a third person's marker is a sign at a distance.
NAMED = r"\[(?:PESSOA|CPF|CNS|PIS)\]"
PERSON = rf"""(?:{SOMEBODY}|el[ae]|eu|funcionari[oa]|func|colaborador|colaboradora|colab|empregad[oa]|servidora
    |trabalhadora?|estagiari[oa]|aprendiz|candidat[oa]|paciente|pcte|pct|pac|alun[oa]|estudante|crianca|menin[oa]
    |professora?|cliente|usuari[oa]|beneficiari[oa]|segurad[oa]|dependente|titular|autora?|reclamante|reu
    |filh[oa]|mae|pai|pais|espos[oa]|marido|mulher|homem|irmao?|avo|familia|senhora?|sra?|dona|pessoa|colega
    |porteir[oa]|contadora?|auxiliar|assistente|supervisora?|encarregad[oa]|zeladora?|idos[oa]
    |bebe|assessora?|moca|rapaz|motorista|gerente|soci[oa]|vendedora?|operadora?|diretora?|responsavel|testemunha|hospede)"""
IS = r"(?:e|eh|era|esta|ta|estava|foi|ficou|ser|sao|sendo|virou|tornou|segue|continua)"
OF_PERSON = rf"(?:[ ]d[oae][ ](?:(?:meu|minha|noss[oa]|uma?)[ ])?(?:ex[ -])?{PERSON}|[ ]del[ae])"
# These open a supposition, or are a group, an animal or a machine.
IMPERSONAL = rf"""(?:se|caso|quando)[ ](?:[oa]|uma?)[ ]\w+[ ](?:e|esta|tem|for|e?s?tiver)[ ](?:\w+[ ])?
    | (?:pessoa|paciente|aluno|crianca|cliente|funcionario|empregado|colaboradore|cae|gato)s[ ]com[ ]
    | (?<!no[ ])(?:cao|gat[oa]|cachorr[oa]|pet|vaca|sistema|computador|notebook)
        {OF_PERSON}?[ ](?:{IS}|tem|fez|toma)[ ](?:(?:com|em|uma?)[ ])?"""
# What follows these is a part of the product or a topic, and belongs to nobody.
FIELD = rf"""(?:{IMPERSONAL}|(?:campos?|opcao|opcoes|coluna|aba|botao|tela|menu|modulo|relatorios?|filtro|flag
    |checkbox|rubricas?|verbas?|tabela|categoria|campanha|cotas?|vagas?|fila|modelo|formulario|tipo|grafico|indicador
    |programa|produtos?|setor|agenda|lista|painel|ala|app|disciplina)[ :]{{1,2}}(?:(?:de|da|do|para)[ ])?['"“]?)"""

# This matches a value filled in after a form's label. "Raça: Branca" comes out of the cleaner as "Raça: [PESSOA]".
FILLED_IN = (
    r"[ ]?[:=][ ]?(?!nao|campo|obrigatori|opcional|vazio|em[ ]branco|null|selecione|\w+[ ]?:)[a-z\[]{3}\w*"
)
THEIRS = rf"{NAMED}|del[ae]|minha"

_DECLARES = r"(?:declar\w+|autodeclar\w+|identifica|identifico|considera|considero|assumiu)"
_IS_ONE = rf"""(?:{PERSON}{gap(4)}{IS}|sou|somos|por[ ]ser|{_DECLARES}|chamad[oa][ ]de)
    [ ](?:(?:um|uma|como|muito)[ ])? | {PERSON}(?:[ ]|,[ ](?:que[ ]e[ ])?|[ ]\()"""
_RECORDED_AS = rf"{PERSON}{gap(6)}como[ ]"
_RACE_IS = rf"(?:raca|etnia|racial|pele){gap(6)} | cor{OF_PERSON}{gap(4)} | {PERSON}[ ]de[ ]cor[ ]"
_BELONGS = rf"""(?:frequent\w+|membro|convert\w+|pratica\w*|segue|batizad[oa]|adept[oa]|pastora?|fiel){gap(2)}
    | (?:(?:{PERSON}{gap(2)}|(?:porque|pois|que)[ ])(?:e|eh|era)|sou)[ ]d[oa][ ]"""
_PARTY = r"""(?:pt|pl|psol|psdb|mdb|pmdb|pdt|psb|psd|pp|pcdob|pcb|pstu|pv|ptb|psl|republicanos|uniao[ ]brasil
    |partido|lula|bolsonaro)"""
_UNION = r"(?:sindicato|sindical|sind\w*|cut)"

_COLOUR = r"(?:branc|pret|pard|amarel|negr|indigen)[oa]"
# Several colours in a row are a field's options.
_MORE_COLOURS = rf"(?:,|[ ]e|[ ]ou|[ ]?/)[ ]?{_COLOUR}"
_OTHER_COLOURS = rf"{_COLOUR}(?:,|[ ]e|[ ]ou|[ ]?/)[ ]?(?:\w+[ ])?"
_ONE_DOES = rf"(?:{PERSON}|que){gap(2)}"

RULES = (
    Rule(
        "race",
        "negr@ pard@ indigena indi@ quilombola afrodescendente cigan@ moren@ mulat@ asiatic@",
        before=rf"{_IS_ONE} | {_RECORDED_AS} | {_RACE_IS}",
        not_before=_OTHER_COLOURS,
        not_after=_MORE_COLOURS,
    ),
    Rule(
        "race",
        "pret@ branc@ amarel@",
        before=rf"""(?:{PERSON}(?:[ ](?:nao[ ])?(?:e|eh|era))?|sou|por[ ]ser|{_DECLARES}(?:[ ]como)?)[ ]
            | {_RECORDED_AS} | {_RACE_IS}""",
        not_before=rf"""(?:em|tela|fundo|botao|icone|fonte|tema|linha|pagina|papel|lista|imagem){gap(0)}
            | (?:tela|fundo|botao|icone|fonte|tema|pagina|imagem|foto){gap(6)} | {_OTHER_COLOURS}""",
        not_after=_MORE_COLOURS,
    ),
    Rule("race", "pard@ indigena quilombola afrodescendente", near=NAMED, before=r"cor[ :=]{1,3}"),
    Rule("race", "racismo injuria_racial discriminacao_racial cota_racial cotas_raciais", near=PERSON),
    Rule("race", "etnia", before=rf"{PERSON}{gap(3)}d[ae][ ]", after=OF_PERSON),
    Rule("race", "etnia raca_cor cor_raca", after=FILLED_IN, not_before=FIELD),
    Rule("race", "raca", after=r"[ ]?[:=][ ]?\[PESSOA\]"),
    Rule("race", "heteroidentificacao ppi autodeclaracao_racial", before=rf"{PERSON}{gap(7)}"),
    Rule(
        "race",
        "origem ascendencia descendencia descendente_de",
        after=r"[ ](?:japones|chines|corean|african|asiatic|arabe|indigena|cigan|judai|oriental|escrav)\w*",
        not_before=rf"(?:produto|mercadoria|peca|item|equipamento|software)s?{gap(3)}",
    ),
    Rule(
        "religion",
        """catolic@ evangelic@ crente protestante espirita umbandista candomblecista adventista judeu judia
        muculman@ budista ateu ateia agnostic@ mormon cristao crista batista luteran@ presbiterian@ pentecostal
        sabatista judaica islamica hindu""",
        before=rf"{_IS_ONE} | {_RECORDED_AS} | (?:religiao|crenca|credo){gap(5)}",
        not_after=r"[ ](?:que|de[ ]que)",
        not_before=rf"{SOMEBODY}[ ]",
        misspelt=True,
    ),
    Rule(
        "religion",
        "testemunha_de_jeova testemunhas_de_jeova mae_de_santo pai_de_santo dizimista",
        not_before=FIELD,
    ),
    # The cleaner takes "Jeová" for a given name.
    Rule("religion", "testemunha_de", after=r"(?<=(?<!\w)e[ ]testemunha[ ]de)[ ]\[PESSOA\]"),
    Rule(
        "religion",
        "religiao crenca credo",
        before=r"(?:por[ ](?:causa|conta|motivo|questao)[ ]d[ae]|devido[ ]a|pela)[ ](?:sua[ ])?",
        after=rf"{OF_PERSON}|{FILLED_IN}",
        not_before=rf"{FIELD}|(?:filtr|orden|agrup|busc)\w+{gap(3)}",
    ),
    Rule(
        "religion",
        "dizimo batismo crisma catequese primeira_comunhao primeira_eucaristia bar_mitzva",
        before=rf"(?:meu|minha)[ ] | {_ONE_DOES}(?:faz|fez|paga|pagou|devolve)[ ](?:[oa][ ])?",
        after=OF_PERSON,
    ),
    Rule(
        "religion",
        """igreja candomble umbanda terreiro centro_espirita mesquita sinagoga assembleia_de_deus isla islamismo
        judaismo espiritismo budismo catolicismo culto missa congregacao""",
        before=rf"{_BELONGS}|minha[ ]",
        after=r"[ ]del[ae]",
    ),
    Rule(
        "religion",
        """motivo_religioso motivos_religiosos crenca_religiosa conviccao_religiosa intolerancia_religiosa ramada
        questao_religiosa questoes_religiosas razoes_religiosas preceito_religioso quipa
        guarda_o_sabado guardo_o_sabado sua_religiao minha_religiao religiao_dela religiao_dele hijab""",
    ),
    Rule(
        "politics",
        """petista bolsonarista lulista comunista socialista anarquista esquerdista direitista psolista militante
        de_esquerda de_direita cabo_eleitoral""",
        before=rf"{_IS_ONE} | {_RECORDED_AS}",
    ),
    Rule(
        "politics",
        """filiad@ filiou filiei filiacao desfiliou desfiliacao militante milita votou votei vota voto votar votado
        apoia apoiou apoiar apoiador apoiadora eleitor eleitora candidat@ campanha vereador vereadora""",
        after=rf"{gap(4)}(?:a|ao|n[oa]|em|d[oa]|pel[oa]|o|pro)[ ]{_PARTY} | [ ]{_PARTY}",
    ),
    Rule(
        "politics",
        """filiacao_partidaria contribuicao_partidaria opiniao_politica posicao_politica posicionamento_politico
        perseguicao_politica conviccao_politica preferencia_politica militancia""",
        near=rf"{PERSON}|del[ae]|minha|sua",
        not_before=FIELD,
    ),
    Rule(
        "union",
        "sindicalizad@ sindicalista dirigente_sindical delegad@_sindical representante_sindical grevista",
        before=rf"{_IS_ONE} | {_RECORDED_AS} | eleit[oa][ ]",
        near=NAMED,
        not_before=FIELD,
        misspelt=True,
    ),
    Rule(
        "union",
        """filiad@ filiou filiei desfiliou desfiliei desfiliar desfiliacao associad@ associou soci@ membro diretor
        diretora diretoria presidente dirigente saiu sair filiar associar entrou eleit@""",
        after=rf"(?<!os)(?<!as)(?:-se)?[ ](?:ao|a|do|no|para[ ]o|pro)[ ]{_UNION}",
        not_before=rf"(?:empresa|rubrica|verba|evento|cargo|filial|tabela){gap(3)}",
    ),
    Rule("union", "sindicalizou estabilidade_sindical mandato_sindical aderiu_a_greve participou_da_greve"),
    Rule(
        "union",
        """mensalidade_sindical mensalidade_do_sindicato mensalidade_associativa filiacao_sindical
        carta_de_oposicao atividade_sindical licenca_sindical liberacao_sindical mandato_classista""",
        near=rf"{THEIRS}|entregou",
    ),
    Rule(
        "union",
        "associacao filiacao desfiliacao adesao sindicalizacao",
        after=rf"{OF_PERSON}{gap(1)}(?:ao|do|no)[ ]{_UNION}",
    ),
    Rule(
        "union",
        "greve paralisacao piquete",
        before=r"(?:fez|fiz|aderiu|aderi|participou|participei|liderou)[ ](?:d?[aeo][ ])?",
    ),
    Rule(
        "sex_life",
        """gay lesbica homossexual bissexual heterossexual hetero transexual transgenero travesti assexual
        pansexual nao_binari@ homoafetiv@ mulher_trans homem_trans transicao_de_genero redesignacao_sexual
        garot@_de_programa estupro estuprad@ vida_sexual relacao_sexual relacoes_sexuais sexualmente_ativ@
        parceir@_sexual parceir@s_sexuais sexo_desprotegido disfuncao_eretil
        sexo_sem_preservativo sexo_sem_camisinha relacao_desprotegida adulterio infidelidade_conjugal
        profissional_do_sexo extraconjugal abuso_sexual violencia_sexual""",
        not_before=FIELD,
        misspelt=True,
    ),
    Rule(
        "sex_life",
        "outra_mulher outro_homem",
        before=rf"(?:casou|casad[oa]|namora|vive|mora|uniao[ ]estavel|relacionamento|caso){gap(1)}com[ ]",
    ),
    Rule(
        "sex_life",
        "traia traiu traindo traid@ traicao",
        near="marido|espos[oa]|mulher|namorad[oa]|conjuge|divorcio",
    ),
    Rule("sex_life", "libido ejaculacao impotencia_sexual atividade_sexual", near=PERSON, not_before=FIELD),
    Rule("sex_life", "trans lgbt lgbtqia queer", before=_IS_ONE),
    Rule(
        "sex_life",
        "orientacao_sexual identidade_de_genero assedio_sexual homofobia transfobia amante mesmo_sexo",
        near=rf"{PERSON}|del[ae]|minha|sua|sofreu|sofri",
        not_before=FIELD,
    ),
    Rule(
        "genetic", "brca trissomia mutacao_no_gene mutacao_do_gene predisposicao_genetica mthfr", after=r"\d?"
    ),
    Rule(
        "genetic",
        """exame_de_dna teste_de_dna teste_de_paternidade exame_de_paternidade cariotipo exoma genotipo genotipagem
        genetic@ cromossomo cromossomica dna gene genoma teste_do_pezinho variante_patogenica doenca_hereditaria""",
        near=rf"{PERSON}|del[ae]|meu|minha|resultado|confirmou|paternidade",
        not_before=rf"{FIELD}|algoritmos?[ ]|(?:nosso|no)[ ]",
    ),
    Rule(
        "biometric",
        """biometria impressao_digital impressoes_digitais reconhecimento_facial biometria_facial iris
        template_biometrico dados_biometricos cadastro_biometrico cadastro_facial template_facial""",
        before=rf"(?:minhas?|meus?)[ ] | {NAMED}{gap(6)}",
        after=OF_PERSON,
    ),
    Rule(
        "biometric",
        "rosto face dedo polegar voz palma",
        before=r"(?:reconhec|cadastr|recadastr|captur|colet|identific|valid)\w+[ ](?:d?[oa][ ])?(?:meu|minha)[ ]",
    ),
    Rule(
        "biometric",
        "reconhece reconheceu reconhecendo le leu lendo cadastrar cadastrei capturar capturou validou",
        after=rf"[ ](?:mais[ ])?[oa][ ](?:rosto|face|dedo|polegar|voz|palma){OF_PERSON}",
    ),
    Rule(
        "biometric",
        "digital digitais facial",
        after=OF_PERSON,
        before=rf"minhas?[ ] | {NAMED}{gap(5)}(?:as?|sem|tem)[ ]",
        not_before=r"(?!(?:as?|das?|nas?|pelas?|minhas?|sem|tem|com|e|cadastr\w+|recadastr\w+)[ ])\w+[ ]",
    ),
)
