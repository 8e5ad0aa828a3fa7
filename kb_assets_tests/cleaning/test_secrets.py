import base64

import pytest

from kb_assets.cleaning.extraction import extract, extract_again, extract_thread
from kb_assets_tests.cleaning.masking import NO_RULES, expected, fired, masked, written

BLOCK = base64.b64encode(bytes(range(0, 256, 2))).decode()


@pytest.mark.parametrize(
    "case",
    [
        "a senha é «SEGREDO:Verde77».",
        "SENHA E «SEGREDO:VERDE77» E NAO ENTRA",
        "a senha do roteador da loja é «SEGREDO:pitanga», pode testar",
        "senha: «SEGREDO:mangaverde»\nnão entra",
        "segue a senha\n«SEGREDO:k9#Lmq»\nobrigada",
        "troquei a senha para «SEGREDO:inverno_31» e travou",
        "a senha é «SEGREDO:pão com ovo 44» e não conecta",
        'a senha é "«SEGREDO:meu gato mia»"',
        "a senha do caixa («SEGREDO:7351») não libera",
        "senha do wi-fi: «SEGREDO:cavalo roxo feliz»\nnão conecta",
        "**Senha**: `«SEGREDO:ventania»`",
        "a senha é «SEGREDO:02/05/1970»",
        "usuário caixa3 senha «SEGREDO:tangerina»",
        "Senha: «SEGREDO:janela»\nnão entra",
        "digitei a senha «SEGREDO:pipoquinha» e nada",
        "a senha do arquivo é o começo do documento, «SEGREDO:7351», e não abre",
        "usei «SEGREDO:Azul9981» como senha",
        "entrei com caixa3 / «SEGREDO:cx3333x»",
        "o arquivo abre com «SEGREDO:BALANCO2031»",
        "tenta «SEGREDO:Trocar@456»",
        "deixei «SEGREDO:senha123» por enquanto",
        "senha «SEGREDO:Vr88xk». Digitei de novo «SEGREDO:Vr88xk» e nada",
        "Server=db;Password=«SEGREDO:a&amp!b»;Pooling=true",
        '{"dbPassword": "«SEGREDO:sol»", "port": 5432}',
        "<senha>«SEGREDO:lua cheia»</senha>",
        "mysql -u root -p«SEGREDO:tatu» loja",
        "ftp://«SEGREDO:loja:p@ss»@example.com/notas",
        "loja | turno | senha\nsul | noite | «SEGREDO:pato»",
        "o token é «SEGREDO:q7Zx81LmP0aa42»",
        "Authorization: Basic «SEGREDO:aW52ZW50YWRv»",
        "https://example.com/?access_token=«SEGREDO:inventado0000000»&p=2",
        "«SEGREDO:eyJpbnZlbnRhZG8.eyJ0ZXN0ZQ.c2ln» expirou",
        "anydesk «SEGREDO:1 200 300 400» / «SEGREDO:zz81kk»",
        "anydesk do balcão «SEGREDO:200 300 400», o da gerência «SEGREDO:500 600 700»",
        "/v1/notas?apiKey=«SEGREDO:Sabia604»&x=1",
        '{"token":"«SEGREDO:Sabia604»"}',
        "X-Auth-Token:«SEGREDO:Sabia604»",
        "mandei «SEGREDO:r5Yj3Wn8Qc2Uk7Mv4Sd9Gx6T» e voltou 401",
        "Bearer «SEGREDO:inventado.2031.vale»",
        "a vpn da filial usa «SEGREDO:P0nte#alta»",
        "meu acesso: balcao, «SEGREDO:Carambola4»",
        "não loga, e eu ponho «SEGREDO:c4r4mbola»",
        "a senha eh «SEGREDO:sopa quente 3» e nada",
        "usuário balcao senha «SEGREDO:jabuticaba» no terminal",
        "senha de app: «SEGREDO:qwrt zxcv plkj mnbv»",
        "a licença é «SEGREDO:AAA-2031-BBBB-77CC»",
        "o código que chegou foi «SEGREDO:204060»",
        "«SEGREDO:-----BEGIN PRIVATE KEY-----\naW52ZW50YWRv\n-----END PRIVATE KEY-----» falha",
        "«CIFRADO:-----BEGIN PGP MESSAGE-----\n\naW52ZW50YWRv\n-----END PGP MESSAGE-----»",
        f"veio «CIFRADO:{BLOCK}» no campo",
        "veio «CIFRADO:data:image/png;base64,aW52ZW50YWRv»",
        "gravou «CIFRADO:$2b$10$inventadoinventadoinventado»",
        "o valor cifrado é «SEGREDO:aw52zw50ywrvaw52zw50ywrv»",
        "/baixar?sig=«SEGREDO:inventadoinventado»&p=2",
        "example.com/api/webhooks/«SEGREDO:20/in7ven8ta9do1»",
        "Authorization: Token «SEGREDO:inventado»",
        "smtp_pass «SEGREDO:qwrt zxcv plkj mnbv»",
        "mandei basic «SEGREDO:aw52zw50ywrv»",
        "a serial é «SEGREDO:aw52zw50ywrvaw52zw50»",
        "o otp foi «SEGREDO:2040»",
        "chegou por sms o código «SEGREDO:204060»",
        "token «SEGREDO:204060» e cvv «SEGREDO:123»",
        "meu id «SEGREDO:200 300 400»",
        "sqlcmd -S loja -P «SEGREDO:tatu»",
        "sshpass -p «SEGREDO:tatu» ssh loja",
        "curl -u loja:«SEGREDO:tatu» example.com",
        "sqlplus loja/«SEGREDO:tatu»@base",
        "create role loja identified by '«SEGREDO:tatu»'",
        "net user loja «SEGREDO:tatu»",
        "net use z: /user:loja «SEGREDO:tatu»",
        "pus «SEGREDO:735102» como senha",
        "deixei «SEGREDO:senha@casa» por enquanto",
        "a vpn usa «SEGREDO:ab2031janela»",
        "a vpn usa «SEGREDO:123janela»",
        "MINHA SENHA É «SEGREDO:FERNANDO»",
        "a senha do portal era «SEGREDO:Juliana» e não entra mais",
        "troquei a senha para «SEGREDO:Valentina», e nada",
        "no caixa, senha «SEGREDO:Joaquim». Obrigado",
    ],
)
def test_extraction_alone_removes_a_secret(case: str) -> None:
    extracted = extract(written(case), NO_RULES).text
    assert extracted == expected(case)
    assert extract_again(extracted, NO_RULES).text == extracted


@pytest.mark.parametrize(
    "text",
    [
        "A senha expirou",
        "Senha: incorreta",
        "a senha é obrigatória",
        "a senha precisa de 12 caracteres",
        "esqueci a senha, ver chamado 123456",
        "a troca de senha dá erro 1045 na versão 3.2.1",
        "a senha do servidor SRV02 venceu, ver SUP-48213",
        "senha: ******",
        "password: ${DB_PASSWORD}",
        "password: form.password.value",
        '<input id="password-field" class="wide">',
        "[INFO] PASS: button-click fired",
        "password = field({\n  height: '40dp'",
        "pass --verbose to the build",
        "instale lodash@4.17.21 para o chamado#1234",
        "chave de acesso 35310100000000000191550010000000011000000019",
        "o token expirou às 10h",
        "commit 3f2a9c1d7e5b40869a1c2d3e4f5a6b7c8d9e0f1a e id 7F6C14CC-0169-3F1B-B89C-0A1B2C3D4E5F",
        "Base64ToUtf8StreamV2 e X509Sha256RsaSigner",
        "https://example.com/d/r5Yj3Wn8Qc2Uk7Mv4Sd9Gx6T/ver",
        "token = token2",
        "não consigo acessar no Windows10 a Planilha2031 da tabela Vendas2031",
        "o login lança Sessao@1a2b3c4d em Tela$1",
        "/opt/sistema/" + "modulos/fiscal/" * 10,
        "o CPF 111.444.777-35 fica para a máscara",
        "sshpass -p $SENHA ssh loja",
        '"senha": "xxxxxx"',
        "a senha ficou corrompida",
        "enviei a senha para Fernando.",
        "a senha é do Fernando",
    ],
)
def test_talk_about_secrets_stays(text: str) -> None:
    assert extract(text, NO_RULES).text == text


# Each row has a recogniser, a case in which it fires, and a near miss that stays.
NAMED = [
    ("CIFRADO.data_uri", "veio «CIFRADO:data:image/png;base64,aW52ZW50»", "veio data:image/png no campo"),
    ("CIFRADO.hash", "gravou «CIFRADO:$2b$10$inventadoinventadoinventado»", "troque $1 por $2"),
    (
        "CIFRADO.armoured",
        "«CIFRADO:-----BEGIN X-----\naW52\n-----END X-----»",
        "-----BEGIN PGP SIGNED MESSAGE-----",
    ),
    ("CIFRADO.base64", f"«CIFRADO:{BLOCK}»", "modulos/fiscal/" * 9),
    ("SEGREDO.armoured", "«SEGREDO:-----BEGIN PRIVATE KEY-----»", "falta a chave privada"),
    ("SEGREDO.vendor_prefix", "usei «SEGREDO:ghp_inventadoinventado»", "o prefixo ghp_ sumiu"),
    ("SEGREDO.url_credentials", "redis://«SEGREDO::tatu»@cache/0", "http://cache:6379/a@b"),
    (
        "SEGREDO.url_path",
        "example.com/api/webhooks/«SEGREDO:20/in7ven8ta9do1»",
        "example.com/api/webhooks/novo",
    ),
    ("SEGREDO.after_colon", "db:5432:loja:«SEGREDO:leitor:tatubola»", "veja db:5432:loja"),
    ("SEGREDO.authorization", "Authorization: Token «SEGREDO:inventado»", "Authorization: Token xxxxxxxx"),
    (
        "SEGREDO.app_password",
        "senha de app: «SEGREDO:qwrt zxcv plkj mnbv»",
        "senha de app para cada nova loja",
    ),
    ("SEGREDO.name", "minha senha é «SEGREDO:Fernando»", "minha senha é pessoal"),
    ("SEGREDO.bearer", "basic «SEGREDO:aw52zw50ywrv»", "basic authentication"),
    ("SEGREDO.bearer", "Bearer «SEGREDO:inventado.2031.vale»", "Bearer ausente"),
    ("SEGREDO.labelled_token", "o token é «SEGREDO:q7Zx81LmP0aa42»", "o token é da versão 2.10.3"),
    ("SEGREDO.labelled_token", "token de integração: «SEGREDO:9f8e7d6c5b4a»", "token de integração vencido"),
    (
        "SEGREDO.backup_codes",
        "os códigos de backup são «SEGREDO:1A2B-3C4D e 5E6F-7G8H»",
        "os códigos de backup falham desde 20300102",
    ),
    ("SEGREDO.long_key", "a serial é «SEGREDO:aw52zw50ywrvaw52zw50»", "a porta serial é COM3"),
    ("SEGREDO.licence", "licença «SEGREDO:AAA-2031-BBBB-77CC»", "licença pré-paga vencida"),
    ("SEGREDO.one_time_code", "o otp foi «SEGREDO:2040»", "o otp dá erro 2040"),
    ("SEGREDO.sms_code", "chegou por sms o código «SEGREDO:204060»", "o código 204060 está sem estoque"),
    ("SEGREDO.sms_code", "token «SEGREDO:204060»", "token 401"),
    ("SEGREDO.assigned", "senha: «SEGREDO:Xk9&R2z=4»", "senha: erro 401"),
    ("SEGREDO.assigned", "senha: «SEGREDO:Abc<1234»", "password: get(2)"),
    ("SEGREDO.assigned", "a senha é «SEGREDO:Mudar 2024»", "a senha é de 2024"),
    (
        "SEGREDO.column",
        "Senha | «SEGREDO:tapioca»\nSistema | Financeiro\nSetor | Compras",
        "Troquei a senha, reiniciei, nada\nAbri o sistema, cliquei, travou",
    ),
    ("SEGREDO.card_code", "cvv «SEGREDO:123»", "cvv de 3 dígitos"),
    ("SEGREDO.remote_id", "anydesk «SEGREDO:200 300 400»", "anydesk 7.1.13"),
    ("SEGREDO.spaced_id", "meu id «SEGREDO:200 300 400»", "meu id 2003"),
    ("SEGREDO.random", "mandei «SEGREDO:r5Yj3Wn8Qc2Uk7Mv4Sd9Gx6T»", "mandei X509Sha256RsaSigner"),
    (
        "SEGREDO.element",
        '<item name="SmtpSenha">\n  <value>«SEGREDO:tatu»</value>',
        "<SenhaMax>120</SenhaMax>",
    ),
    ("SEGREDO.named", '<add key="SenhaBanco" value="«SEGREDO:tatu»"/>', '<add key="Banco" value="loja"/>'),
    ("SEGREDO.query", "/entrar?u=caixa&p=«SEGREDO:tatu»&v=2", "/lista?u=caixa&p=2"),
    ("SEGREDO.connection", "Server=db;Pwd=«SEGREDO:tatu bola»;Pooling=true", "Server=db;Pwd=;Pooling=true"),
    ("SEGREDO.setting", "DBPASS=«SEGREDO:ta;tu»", "SalvarSenha=Sim\nPWD=/home/app\nbypass=ativo"),
    ("SEGREDO.quoted", '"SenhaBD"="«SEGREDO:tatu»"', '"PasswordHint"="animal"'),
    ("SEGREDO.label", "X-Auth-Token: «SEGREDO:Sabia6» e nada", "X-Auth-Token: ausente"),
    ("SEGREDO.call", "define('DB_PASSWORD', '«SEGREDO:tatu»');", "define('DB_NAME', 'loja');"),
    ("SEGREDO.directive", "ldap_version 3\nbindpw «SEGREDO:tatu»", "PasswordAuthentication yes"),
    ("SEGREDO.flag", "keytool -storepass «SEGREDO:tatu» -list", "docker login --password-stdin registro"),
    ("SEGREDO.command", "mongodump -u root -p '«SEGREDO:tatu»'", "pg_dump -p 5432 loja"),
    ("SEGREDO.column", "Loja | Cota | Senha\nsul | | «SEGREDO:tatu»", "Loja | Data da senha\nsul | ontem"),
    (
        "SEGREDO.insert",
        "insert into u (id, senha) values (1, md5('«SEGREDO:tatu»'))",
        "(senha) values (null)",
    ),
    ("SEGREDO.judged_word", "Qual a senha do cofre? «SEGREDO:alambique»", "Qual a senha do cofre? Não sei."),
    ("SEGREDO.judged_mixed", "deixei «SEGREDO:Trocar@456»", "A senha foi trocada às 08:00h, ver SUP-4821"),
    ("SEGREDO.judged_number", "a senha é «SEGREDO:7351»", "a senha dá erro 7351"),
    ("SEGREDO.judged_phrase", 'a senha é "«SEGREDO:meu gato mia»"', 'a senha dá "acesso negado"'),
    (
        "SEGREDO.repeated",
        "senha: «SEGREDO:alambique»\n" + "Fim. " * 60 + "«SEGREDO:alambique»",
        "o alambique",
    ),
    (
        "NASCIMENTO.key",
        "Turma | Dt. Nasc.\nsul | «NASCIMENTO:08042020»",
        "Turma | Dt. Início\nsul | 08/04/2020",
    ),
    ("TELEFONE.key", '{"foneContato": "«TELEFONE:15500100»"}', '{"tipoFone": "2"}'),
    ("CPF.key", "<nrCpfTrab>«CPF:1020304»</nrCpfTrab>", "<nrCpfTrab>vazio</nrCpfTrab>"),
    ("PIS.key", "PIS;Linha;Motivo\n«PIS:102030405»;1;erro", "Valor PIS;Linha\n1020.30;1"),
    ("CNS.key", "Linha;CNS;UF\n1;«CNS:102030405»;SP", "Linha;CNS;UF\n1;falta;SP"),
    ("CNH.key", "Linha;CNH;UF\n1;«CNH:102030405»;SP", "Linha;Tipo CNH;UF\n1;AB;SP"),
    ("CEP.key", "Linha;CEP;UF\n1;«CEP:1020304»;SP", "Linha;CEP;UF\n1;;SP"),
    ("RG.key", "Linha | RG | UF\n12 | «RG:4829173» | SP", "Linha | RG | UF\n12 | ausente | SP"),
    ("DOCUMENTO.key", "Linha,Matr.,Setor\n1,«DOCUMENTO:40871»,compras", "Linha,Matr.,Setor\n1,nova,compras"),
    ("CONTA.key", "Linha;Agência;UF\n1;«CONTA:1020»;SP", "Linha;Agência;UF\n1;centro;SP"),
    ("PLACA.key", "Linha;Placa;UF\n1;«PLACA:abc5120»;SP", "Linha;Placa;UF\n1;sem;SP"),
    ("PIX.key", "Linha;Pix;UF\n1;«PIX:1020304050»;SP", "Linha;Pix;UF\n1;ativo;SP"),
    ("ENDERECO.key", "Logradouro;Loja\n«ENDERECO:das gaivotas»;sul", "Logradouro;Loja\nvazio;sul"),
    ("LOGIN.key", "Login;Loja\n«LOGIN:pardal»;sul", "Login;Loja\nsuporte;sul"),
    ("PESSOA.key", '{"nomeMae": "«PESSOA:flor do campo»"}', '{"nomeProduto": "flor do campo"}'),
]


@pytest.mark.parametrize(("name", "case", "text"), NAMED, ids=[row[0] for row in NAMED])
def test_each_recogniser_fires_by_name_and_spares_its_near_miss(name: str, case: str, text: str) -> None:
    assert masked(written(case)) == expected(case)
    assert name in fired(written(case))
    assert masked(text) == text


@pytest.mark.parametrize(
    "case",
    [
        '<add value="«SEGREDO:jaca mole»" key="SmtpPassword"/>',
        "<key>Password</key>\n<string>«SEGREDO:tatu»</string>",
        "env:\n  - name: DB_PASSWORD\n    value: «SEGREDO:tatu»",
        "usei o PIN «SEGREDO:7351» três vezes",
        "Cookie: loja_session=«SEGREDO:0a1b2c3d4e5f6a7b»; tema=claro",
        "chave compartilhada «SEGREDO:tatu-Bola-77», tipo L2TP",
        "db:\n  password: «SEGREDO:tatu»\n  pool: 5",
        'payload "{\\"senha\\":\\"«SEGREDO:tatu»\\"}"',
        "mount -o user=loja,password=«SEGREDO:tatu»,vers=3.0",
        "ldapsearch -x -w «SEGREDO:tatu» e nada",
        "net use Z: \\\\srv\\fiscal «SEGREDO:tatu» /persistent:yes",
        "sincroniza -u loja -p «SEGREDO:tatu77» -v",
        'echo "«SEGREDO:tatu»" | sudo -S reboot',
        "define( 'DB_PASSWORD', '«SEGREDO:tatu»' );\ndefine( 'DB_CHARSET', 'utf8mb4' );",
        "smtp.password=«SEGREDO:tatu»\nsmtp.port=587\nDB_NAME=erp2024",
        "API_TOKEN=«SEGREDO:tatubolinha»\npassword_encryption = scram-sha-256",
        "rocommunity «SEGREDO:tatu» default",
        "7z a -p«SEGREDO:tatu» notas.7z",
        'mysqli_connect("db", "loja", "«SEGREDO:tatu»", "vendas");',
        "jdbc:oracle:thin:loja/«SEGREDO:tatu»@db:1521:orcl",
        "https://example.com/«SEGREDO:bot10020030:AAinventadoinventado»/sendMessage",
        "https://example.com/redefinir-senha/«SEGREDO:in7ven8ta9do1»?lang=pt",
        "digita «SEGREDO:alambique» quando pedir a senha",
        "||Loja||Senha||\n|sul|«SEGREDO:tatu»|",
        "| Loja | Senha |\n|---|---|\n| sul | «SEGREDO:tatu» |",
        "LOJA SENHA\n---- -----\nsul «SEGREDO:tatu»",
        "Acessos\nloja;senha;turno\nsul;;noite\nnorte;«SEGREDO:tatu»;",
        "[09:12] Suporte: qual a senha do cofre?\n[09:13] Loja Sul: «SEGREDO:alambique»",
        "Podem testar, «SEGREDO:alambique» é a senha.",
        'Digitei a senha que veio ("«SEGREDO:alambique»") e nada.',
        "o wifi é «SEGREDO:bolodecenoura» tudo junto",
    ],
)
def test_a_secret_goes_in_any_structure_and_any_place_beside_its_label(case: str) -> None:
    assert extract(written(case), NO_RULES).text == expected(case)


@pytest.mark.parametrize(
    "thread",
    [
        ["Qual é a senha do certificado?\n\nAtt,\nSuporte", "Bom dia,\n\né «SEGREDO:alambique»."],
        ["Pode me passar a senha?", "Só um minuto", "«SEGREDO:alambique»"],
        ["Ontem «SEGREDO:alambique» servia.", "Oi", "A senha é «SEGREDO:alambique»."],
        ["Resetei a senha, pode testar?", "Funcionou, obrigada!"],
        ["Qual é a senha?", "Não sei.", "Em qual loja?", "Itaquera"],
        ["senha: «SEGREDO:janela»", "A janela fecha sozinha."],
    ],
)
def test_a_password_goes_from_the_next_message_and_from_the_whole_thread(thread: list[str]) -> None:
    extracted = extract_thread([written(each) for each in thread], NO_RULES)
    assert [each.text for each in extracted] == [expected(each) for each in thread]


@pytest.mark.parametrize("text", ["Qual é a senha?", "A minha senha é"])
def test_an_answer_is_read_after_the_earlier_turn(text: str) -> None:
    answer = extract_thread([text, "alambique"], NO_RULES)[1]
    assert (answer.text, answer.recognisers) == ("[SEGREDO]", ("SEGREDO.next_message",))


def test_an_attachment_loses_a_password_that_a_message_gave() -> None:
    attached = [extract("conectando com alambique", NO_RULES)]
    file = extract_thread(["A senha é alambique."], NO_RULES, attached=attached)[-1]
    assert (file.text, file.reasons) == ("conectando com [SEGREDO]", ("secret",))
