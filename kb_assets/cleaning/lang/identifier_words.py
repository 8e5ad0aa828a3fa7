"""The words that stand around documents, logins and addresses. All are folded, and `_` stands for a space."""

from kb_assets.cleaning.engine.spans import any_of, word_set

# These may stand between a label and its value: "o CPF dela é o nº …".
LINKING_WORDS = any_of(
    "n no nr nro num numero numeros e eh era sao sob o a de do da dele dela meu minha novo nova correto "
    "correta certo atual para pra pelo no ou is number final cadastrado cadastrada informado informada"
)
# A number after one of these is a protocol, an invoice, a version or an amount, and is nobody's.
TECHNICAL_LABELS = any_of(
    "protocolo protocolos chamado chamados ticket tickets atendimento ocorrencia solicitacao os issue bug "
    "erro erros error code codigo cod rejeicao status versao version build release revisao patch "
    "pedido pedidos nota notas nf nfe nf-e nfs-e nfse cte ct-e rps lote serie recibo cupom fatura boleto "
    "empenho orcamento guia remessa nosso_numero nsu ean gtin ncm cest cfop sku produto item barras "
    "id pid tid uid timestamp time size bytes offset porta port linha line lei decreto portaria "
    "resolucao edital licitacao pregao contrato valor total saldo r$ exercicio periodo competencia "
    "timestamps commit sob_o patrimonio transacao autorizacao sequencial rastreio"
)
# Each word of a column's heading gives the marker of the cells under it.
PERSONAL_COLUMNS = {
    word: marker
    for marker, words in {
        "PESSOA": "paciente aluno funcionario colaborador mae pai",
        "NASCIMENTO": "nascimento nasc dn dtnasc",
        "TELEFONE": "telefone fone tel celular cel whatsapp",
        "ENDERECO": "endereco logradouro",
        "LOGIN": "login usuario username",
        "CONTA": "agencia",
        "CPF": "cpf",
        "RG": "rg",
        "PIS": "pis",
        "CNS": "cns",
        "CNH": "cnh",
        "CEP": "cep",
        "PIX": "pix",
        "PLACA": "placa",
    }.items()
    for word in words.split()
}
VEHICLES = (
    "placa placas veiculo veiculos carro carros caminhao caminhoes moto motos carreta onibus frota "
    "ambulancia van viatura"
)
BANKS = any_of(
    "banco itau bradesco santander caixa cef bb nubank inter sicoob sicredi banrisul unicred c6 pagbank "
    "poupanca conta ted cedente favorecido favorecida dados_bancarios"
)
# A clause with one of these is about logins.
ACCOUNT_WORDS = (
    "usuario usuaria usuarios usuarias login logins acesso acessos conta bloquear bloqueia bloqueie "
    "desbloquear desbloqueia desbloqueie desativar desativa inativar inativa reativar resetar reseta logar "
    "logado logada loguei entro entrei entrou entrar logou senha"
)
DEPARTMENT_SUFFIXES = word_set("rh dp ti adm fin fat sec dir loja")
STREETS = "rua avenida av avda alameda travessa trav rodovia estrada praca viela beco ladeira servidao"
STREET_ABBREVIATIONS = word_set("r al tv rod estr pca")
# These have other uses, so the name after one must be capitalised and followed by a number.
DOUBTFUL_STREETS = (
    "r al tv rod estr pca largo via sitio fazenda chacara condominio cond residencial edificio ed linha loteamento "
    "assentamento povoado comunidade"
)
BLOCKS = "quadra qd sqn sqs shin shis qi ql qnm qnn qnl qnp qr qs qe cln cls scs shcs"
UNITS = any_of(
    "apartamento apto apt ap bloco bl casa cs sala sl loja conjunto conj cj quadra qd lote lt torre km andar "
    "box unidade galpao chacara rua predio modulo"
)
NOT_IN_STREET_NAMES = word_set(
    "nao que com para pra por sem em no na foi esta estao ta fica tem mas ou quando porque pois se ha as os "
    "o a um uma cep ip mac email web site errado errada incorreto correto desde ate"
)
