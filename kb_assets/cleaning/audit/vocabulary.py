"""The audit's folded word lists, kept apart from the cleaner's. Both languages are read, since helpdesks mix them."""

from kb_assets.cleaning.engine.spans import word_set

# These may stand between a label and its value: "o CPF dela é o nº ...".
FILLERS = word_set("""
    a o e eh de do da dele dela no na n nr nro num numero meu minha seu sua novo nova correto correta certo
    atual pra para pelo pela em com era foi ficou sob is the my of number at on me
""")

# A number needs at least so many digits to be what its label says.
DOCUMENT_LABELS = {
    "cpf": 9, "cnpj": 12, "rg": 7, "identidade": 7, "cnh": 9, "habilitacao": 9, "pis": 10, "pasep": 10,
    "nit": 10, "nis": 10, "cns": 15, "sus": 15, "ctps": 7, "eleitor": 10, "passaporte": 6, "passport": 6,
    "renavam": 9, "cep": 8, "cartao": 13, "pix": 10, "ssn": 9, "cpftrab": 9,
}  # fmt: skip
ACCOUNT_LABELS = word_set("conta corrente poupanca")
BIRTH_LABELS = word_set("nascimento nascido nascida nasceu nasci nasc dtnascto dtnasc dn born birth dob")
REMOTE_ACCESS_LABELS = word_set("anydesk teamviewer rustdesk ultraviewer supremo ammyy")
HOST_LABELS = word_set("ip host gateway")
LOGIN_LABELS = word_set("login usuario usuaria user username")
PHONE_LABELS = word_set("""
    tel telefone fone cel celular whats whatsapp zap wpp ligar liga ligue liguem contato fax phone
""")
# After these, a number that passes a check or looks like a phone does so by chance.
TECHNICAL_LABELS = word_set("""
    protocolo recibo pedido nota nf nfe nfse nfce cte lote versao codigo cod erro id chamado ticket nosso
    boleto titulo empenho contrato serie sequencial nsu ean gtin ncm barras chave autorizacao transacao
    registro item produto valor total r build version error code timestamp time pid size bytes
""")

PASSWORD_WORDS = word_set("senha senhas password passwd pwd psw passphrase psk pin")
KEY_WORDS = word_set("token secret segredo apikey bearer credencial credenciais csc")
# "Key" alone is everyday technical language; next to one of these it is a credential.
KEY_QUALIFIERS = word_set("api secret secreta access private privada license licenca ativacao")
# These follow "senha:" when the writer describes the password instead of giving it.
NOT_PASSWORDS = word_set("""
    senha password passwd pass pwd secret string null none true false undefined nil text value required
    invalida incorreta expirada expirou bloqueada errada vazia padrao mesma obrigatoria alterada nenhuma
    sim nao yes hidden empty invalid incorrect example test
""")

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
# These things bear a person's name without being one.
NAMESAKES = word_set("""
    lei escola colegio municipal estadual hospital instituto fundacao universidade ubs emef creche edificio
    rua avenida av praca rodovia bairro vila sao santa santo presidente governador coronel
    cidade municipio comarca filial loja unidade deposito
""")
# A directory entry with one of these is a shared account or an organisation, not a person.
ACCOUNT_WORDS = word_set("""
    suporte support sistema system admin administrador administrator equipe team helpdesk desk atendimento
    financeiro fiscal contabilidade departamento setor usuario user cliente anonimo anonymous teste test
    bot robo automatico prefeitura ltda eireli
""")

STREET_WORDS = word_set("rua avenida av travessa alameda praca estrada rodovia")
VEHICLE_WORDS = word_set("placa placas veiculo caminhao carreta carro moto onibus")
MAIL_PROVIDERS = word_set("gmail hotmail outlook yahoo icloud uol bol terra")
# A report may show these endings of an address. The longest come first.
PUBLIC_SUFFIXES = (".com.br", ".gov.br", ".org.br", ".net.br", ".example", ".com", ".org", ".net", ".br")
