"""The words with which people announce a password, and those that only talk about one. All folded."""

from kb_assets.cleaning.engine.spans import word_set

_PASSWORD = (
    "senha novasenha senhas senah sehna snha snh cenha *password passwords *passwd psw pswd passphrase passcode "
    "palavra_passe codigo_de_acesso contrasena psk chave_do_wifi chave_do_wi_fi chave_da_rede "
    "pergunta_secreta resposta_secreta frase_secreta palavra_secreta frase_de_seguranca codigo_secreto "
    "chave_compartilhada frase_de_recuperacao"
)
REMOTE_TOOLS = (
    "anydesk any_desk anidesk anydesck any teamviewer team_viewer teamview teamviwer rustdesk ultraviewer "
    "ammyy supremo splashtop acesso_remoto conexao_remota id_de_acesso"
)
ONE_TIME_CODES = (
    "otp puk 9fa verification_code authenticator autenticador cod_ativacao codigo_sms codigo_que_recebi "
    "codigo_de_verificacao codigo_de_seguranca codigo_de_confirmacao codigo_de_autenticacao codigo_de_recuperacao "
    "de_ativacao codigo_de_liberacao codigo_do_alarme codigo_do_cofre codigo_do_portao"
)
# These speak of getting in, or name a thing that has a password: "abre com Verde77".
_ACCESS = (
    "credencial credenciais credentials acesso acessos login logins logar loguei logando logue loga usuario "
    "usuaria user entrei entrar entra entre acessar acessei acesse acessa abre abrir abra descompactar "
    "desbloquear desbloqueia tenta tente tentei tentar resetei resetada resetado redefini redefinida troquei "
    "chave vpn ftp sftp ssh rdp wifi wi_fi roteador pfx zip rar dvr sysdba admin administrador conexao "
    "provisoria temporaria alarme cofre cadeado digito digitei try "
)
LABELS = (
    (_PASSWORD, "password"),
    ("pass pw *pwd pin palavra_chave", "short"),
    (_ACCESS + REMOTE_TOOLS, "access"),
)

# A key with one of these says something about a secret, and holds none: `PasswordMinLength`.
ABOUT_A_SECRET = word_set(
    "tamanho length min max policy politica expira expiracao expires expiry validade data dt dias days tipo type "
    "file path url field label hint text title required enable enabled status erro error msg message stdin troca "
    "encryption algorithm method mode format attempts tentativas history timeout"
)

# These are said of a password without being one: "senha: incorreta", "a senha é obrigatória".
DESCRIBES = word_set(
    """
    a o as os um uma de do da e em no na que nao sim ok com sem para pra por se ja so mas ou the and or not
    mesma mesmo igual diferente outra nova antiga velha atual padrao provisoria temporaria inicial anterior
    incorreta correta errada certa invalida valida obrigatoria opcional necessaria fraca forte curta longa
    segura insegura simples complexa facil dificil vazia branco nula nenhuma pessoal unica individual secreta
    numerica alfanumerica aleatoria automatica sigilosa confidencial expirou expira venceu aceita salva
    oculta minuscula maiuscula sensitive case minima maxima minimo maximo mestra mestre principal dela dele
    minha sua essa esta aquela esqueci redefinir alterar trocar digite informe erro error campo login
    usuario user username email senha password passwd pwd pass prioritaria preferencial normal
    true false null nil none undefined yes string text function var new this required valid invalid incorrect
    wrong empty blank correct hidden masked field value values type manager timeout senhas acesso salvas
    """
)

# These common words are passwords all the same.
WEAK_PASSWORDS = word_set("admin administrador master root teste test mudar trocar brasil sistema suporte")

# The judge knows a neighbour by its role, so that what it learns of one word holds for the like.
ROLES = {
    "and": word_set("e ou and or"),
    "assigns": word_set("era sera seria ficou fica is was sendo seja sao continua virou foi ta ser be"),
    "leads": word_set("para pra por como com to as"),
    "types": word_set(
        "usei use usa usando digitei digite digita digito uso ponho coloquei coloca coloque botei bota pus poe type"
    ),
    "asks": word_set("qual informe informar passa passar manda mandar envie enviar segue anota what send"),
    "spelling": word_set("tudo junto minusculo minuscula maiusculo maiuscula espaco acento aspas lowercase"),
    "changes": word_set("mudei mudou alterei alterada trocada trocou defini deixei changed set"),
    "queue": word_set("chamou chamada painel totem guiche fila triagem"),
    "weak": WEAK_PASSWORDS,
    "thing": word_set(
        "matricula erro error codigo cod code rejeicao chamado ticket protocolo versao version build servidor "
        "server host maquina estacao terminal pdv caixa porta port tela rotina modulo tabela campo coluna evento "
        "filial loja empresa nota pedido lote windows win office rede ssid modelo hash "
        "formato cpf cnpj id ramal sala planilha relatorio arquivo backup banco base item name database"
    ),
    "of": word_set("de do da dos das no na em of in on for"),
    "describes": DESCRIBES,
}
SIGNS = {sign: like[0] for like in ("\"'“”‘’`", ":=→-–—|", ".!;", "([", ")]") for sign in like}
TRAITS = {
    "inflected": r"(?:[ai]d[ao]s?|nte|ve[li]s?|ndo|[ao]ria|iv[ao]|cao|coes|ou|ei|[aei]r|[ae]m|ed|ing|ly|ion)$",
    "run": "123|321",
    "year": r"(?<!\d)(?:19|20)\d\d(?!\d)",
    "standard": r"^(?:aes|rsa|utf|base|x|ipv|oauth|v)-?\d",
    "hexadecimal": r"(?:^|@)[\da-f-]{6,}$",
    "dotted": r"\.[a-z]{2}|\d\.\d",
    "own label": "senha|pass",
}
