"""The report as one page, with numbers and dates as Brazilians write them."""

import tomllib
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any

import jinja2

_FOLDER = Path(__file__).parent
_SWAP_SEPARATORS = str.maketrans(",.", ".,")


def render(facts: dict[str, Any], timezone: tzinfo) -> str:
    words = tomllib.loads((_FOLDER / "report_words.toml").read_text(encoding="utf-8"))

    def moment(value: datetime | None) -> str:
        return f"{value.astimezone(timezone):%d/%m/%Y %H:%M}" if value else "—"

    def in_words(code: str, subject: str) -> str:
        return str(words[subject].get(code, code))

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": _number, "percent": _percent, "moment": moment, "words": in_words}
    return environment.get_template("report.html.jinja").render(facts, timezone=timezone)


def _number(value: float, decimals: int = 0) -> str:
    return f"{value:,.{decimals}f}".translate(_SWAP_SEPARATORS)


def _percent(share: float) -> str:
    return f"{_number(100 * share, 2)}%"
