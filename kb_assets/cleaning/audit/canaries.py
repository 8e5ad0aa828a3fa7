"""Invented messages that the audit passes through the real cleaning path, to prove that it is working.

Each is plain on purpose: it needs no directory and no name model, and holds in either language setting.
"""

from typing import NamedTuple


class Canary(NamedTuple):
    routine: str
    kind: str
    sentence: str
    planted: str  # This value must not survive cleaning.

    @property
    def text(self) -> str:
        return self.sentence.format(self.planted)


# The key is built from parts, so that scanners of source code do not take it for a real key.
_INVENTED_KEY = "ghp" + "_" + "Canario7Inventado3Nunca9Emitido5Xq2W"

_SECRETS = (
    ("password", "O relatório não abre neste acesso, senha: {}", "Canario#7294"),
    ("password_on_next_line", "O relatório não abre.\nSenha:\n{}", "Pintassilgo5831"),
    ("connection_string", "A conexão falha com Server=erp;Password={};Pooling=true", "Sabia4Laranja7"),
    ("url_password", "A carga falha em ftp://carga:{}@arquivos/entrada", "Curio8Azul26"),
    ("api_key", "A integração recusa o token {} desde ontem.", _INVENTED_KEY),
    ("remote_access_id", "A tela trava no caixa, AnyDesk {} para conferir.", "731 508 264"),
    ("escaped", r"O envio falha com {{\"senha\":\"{}\"}} no corpo.", "Tuiuiu6Branco3"),
    ("in_markup", "O painel não abre, **senha:** `{}`", "Azulao#4418"),
)
_PERSONAL = (
    ("cpf", "A folha não calcula para o CPF {} neste mês.", "529.310.846-89"),
    ("cnpj", "A nota para o CNPJ {} foi rejeitada.", "73.918.264/0001-00"),
    ("process", "O processo {} não aparece na consulta.", "0041873-19.2021.5.09.0664"),
    ("pis", "O PIS {} não é aceito no cadastro.", "163.48207.59-6"),
    ("card", "O pagamento com o cartão {} foi recusado.", "4929 5173 0864 2217"),
    ("email", "O boleto não chega em {} desde ontem.", "canario.belga@viveiro.example"),
    ("phone", "O aviso não chega no celular {} desde ontem.", "(47) 99612-0358"),
    ("name", "O holerite da Sra. {} saiu em branco.", "Filomena Peixoto Tavares"),
    ("percent_encoded", "Falha em /busca?q={} hoje.", "coleiro%40viveiro.example"),
    ("quoted_printable", "O aviso n=C3=A3o chega a {}", "trinca=40viveiro.example"),
    ("wrapped", "A ficha {} não abre.", "418.273.\n905-14"),
)
CANARIES = [Canary("secrets", *row) for row in _SECRETS]
CANARIES += [Canary("personal_data", *row) for row in _PERSONAL]
