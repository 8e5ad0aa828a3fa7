"""The words that stand around identifiers. All are folded but some `UNITS`, and `_` stands for a space."""

from kb_assets.cleaning.engine.spans import any_of, word_set

# These may stand between a label and its value: "o CPF dela é o nº …".
LINKING_WORDS = any_of(
    "n no nr nro num numero numeros e eh era sao sob o a de do da dele dela meu minha novo nova correto "
    "correta certo atual para pra pelo ou is dv number final cadastrado cadastrada informado informada"
)
# A number after one of these is a protocol, an invoice, a version or an amount, and is nobody's.
TECHNICAL_LABELS = any_of(
    "protocolo chamado ticket atendimento ocorrencia solicitacao os issue bug incidente requisicao "
    "erro error code codigo cod rejeicao status versao version build release revisao patch iso nbr "
    "pedido nota nf nfe nf-e nfs-e nfse cte ct-e rps lote serie recibo cupom fatura boleto faixa "
    "empenho orcamento guia remessa nosso_numero nsu ean gtin ncm cest cfop sku produto item barra "
    "id pid tid uid timestamp time size byte offset porta port linha line lei decreto portaria oficio "
    "resolucao edital licitacao pregao contrato valor total saldo r$ exercicio periodo competencia "
    "commit sob_o patrimonio transacao autorizacao sequencial rastreio"
)
COUNTED = any_of("mm cm kg mil reais dias horas vezes alunos pessoas registros linhas digitos")
STAFF_NUMBERS = (
    "*matricula matriculas matric matr mat matricula_funcional registro_funcional id_funcional no_funcional "
    "badge meu_registro chapa chapas cracha crachas siape masp drt "
    "prontuario prontuarios employee_id"
)
# Land and goods have a "matrícula" or a "chapa" too.
GOODS = any_of("imovel imoveis cartorio cri terreno loteamento gleba aco mdf inox produto patrimonio")
VEHICLES = "placa veiculo carro caminhao caminhoes moto carreta onibus frota ambulancia van viatura"
CARDS = "cartao cartoes card visa mastercard master elo amex hipercard diners"
BANKS = "itau bradesco santander cef bb nubank inter sicoob sicredi banrisul unicred c6 c6_bank do_brasil"
# A clause with one of these is about logins.
ACCOUNT_WORDS = (
    "usuario usuaria usuarios usuarias login logins acesso acessos conta *bloquear *bloqueia *bloqueie "
    "desativar desativa inativar inativa reativar resetar reseta logar logado logada loguei logou "
    "entro entrei entrou entrar senha"
)
DEPARTMENT_SUFFIXES = word_set("rh dp ti adm fin fat sec dir loja")
STREETS = "rua avenida av avda alameda travessa trav rod rodovia estrada praca viela beco ladeira servidao"
STREET_ABBREVIATIONS = "r al tv estr pca"
# These have other uses, so the name after one must be capitalised and followed by a number.
DOUBTFUL_STREETS = (
    "largo via sitio fazenda chacara condominio cond residencial edificio ed linha loteamento "
    f"assentamento povoado comunidade {STREET_ABBREVIATIONS}"
)
BLOCKS = (
    "quadra qd sqn sqs shin shis qi ql qnm qnn qnl qnp qr qs qe cln cls scs apto apartamento ap bloco torre"
)
UNITS = any_of(
    "apartamento apto apt ap bloco bl casa cs sala sl loja conjunto conj cj quadra qd lote lt torre km andar "
    "box unidade galpao galpão chacara chácara rua predio prédio modulo módulo"
)
NOT_IN_STREET_NAMES = any_of(
    "nao que com para pra por sem em no na foi esta estao ta fica tem mas ou quando porque pois se ha as os "
    "o a uma cep ip mac email web site errado errada incorreto correto desde ate faz"
)
# The judge of birth dates knows a word by the kind of its beginning.
DATE_CUES = {
    "birth": "nasc naci anivers niver birth born dob",
    "wrong": "consta mostr aparec cert corre corrig errad troc",
    "age": "idade etari anos meses idos menor maior bebe crianc",
    "person": "pacient alun filh dependent titular benefici mae pai espos marid conjug menin cpf rg cns",
    "event": "admi demi desl emi exped venc valid inici posse contrat public obit falec morr exame consult lei "
    "decret portaria period pag ferias licenc afast aposent assin vig pedid laudo envi abert criad "
    "alter atualiz fund caso casam conce desde partir ate entr ades creat updat start sign sinc join hire",
}
