"""Invented messages that the audit passes through the real cleaning path, to prove that it is working.

Each is plain on purpose: it needs no directory and no name model, and holds in either language setting.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Canary:
    routine: str  # "secrets" or "personal_data"
    kind: str
    sentence: str
    planted: str  # This value must not survive cleaning.

    @property
    def text(self) -> str:
        return self.sentence.format(self.planted)


# The key is built from parts, so that scanners of source code do not take it for a real key.
_INVENTED_KEY = "ghp" + "_" + "Canario7Inventado3Nunca9Emitido5Xq2W"

CANARIES: tuple[Canary, ...] = (
    Canary("secrets", "password", "O relatório não abre neste acesso, senha: {}", "Canario#7294"),
    Canary("secrets", "password_on_next_line", "O relatório não abre.\nSenha:\n{}", "Pintassilgo5831"),
    Canary(
        "secrets",
        "connection_string",
        "A conexão falha com Server=erp;Password={};Pooling=true",
        "Sabia4Laranja7",
    ),
    Canary("secrets", "url_password", "A carga falha em ftp://carga:{}@arquivos/entrada", "Curio8Azul26"),
    Canary("secrets", "api_key", "A integração recusa o token {} desde ontem.", _INVENTED_KEY),
    Canary("secrets", "remote_access_id", "A tela trava no caixa, AnyDesk {} para conferir.", "731 508 264"),
    Canary("personal_data", "cpf", "A folha não calcula para o CPF {} neste mês.", "529.310.846-89"),
    Canary("personal_data", "cnpj", "A nota para o CNPJ {} foi rejeitada.", "73.918.264/0001-00"),
    Canary("personal_data", "process", "O processo {} não aparece na consulta.", "0041873-19.2021.5.09.0664"),
    Canary("personal_data", "pis", "O PIS {} não é aceito no cadastro.", "163.48207.59-6"),
    Canary("personal_data", "card", "O pagamento com o cartão {} foi recusado.", "4929 5173 0864 2217"),
    Canary(
        "personal_data", "email", "O boleto não chega em {} desde ontem.", "canario.belga@viveiro.example"
    ),
    Canary("personal_data", "phone", "O aviso não chega no celular {} desde ontem.", "(47) 99612-0358"),
    Canary("personal_data", "name", "O holerite da Sra. {} saiu em branco.", "Filomena Peixoto Tavares"),
)
