import base64

import pytest

from kb_assets.cleaning.pipeline import extract, extract_again
from kb_assets_tests.cleaning.masking import NO_RULES, expected, written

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
    ],
)
def test_talk_about_secrets_stays(text: str) -> None:
    assert extract(text, NO_RULES).text == text
