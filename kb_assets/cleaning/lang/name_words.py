"""Language data for finding names: who is announced by what, and what is never a person. All folded."""

from kb_assets.cleaning.engine.spans import word_set

PARTICLES = word_set("de da do das dos di du del della dal dall dalla dell van von der den la le el al bin")

# These are given names that the census lacks or that read as rare, and what people are called at work.
NICKNAMES = word_set(
    """
    ze zeca zezinho chico tiao toninho tonho juninho beto betinho dudu edu duda gabi rafa dani fabi pati paty
    cris carol bia ju juju juh lu nanda nando fer gui leo vini rodrigao paulinho carlinhos pedrinho marcinho
    marquinhos joaozinho aninha cidinha cida tati nath nat manu isa mari malu lele cacau binho tuca guto caca
    kika tete dede neto serginho luizinho claudinha renatinha fernandinha marcelinho ricardinho dri adri vivi
    luh gih dany gaby neia leninha dinho fran bira lay vitinho rafinha tiaguinho duduzinho john james robert
    michael david richard joseph thomas charles christopher matthew anthony steven steve paul andrew joshua
    kevin brian george edward jason jeff jeffrey ryan jacob gary nicholas eric stephen larry justin scott
    benjamin samuel gregory patrick dennis tyler aaron henry adam nathan peter kyle jeremy keith sean chris
    mike dave tim jim joe jon ben greg josh matt tony mary jennifer elizabeth susan sarah karen nancy lisa
    emily michelle laura rachel hannah kate pierre jacques giuseppe francesco hans klaus mohamed mohammed
    muhammad ahmed ahmad hassan hiroshi kenji akira yuki wei alejandro juan pablo rick phil bob jerry jimmy
    johnny harry bruce simon martin stefan jane betty bete nathy naty nati taty thay thata jessi jaque josi
    josy luci lucy meire leti rapha gabs biel didi dudinha guga gugu juca juquinha lalo lili maze mila mimi
    nena netinho nico pepe sil simo suzy teco teo tina tuti vava vane wal xande xandao zeze zezinha zito zefa
    zefinha betao carlao marcao paulao pedrao luizao serjao tonhao sidao zezao chicao jorjao fabinho flavinha
    flavinho binha nandinho leozinho totonho otto nay clo pri
    """
)

# These are names when capitalised or after "o" or "a", but otherwise words, places or mere syllables.
HOMOGRAPHS = word_set(
    """
    marcos marina regina dalva ivo leo caio mara lia cida eva ema lina lena nina isa caca dede tete nat fer
    gui edu lele rui magno armando sara vera nelson edison newton franklin lincoln washington kennedy orlando
    fausto nilo ariel mari jo val ro fe
    """
)
# These given names are everyday words or places even when capitalised, so they need some context.
AMBIGUOUS_GIVEN = word_set(
    """
    rosa clara vitoria marco gloria graca luz flor mel linda branca celeste aurora socorro piedade esperanca
    felicidade perola jade violeta margarida iris estrela sol lua brisa serena bela cristal safira esmeralda
    diamantina jasmim flora mercedes dores conceicao rosario assuncao penha aparecida aparecido abadia
    auxiliadora divina divino candida candido amado amada justo justa franco salvador messias jesus israel
    bento benta domingos pascoal natal natalina natalino neto junior maximo modesto severo gentil vital
    primo urbano romano germano silvestre clemente inocencia nata cacau virginia georgia olinda olimpia luna
    cora magna tais rolando norma hudson
    """
)
# These given names more often mean a product or an English word, so they need a surname or a title.
PRODUCT_LIKE_GIVEN = word_set(
    """
    max mark will bill rose may june april ray grace joy hope dawn frank jack rob pat guy don ted tom sam
    dan ruby jasmine angel travis jenkins pascal darwin tim ben alexa siri hermes apolo atlas orion genesis
    ada america jordan catalina cortana claro elgin karma aria norton kali jasper
    """
)

# These surnames are also words or places, but name a person in "o Costa".
AMBIGUOUS_SURNAMES = word_set(
    """
    costa campos dias ramos pinto leite coelho prado guerra franco fortes flores lobo pimenta braga bravo
    barata paredes santos paixao rocha serra cruz dourado guerreiro bandeira barros bispo carneiro chaves
    coimbra faria farias fontes gama leal leao lemos lisboa malta marques neves nobre passos pontes reis
    rios sa sales salgado santiago torres valente ventura anjos lima machado cordeiro delgado colombo pires
    matos caldas caldeira furtado falcao marinho rego mota lira vidal chagas trindade santana montenegro
    goes raposo nascimento
    """
)
# These surnames are far more often words, so they only continue a name.
EVERYDAY_SURNAMES = word_set(
    """
    luz lago mata monte porto pessoa branco barra brasil carreira castelo cortes estrela ferro forte gato
    horta lagoa lapa madeira palma pedra prazeres santo terra vila espirito filho sobrinho paz pena quadros
    vale deus nova novo grande belo maranhao camara franca frota holanda jardim portugal prata ferrari
    suzuki kim ito camelo evangelista rosa graca
    """
)
# Rare words with these endings are surnames far more often than anything else.
SURNAME_ENDINGS = tuple(
    word_set(
        """
    ski vsky wsky cki wicz czyk chuk czuk enko mann etti elli otto otti atti olli ucci acci azzo azzi izzi berg
    stein baum hardt lini nini rini tini zini loni roni toni zoni esco etto ello imoto amoto mura kawa gawa
    shita saki zaki hara guchi
    """
    )
)

# Brazilians coin given names freely, and mostly with these endings.
GIVEN_ENDINGS = tuple(
    word_set(
        """
    ilda ildo aldo ilson elson erson ilton elton lene neide eide elly ely yane iane aine leia inei iney smar
    imar omar ivan ley enice cleia iele ielle anny any
    """
    )
)

# These are forms of address: "Dra. Pimenta".
TITLES = word_set(
    """
    mr mrs sr sra srta dr dra doutor doutora senhor senhora dona prof profa professor professora ministro
    ministra juiz juiza deputado deputada senador senadora vereador vereadora prefeito prefeita governador
    governadora padre pastor pastora eng enf sargento sgt tenente ten coronel cel capitao soldado sd major
    delegado delegada conselheiro exmo exma ilmo ilma srs drs
    """
)
# These say what a person is or does: "a paciente Xênia".
ROLES = word_set(
    """
    paciente pacientes aluno aluna alunos alunas estudante funcionario funcionaria funcionarios colaborador
    colaboradora servidora empregado empregada estagiario estagiaria dependente beneficiario beneficiaria
    titular responsavel solicitante requerente requerido requerida reclamante autor autora reu acusado acusada
    testemunha vitima advogado advogada adv procurador procuradora promotor promotora perito medico medica
    enfermeiro enfermeira dentista fisioterapeuta psicologa psicologo nutricionista recepcionista secretario
    gerente diretor diretora coordenador coordenadora supervisor supervisora contador contadora vendedor
    vendedora operadora motorista entregador tecnico tecnica analista atendente consultor consultora corretor
    corretora socio socia inquilino inquilina locatario locataria fiador morador moradora sindico sindica
    hospede segurado segurada candidato candidata tutor tutora colega chefe mae pai filho filha esposa esposo
    marido irmao irma tio tia avo neta sobrinha menino menina crianca bebe personal nutri condomino condomina
    proprietario proprietaria orientador orientadora cuidadora baba esteticista manicure cabeleireira fono
    terapeuta veterinario veterinaria mecanico pedreiro balconista assessor assessora preposta amigo amiga
    rapaz moca motoboy pct pcte func aprendiz menor gestante monitor monitora comprador compradora exequente
    executado executada inventariante herdeiro herdeira preposto porteiro zelador farmaceutica falecido
    falecida favorecido seu garcom garconete inspetor inspetora oficial caseiro cozinheiro cozinheira chef
    camareira barbeiro instrutor instrutora professores bolsista formando formanda doador doadora acompanhante
    cunhado cunhada sogro sogra genro nora prima vizinho vizinha namorado namorada noivo noiva padrasto
    madrasta enteado enteada vo vovo madrinha padrinho patrao patroa contribuinte devedor devedora credora
    avalista fiadora locador locadora passageiro passageira frentista estoquista repositor conferente
    faxineira diarista vigia montador instalador eletricista costureira farmaceutico biomedica biomedico
    pediatra cardiologista ortopedista anestesista plantonista psiquiatra pedagoga bibliotecaria merendeira
    escrevente tabeliao curador curadora outorgante outorgado espolio viuva viuvo despachante representante
    freguesa fregues guri guria garoto garota portador portadora condutor condutora destinataria favorecida
    executante aniversariante presidente
    """
)
# These announce products and companies as well as people.
WEAK_CUES = word_set(
    """
    cliente usuario usuaria servidor operador contato cc familia assignee reporter author
    """
)
ARTICLES = word_set("o a ao do da pro pra pelo pela com e")
GREETINGS = word_set("ola oi ei prezado prezada caro cara valeu dia tarde noite hi hello hey dear")
INTRODUCERS = word_set("quem chamo chama sou aqui fala")
NAME_FIELDS = word_set(
    """
    nome sobrenome apelido xnome nmtrab nomecompleto ass assinado nomepaciente nomealuno nomecliente nomemae
    nomepai nomeresponsavel nmmae nmdep nmsoc surname lastname firstname fullname name
    """
)
SIGN_OFFS = word_set(
    """
    att atte at atenciosamente abs abraco abracos cordialmente grato grata obrigado obrigada saudacoes sds
    regards cheers thanks
    """
)
# These verbs take a person as their object: "procurar a Mazé", "pede pro Kowal".
ADDRESSING = word_set(
    """
    procurar procure procura chamar chama avisar avisa avise avisei avisem pede peca pedi pergunta perguntei
    falar falei fale falou conversei combinei combinado agradeca agradece parabens
    """
)
# People are named by where they work: "o Baiano da oficina".
DEPARTMENTS = word_set(
    """
    financeiro fiscal estoque almoxarifado recepcao secretaria coordenacao portaria oficina rh dp ti compras
    vendas comercial faturamento contabilidade juridico expedicao caixa balcao cantina enfermagem tesouraria
    suporte marketing logistica cobranca manutencao limpeza diretoria
    """
)
# Only a person is the subject of these verbs: "Zuleide ligou".
PERSON_VERBS = word_set(
    """
    disse falou ligou pediu escreveu reclamou comentou avisou relatou explicou perguntou orientou solicitou
    autorizou faltou compareceu nasceu faleceu mora falando assinou certificou esqueceu viajou digitou
    atendeu conferiu lembrou achou acha sabe quer queria trabalha trabalhava estuda casou engravidou
    desmarcou remarcou prescreveu protocolou telefonou contou jura
    """
)

# What follows one of these is named after a person, but is a place, an institution or a law.
NAMESAKES = word_set(
    """
    sao santa santo sta sto dom lei hospital escola colegio faculdade universidade instituto fundacao
    aeroporto rodovia ponte estadio teatro parque vila jardim municipio cidade comarca prefeitura camara
    estado forum palacio edificio shopping emef emei ubs upa creche premio banco loja lojas casas magazine
    farmacia drogaria padaria mercado supermercado clinica laboratorio construtora editora grupo filial
    unidade fonte san saint metodo sindrome doenca biblioteca auditorio ginasio campus residencial condominio
    projeto programa marca otica livraria academia hotel pousada restaurante cartorio maternidade associacao
    centro sindicato companhia empresa agencia museu igreja paroquia praca rua avenida bairro trofeu taca
    operacao usina terminal estacao
    """
)
# Shops give their goods a single given name: "Sandália Helena".
GOODS = word_set(
    """
    sandalia vestido blusa bolsa saia calca tenis bota conjunto sofa poltrona mesa cadeira rack colecao
    modelo linha marca boneca perfume app aplicativo agenda assistente berco cama kit colchao anel brinco
    colar camisa camiseta sapato biquini oculos armacao esmalte batom torta bolo pizza
    """
)
COMPANY_FORMS = word_set("ltda eireli epp inc")

# The judge learns what each class of word says of a name beside it. A word in two classes counts as the later.
CUES = {
    word: cue
    for cue, words in {
        "goods": GOODS,
        "department": DEPARTMENTS,
        "namesake": NAMESAKES,
        "company": COMPANY_FORMS,
        "weak": WEAK_CUES,
        "introducer": INTRODUCERS,
        "deed": PERSON_VERBS,
        "addressing": ADDRESSING,
        "field": NAME_FIELDS,
        "greeting": GREETINGS,
        "sign-off": SIGN_OFFS,
        "role": ROLES,
        "title": TITLES,
    }.items()
    for word in words
}
OPENING_CUES = word_set("weak introducer addressing field greeting sign-off role title")

# These are never part of a name, however it is written and whatever the census says.
NEVER_NAMES = word_set(
    """
    a o e as os um uma em no na nos nas ao aos com sem por para pra pelo pela que se nao sim ja so ou mas eu
    ele ela eles elas voce vc meu minha sua nosso nossa este esta esse essa isso aqui ali la foi era sera tem
    ter ser estou ta to bom boa dia tarde noite ola oi favor hoje ontem amanha agora ainda quando como onde
    sobre ate apos desde segue conforme tambem porque pois entao mais muito todos todas pessoal equipe time
    the and or of in on at is it for from with this that was has have can not but if we you he she they
    janeiro fevereiro abril maio junho julho agosto setembro outubro novembro dezembro segunda terca quarta
    quinta sexta sabado domingo feira cpf cnpj rg cnh pis cns cep crm oab tel fone telefone celular ramal
    renach renavam crefito crmv crbm crfa creci coren siape caepf
    email mail senha login usuario matricula codigo data nome assunto enviado enviada endereco rua avenida
    whatsapp suporte financeiro fiscal contabil contabilidade comercial compras vendas rh dp ti recursos
    humanos setor departamento secretaria recepcao faturamento estoque almoxarifado juridico administrativo
    administracao diretoria gerencia coordenacao tesouraria atendimento cliente clientes empresa sistema erro
    nota folha ferias rescisao salario boleto relatorio cadastro modulo tela chamado ticket protocolo versao
    teste servidor servico publico publica federal estadual municipal nacional geral regional tribunal justica
    conselho ministerio processo documento assinatura windows linux android ios iphone ipad mac google
    microsoft apple chrome firefox safari edge outlook excel word office java oracle sql server studio adobe
    ubuntu facebook gmail youtube internet cumprimentos saudacoes atenciosamente att abs grato grata obrigado
    obrigada thanks prezado prezada consulta macos mailto juridica fisica caros support team admin
    administrador administrator system bot test user error null true false app api web adjunto adjunta
    auxiliar assistente nasc dn
    """
)

# These accounts belong to no one person.
SHARED_ACCOUNTS = word_set(
    """
    node_modules admin administrador administrator adm root sa sysdba sys system postgres oracle mysql
    master guest convidado public publico shared default all user users usuario username teste test suporte
    support ubuntu www-data www jenkins build runner travis app apps me name null none true false xxx
    anonymous
    """
)
