"""The audit's folded word lists, kept apart from the cleaner's. Both languages are read, since helpdesks mix them."""

from kb_assets.cleaning.engine.spans import any_of, word_set

# These may stand between a label and its value: "o CPF dela é o nº ...".
FILLERS = word_set("""
    a o e eh de do da dele dela no na n nr nro num numero meu minha seu sua novo nova correto correta certo
    atual pra para pelo pela em com era foi ficou sob is the my of number at on me
""")

# A number needs at least so many digits to be what its label says.
DOCUMENT_LABELS = {
    "cpf": 9, "cnpj": 12, "rg": 7, "identidade": 7, "cnh": 9, "pis": 10, "pasep": 10,
    "nit": 10, "nis": 10, "cns": 15, "sus": 15, "ctps": 7, "eleitor": 10, "passaporte": 6, "passport": 6,
    "renavam": 9, "cep": 8, "cartao": 13, "pix": 10, "ssn": 9, "cpftrab": 9, "siape": 6,
}  # fmt: skip
ACCOUNT_LABELS = word_set("conta corrente poupanca")
BIRTH_LABELS = word_set("nascimento nascido nascida nasceu nasci nasc dtnascto dtnasc dn born birth dob")
REMOTE_ACCESS_LABELS = word_set("anydesk teamviewer rustdesk ultraviewer supremo ammyy")
HOST_LABELS = word_set("ip host gateway")
LOGIN_LABELS = word_set("login usuario usuaria user username")
PHONE_LABELS = word_set("""
    tel telefone fone cel celular whats whatsapp zap wpp ligar liga ligue liguem contato fax phone wa
""")
# After these, a number that passes a check or looks like a phone does so by chance.
TECHNICAL_LABELS = word_set("""
    protocolo recibo pedido nota nf nfe nfse nfce cte lote versao codigo cod erro id chamado ticket nosso
    boleto titulo empenho contrato serie sequencial nsu ean gtin ncm barras chave autorizacao transacao
    registro item produto valor total r build version error code timestamp time pid size bytes
""")
# A record's number may look like a phone or a postcode, but one with valid check digits is still suspect.
RECORD_LABELS = word_set("""
    processo nup sei requerimento manifestacao oficio memorando portaria resolucao decreto edital convenio
    proposta inscricao notificacao infracao despesa
""")

PASSWORD_WORDS = word_set("senha senhas password passwd pwd psw passphrase psk pin")
KEY_WORDS = word_set("token secret segredo apikey bearer credencial credenciais csc")
# "Key" alone is everyday technical language; next to one of these it is a credential.
KEY_QUALIFIERS = word_set("api secret secreta access private privada license licenca ativacao")
# These follow "senha:" when the writer describes the password instead of giving it.
NOT_PASSWORDS = word_set("""
    senha password passwd pass pwd secret string null none true false undefined nil text value required
    invalida incorreta expirada expirou bloqueada errada vazia padrao mesma obrigatoria alterada nenhuma
    cadastrada esquecida perdida recusada enviada provisoria temporaria
    sim nao yes hidden empty invalid incorrect example test
""")
# What follows these is the name of a system or of a record: "a senha do Enem2019".
NAMES_A_THING = word_set("do da no na ao protocolo chamado ticket pedido processo versao erro")
# Near these, a "senha" is a place in a queue.
QUEUE_WORDS = word_set("peguei fila guiche")

TITLES = word_set("sr sra srta dr dra dona senhor senhora doutor doutora prof profa mr mrs")
NAME_ANNOUNCERS = word_set("""
    nome chamo sou falar falei fale procurar procure funcionario funcionaria colaborador
    colaboradora servidora empregado empregada paciente aluno aluna contador contadora gerente responsavel
    dependente socio socia titular motorista vendedor vendedora estagiario estagiaria filho filha esposa
    marido atenciosamente att abracos cordialmente name regards
""")
GREETINGS = word_set("oi ola dia tarde noite prezado prezada caro cara obrigado obrigada grato grata")
ARTICLES = word_set("o a ao do da pelo pela pro pra com para")
NAME_PARTICLES = word_set("de da do das dos")
# These frequent surnames show a name even in lower case or in capitals.
SURNAMES = word_set("""
    silva santos oliveira souza sousa rodrigues ferreira alves pereira lima gomes ribeiro carvalho almeida
    lopes soares fernandes vieira barbosa rocha andrade moreira nunes marques machado mendes freitas cardoso
    ramos goncalves santana teixeira araujo martins melo castro azevedo cavalcanti cavalcante monteiro moura
    correia batista borges medeiros nogueira pinheiro tavares duarte barros farias miranda rezende macedo
    peixoto sampaio bezerra brandao magalhaes pacheco siqueira fonseca guimaraes vasconcelos queiroz
""")
# These things bear a person's name without being one: "Escola Rui Barbosa", "município de Carlos Barbosa".
PLACES = word_set("cidade municipio comarca distrito prefeitura filial loja unidade agencia campus bairro")
NAMESAKES = PLACES | word_set("""
    lei programa projeto premio medalha operacao governo escola colegio faculdade
    universidade instituto fundacao associacao centro hospital clinica ubs emef creche
    biblioteca museu teatro casa sala palacio forum estadio parque aeroporto estacao
    ponte usina refinaria fazenda assentamento edificio condominio residencial conjunto
    rua avenida av praca rodovia vila jardim sao santa santo presidente governador coronel
    municipal estadual universitario camara barragem empresa posto deposito
""")
TRADES = word_set("ltda eireli engenharia transportes seguros servicos comercio industria alimentos")
STATE = any_of("AC AL AM AP BA CE DF ES GO MA MG MS MT PA PB PE PI PR RJ RN RO RR RS SC SE SP TO")
# The larger towns whose names read as a person's.
TOWN = any_of("""
    bento_goncalves carlos_barbosa lauro_de_freitas luis_eduardo_magalhaes lucas_do_rio_verde joao_pessoa
    vitoria_da_conquista vitoria_de_santo_antao paulo_afonso
    joao_pinheiro miguel_pereira fernando_de_noronha
""")
# A directory entry with one of these is a shared account or an organisation, not a person.
ACCOUNT_WORDS = TRADES | word_set("""
    suporte support sistema system admin administrador administrator equipe team helpdesk desk atendimento
    financeiro fiscal contabilidade departamento setor usuario user cliente anonimo anonymous teste test
    bot robo automatico prefeitura ouvidoria
""")

STREET_WORDS = word_set("rua avenida av travessa alameda praca estrada rodovia")
VEHICLE_WORDS = word_set("placa placas veiculo caminhao carreta carro moto onibus")
MAIL_PROVIDER = any_of("gmail hotmail outlook yahoo icloud uol bol terra")
