import pytest

from kb_assets_tests.cleaning.masking import expected, masked, written


@pytest.mark.parametrize(
    "case",
    [
        "é o «CPF:111.444.777-35», ou «CPF:11144477735», ou «CPF:111 444 777 35»",
        "o cpf dela é «CPF:11144477700»",
        "recibo_«CPF:11144477735».pdf",
        "filial «CNPJ:11.222.333/0001-81» e «CNPJ:11222333000181»",
        "filial «CNPJ:12.ABC.345/01DE-35» e «CNPJ:12ABC34501DE35»",
        "autos «PROCESSO:0000123-45.2030.8.26.0001»",
        "PIS «PIS:120.00000.00-1», cartão SUS «CNS:700 0000 0000 0001»",
        "RG nº «RG:MG-10.200.300», CNH «CNH:01020304050»",
        "OAB/SP «DOCUMENTO:100.200», passaporte «DOCUMENTO:AA100200»",
        "passou «CARTAO:4111 1111 1111 1111» validade «CARTAO:01/31»",
        "ag «CONTA:1020-3» c/c «CONTA:40.506-X»",
        "no cadastro está «CONTA:1020-3 / 40506-7»",
        "chave pix «PIX:00000000-1111-4222-8333-444444444444»",
        "placa «PLACA:abc-1234» e o «PLACA:XYZ1K23»",
        "para «EMAIL:a.b+c@example.com.br» e «EMAIL:ab arroba example ponto com»",
        "«TELEFONE:(11) 95550-0100», «TELEFONE:+55 21 5550 0101» ou «TELEFONE:31955500102»",
        "meu zap «TELEFONE:9 5550.0100»",
        "tel://«TELEFONE:2025550102», tel:«TELEFONE:202-555-0100» ou «TELEFONE:(202) 555-0101»",
        "RG da mãe «RG:10.200.300-4» e do filho «RG:20300400»",
        "«PESSOA:Danilo Resende»;«CPF:11144477700»",
        "depositei no Bradesco «CONTA:1020 40506-7»",
        "está errado, o certo é «NASCIMENTO:02/05/1970»",
        "a ficha da «PESSOA:Luciana» («NASCIMENTO:02/05/48») sumiu",
        "mora na «ENDERECO:Gaivotas 900 ap 12», «CEP:88500000»",
        "fica na «ENDERECO:rua 7, casa 2» e não recebe",
        "foi o «LOGIN:jmoreira» ou a «LOGIN:luciana.balcao»",
        "pode desbloquear o «LOGIN:estoque04»?",
        "usuário: «LOGIN:portaria» senha: «SEGREDO:Verde77»",
        "APP_USER=«LOGIN:padaria»",
        "ssh «LOGIN:copias»@«IP:192.0.2.10»",
        "servidor «IP:192.0.2.10»:5432 e «IP:2001:db8::1234»",
        "usuário «LOGIN:caixa.noite» e o «LOGIN:tvalenca7»",
        "bloquear os usuários «LOGIN:jmoreira» e «LOGIN:fat03»",
        "«LOGIN:[~alguem]» veja C:\\Users\\«LOGIN:zk9»\\app e /home/«LOGIN:zk9»/app",
        "entregar na «ENDERECO:Rua Dr. Abel Pires, 12, apto 3, Vila Rica - Lages/SC», CEP «CEP:88500-000»",
        "mora na «ENDERECO:av das gaivotas 900 bloco b» e não recebe",
        "fica no «ENDERECO:Condomínio Vale Verde, casa 9» e não recebe",
        "ela é de «NASCIMENTO:02/05/1950» e o login «LOGIN:20300001» não entra",
        "nascida em «NASCIMENTO:2 de maio de 1970»",
        "nasci em «NASCIMENTO:02/05/70» mas consta «NASCIMENTO:05/02/70»",
        "cod;nasc;fone\n7;«NASCIMENTO:02/05/1970»;«TELEFONE:55500100»",
        "insert into t (cod, rg) values (7, '«RG:1020304»');",
    ],
)
def test_personal_data_goes(case: str) -> None:
    assert masked(written(case)) == expected(case)


@pytest.mark.parametrize(
    "text",
    [
        "ver chamado 123456, SUP-48213 e SUP-4821",
        "protocolo 11144477735",
        "afastado com CID 6A70",
        "pedido 31955500102",
        "versão 10.4.2.18, antes na 10.4.1.7, com Oracle 12.2.0.1",
        "ORA-00942, S-1200 e rejeição 539",
        "exercício 2030-2031, total de R$ 1.234.567,89",
        "o CPF não valida desde 01/02/2030",
        "conta contábil 1.1.02.001",
        "t=1325376000 em 127.0.0.1:8080",
        "0x7fff90cc3000 <7F6C14CC-0169-3F1B-B89C>",
        "ligue 0800 555 0100",
        "o usuário clicou e o login falhou para o usuário admin",
        "icone@2x.png e @Override",
        "na rua não funciona há 3 dias",
        "admitido em 02/05/2010",
        "admitido em 02/05/1995, pela Portaria 12, de 03/04/1994",
        "a data sai 01/01/1970",
        "o banco recusou o nosso número 1020304-5",
        "o usuário não abre a tabela tb_notas no caixa02",
        "phone 10.2.1234 and the user swipes",
    ],
)
def test_technical_numbers_stay(text: str) -> None:
    assert masked(text) == text
