"""The words with which people announce a password, and those that only talk about one. All folded."""

from kb_assets.cleaning.engine.spans import word_set

PASSWORD_LABELS = (
    "*senha senhas senah sehna snha snh cenha *password passwords *passwd psw pswd passphrase passcode "
    "storepass keypass palavra_passe codigo_de_acesso contrasena psk chave_do_wifi chave_do_wi_fi "
    "pergunta_secreta resposta_secreta frase_secreta palavra_secreta frase_de_seguranca chave_da_rede"
)
# These have other meanings, so the password must come right after them.
SHORT_LABELS = "pass pw *pwd pin palavra_chave"
# These announce a user and a password together, or a password alone: "abre com Verde77".
ACCESS_LABELS = (
    "credencial credenciais credentials acesso login logar loguei logando logue loga usuario user entrei "
    "entrar entra entre acessar acessei acesse acessa abre abrir abra descompactar desbloquear desbloqueia "
    "tenta tente tentei tentar resetei resetada resetado redefini redefinida"
)
# These things have a password, which may be given near them without the word "senha".
GUARDED_THINGS = (
    "chave vpn ftp sftp ssh rdp wifi wi_fi roteador pfx zip rar dvr usuaria logins acessos "
    "sysdba admin administrador conexao troquei"
)
# With a number, these name a product, a tax return or a file: "irpf2031".
NUMBERED_THINGS = word_set(
    "planilha relatorio arquivo backup turma folha irpf dirf rais censo enem iptu ipva banco base dados"
)
# With "#" and a number, these name a record and are no password: "chamado#123".
NUMBERED_RECORDS = (
    "chamado ticket bug issue erro error pedido nota item linha line protocolo pull case caso build"
)
REMOTE_TOOLS = (
    "anydesk any_desk anidesk anydesck any teamviewer team_viewer teamview teamviwer rustdesk ultraviewer "
    "ammyy supremo splashtop acesso_remoto conexao_remota id_de_acesso"
)

# The password comes right after one of these.
ASSIGNS = word_set("e eh era sera seria ficou fica is was sendo seja sao continua virou")
LEADS = word_set(
    "para pra p por como foi to nova novo padrao provisoria temporaria inicial atual antiga master mestre "
    "usei use usa usar usando uso digitei digite digita coloquei coloca coloque botei tentei tenta tente "
    "essa esta ta aqui segue abaixo seguinte mesma mesmo agora ou sim ai dela dele"
)

# What follows one of these is its name or number: "senha do servidor SRV02", "erro 1045".
NAMES_A_THING = word_set(
    "usuario usuaria user login username matricula erro error codigo cod code rejeicao chamado ticket "
    "protocolo versao version build servidor server host maquina estacao terminal pdv caixa porta port tela "
    "rotina modulo tabela campo coluna evento filial loja empresa nota pedido lote windows office firefox "
    "android ios rede ssid modelo hash algoritmo formato cpf cnpj id ramal telefone desde em ate sala"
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
    wrong empty blank correct hidden masked field value type
    """
)

# These common words are passwords all the same.
WEAK_PASSWORDS = word_set("admin administrador master root teste test mudar trocar brasil sistema suporte")
