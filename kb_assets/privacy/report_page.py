"""The report as one page, with numbers and dates as Brazilians write them."""

import tomllib
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any

import jinja2

from kb_assets.models.spec import Spec
from kb_assets.outbound.providers import provider_of

_FOLDER = Path(__file__).parent
WORDS = tomllib.loads((_FOLDER / "report_words.toml").read_text(encoding="utf-8"))
STYLES = (_FOLDER / "report.css").read_text(encoding="utf-8")
_DOCUMENT = """<!doctype html>
<html lang="pt-BR">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Relatório de proteção de dados</title>
<style>
{styles}</style>
</head>
<body>
{body}
</body>
</html>
"""
_SWAP_SEPARATORS = str.maketrans(",.", ".,")


def render(facts: dict[str, Any], timezone: tzinfo) -> str:
    """Give the report's HTML, which has no style of its own, so that the server's page can show it too."""

    def moment(value: datetime | None) -> str:
        return f"{value.astimezone(timezone):%d/%m/%Y %H:%M}" if value else "—"

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": _number,
        "percent": _percent,
        "moment": moment,
        "words": _in_words,
        "named": _named,
        "recipient": _recipient,
    }
    return environment.get_template("report.html.jinja").render(facts, timezone=timezone, words=WORDS)


def as_document(body: str) -> str:
    return _DOCUMENT.format(styles=STYLES, body=body)


def _in_words(code: str, subject: str) -> str:
    return str(WORDS[subject].get(code, code))


def _named(embedder: str) -> str:
    """Say what an embedder is, such as `api:NAME,dimensions=256`."""
    spec = Spec.parse(embedder)
    return f"{_in_words(spec.kind, 'embedder')} {spec.model}".strip()


def _recipient(destination: str) -> str:
    provider = provider_of(destination)
    return f"{provider} ({destination})" if provider else _in_words(destination, "destination")


def _number(value: float, decimals: int = 0) -> str:
    return f"{value:,.{decimals}f}".translate(_SWAP_SEPARATORS)


def _percent(share: float) -> str:
    return f"{_number(100 * share, 2)}%"
