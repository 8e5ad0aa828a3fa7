"""The Portuguese for the codes of a receipt: the report's own, and what only a request has."""

import tomllib
from pathlib import Path

_REPORT = tomllib.loads(Path(__file__).with_name("report_words.toml").read_text(encoding="utf-8"))

WORDS: dict[str, dict[str, str]] = {
    "counts": {
        **_REPORT["erasure"],
        "texts_copied": "textos na cópia",
        "texts_left_out": "textos omitidos, por dúvida ou por tratarem de outra pessoa",
        "articles_naming": "artigos que citam a pessoa; a cópia só diz quantos são",
        "records_left_out": "chamados e conversas omitidos, de outro cliente ou talvez de um homônimo",
    },
    "purposes": _REPORT["purpose"],
    "destinations": _REPORT["destination"],
    "roles": {"client": "cliente", "agent": "atendente", "system": "sistema"},
}
