"""How results are written: JSON for programs, and tables in which a ticket's text stays text."""

import dataclasses
import json
import re
from collections.abc import Container, Iterable, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any
from uuid import UUID

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from kb_assets.errors import KbError

Json = Annotated[bool, typer.Option("--json", help="Write JSON, for programs.")]

_INDENT = 3
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def plain(value: object, style: str = "") -> Text:
    """Neither markup nor a terminal escape in `value` takes effect."""
    if isinstance(value, datetime):
        value = f"{value.astimezone():%Y-%m-%d %H:%M}"
    elif isinstance(value, int) and not isinstance(value, bool):
        value = f"{value:,}"
    return Text(_CONTROL.sub("", "" if value is None else str(value)), style)


def say(line: str, style: str = "", stderr: bool = False) -> None:
    console(stderr).print(plain(line, style), soft_wrap=True)


def show_indented(text: Text, stderr: bool = False) -> None:
    """Wrapped on a terminal. In a pipe, lines stay whole, for the program that reads them."""
    screen = console(stderr)
    lines = text.wrap(screen, screen.width - _INDENT) if screen.is_terminal else text.split()
    for line in lines:
        screen.print(Text(" " * _INDENT) + line, soft_wrap=True)
    screen.print()


def show_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, show_header=any(columns), header_style="dim", padding=(0, 0, 0, 2))
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    say(title, "bold")
    console().print(table)
    say("")


def rate(share: dict[str, Any] | str, unit: str = "texts") -> str:
    if isinstance(share, str):
        return share
    low, high = share["interval"]
    return f"{share[unit]}/{share['of']} ({low:.1%} to {high:.1%})"


def write_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, default=_encode), flush=True)


def _encode(value: Any) -> object:
    if isinstance(value, UUID):
        return str(value)
    return value.isoformat() if isinstance(value, date) else dataclasses.asdict(value)


def cost_line(report: dict[str, Any]) -> str:
    return (
        f"Asked {report['asked']:,} times, for US$ {report['dollars']:.2f}; {report['cached']:,} were cached."
    )


def explain_no_answers(codes: Container[str | None]) -> None:
    """Give the cause and the remedy for each code that means that a chat model gave no answer."""
    from kb_assets.models.no_answer import EXPLANATIONS

    for code, explanation in EXPLANATIONS.items():
        if code in codes:
            say(f"{explanation} [{code}]", "yellow", stderr=True)


def check_page_name(file: Path | None) -> None:
    # `kb report history.jsonl` must not write over the history.
    if file and file.suffix.lower() not in (".html", ".htm"):
        raise KbError("bad_usage", "The report is an HTML page. Give a file name that ends in .html.")
