"""The audit's word lists, folded. Both languages are always read, since desks mix them."""


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# May stand between a label and its value: "o CPF dela é o nº ...".
FILLERS = _words("""
    a o e eh de do da dele dela no na n nr nro num numero meu minha seu sua novo nova correto correta certo
    atual pra para pelo pela em com era foi ficou sob is the my of number at on me
""")

# The fewest digits that a number must have to be what its label says.
DOCUMENT_LABELS = {
    "cpf": 9, "cnpj": 12, "rg": 7, "identidade": 7, "cnh": 9, "habilitacao": 9, "pis": 10, "pasep": 10,
    "nit": 10, "nis": 10, "cns": 15, "sus": 15, "ctps": 7, "eleitor": 10, "passaporte": 6, "passport": 6,
    "renavam": 9, "cep": 8, "cartao": 13, "pix": 10, "ssn": 9, "cpftrab": 9,
}  # fmt: skip
ACCOUNT_LABELS = _words("conta corrente poupanca")
BIRTH_LABELS = _words("nascimento nascido nascida nasceu nasci nasc dtnascto dtnasc dn born birth dob")
REMOTE_ACCESS_LABELS = _words("anydesk teamviewer rustdesk ultraviewer supremo ammyy")
HOST_LABELS = _words("ip host gateway")
LOGIN_LABELS = _words("login usuario usuaria user username")
PHONE_LABELS = _words("""
    tel telefone fone cel celular whats whatsapp zap wpp ligar liga ligue liguem contato fax phone
""")
# After these, a number that passes a check or looks like a phone does so by chance.
TECHNICAL_LABELS = _words("""
    protocolo recibo pedido nota nf nfe nfse nfce cte lote versao codigo cod erro id chamado ticket nosso
    boleto titulo empenho contrato serie sequencial nsu ean gtin ncm barras chave autorizacao transacao
    registro item produto valor total r build version error code timestamp time pid size bytes
""")

PASSWORD_WORDS = _words("senha senhas password passwd pwd psw passphrase psk pin")
KEY_WORDS = _words("token secret segredo apikey bearer credencial credenciais csc")
# "Key" alone is everyday technical language; next to one of these it is a credential.
KEY_QUALIFIERS = _words("api secret secreta access private privada license licenca ativacao")
# What follows "senha:" when the writer describes the password instead of giving it.
NOT_PASSWORDS = _words("""
    senha password passwd pass pwd secret string null none true false undefined nil text value required
    invalida incorreta expirada expirou bloqueada errada vazia padrao mesma obrigatoria alterada nenhuma
    sim nao yes hidden empty invalid incorrect example test
""")

TITLES = _words("sr sra srta dr dra dona senhor senhora doutor doutora prof profa mr mrs")
NAME_ANNOUNCERS = _words("""
    nome chamo sou falar falei fale procurar procure funcionario funcionaria colaborador
    colaboradora servidora empregado empregada paciente aluno aluna contador contadora gerente responsavel
    dependente socio socia titular motorista vendedor vendedora estagiario estagiaria filho filha esposa
    marido atenciosamente att abracos cordialmente name regards
""")
GREETINGS = _words("oi ola dia tarde noite prezado prezada caro cara obrigado obrigada grato grata")
ARTICLES = _words("o a ao do da pelo pela pro pra com para")
NAME_PARTICLES = _words("de da do das dos")
# Frequent surnames, which show a name even in lower case or in capitals.
SURNAMES = _words("""
    silva santos oliveira souza sousa rodrigues ferreira alves pereira lima gomes ribeiro carvalho almeida
    lopes soares fernandes vieira barbosa rocha andrade moreira nunes marques machado mendes freitas cardoso
    ramos goncalves santana teixeira araujo martins melo castro azevedo cavalcanti cavalcante monteiro moura
    correia batista borges medeiros nogueira pinheiro tavares duarte barros farias miranda rezende macedo
    peixoto sampaio bezerra brandao magalhaes pacheco siqueira fonseca guimaraes vasconcelos queiroz
""")
# What bears a person's name without being one.
NAMESAKES = _words("""
    lei escola colegio municipal estadual hospital instituto fundacao universidade ubs emef creche edificio
    rua avenida av praca rodovia bairro vila sao santa santo presidente governador coronel
    cidade municipio comarca filial loja unidade deposito
""")
# A directory entry with one of these is a shared account or an organisation, not a person.
ACCOUNT_WORDS = _words("""
    suporte support sistema system admin administrador administrator equipe team helpdesk desk atendimento
    financeiro fiscal contabilidade departamento setor usuario user cliente anonimo anonymous teste test
    bot robo automatico prefeitura ltda eireli
""")

STREET_WORDS = _words("rua avenida av travessa alameda praca estrada rodovia")
VEHICLE_WORDS = _words("placa placas veiculo caminhao carreta carro moto onibus")
MAIL_PROVIDERS = _words("gmail hotmail outlook yahoo icloud uol bol terra")
# The endings that an address may show in a report, longest first.
PUBLIC_SUFFIXES = (".com.br", ".gov.br", ".org.br", ".net.br", ".example", ".com", ".org", ".net", ".br")
