"""A spreadsheet as articles, one to a row."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, Self

from kb_assets.errors import KbError
from kb_assets.sources.articles.documents import text_of_html
from kb_assets.sources.articles.entry import Entry
from kb_assets.sources.tables.cells import read_text
from kb_assets.sources.tables.header import ROWS_SEARCHED
from kb_assets.sources.tables.workbook import sheets_in
from kb_assets.vocabulary import key, keys

MAX_ROWS = 5000
_MAX_UNPACKED_BYTES, _MAX_CELLS = 50_000_000, 1_000_000
_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'\A"?sep=.{1,3}\n', re.IGNORECASE)
_HTML = re.compile(r"\A<(?:p|div|h\d|ul|ol|table)\b.*>\Z|</(?:li|td)>", re.IGNORECASE | re.DOTALL)
# The first name that a header has wins.
_TITLES = keys(
    "título, title, título do artigo, article title, pergunta, perguntas, question, dúvida, assunto, subject, "
    "nome do artigo, nome, name, problema, problem, tópico, topic, artigo, article"
)
_BODIES = keys(
    "texto, text, conteúdo, content, corpo, body, texto do artigo, conteúdo do artigo, corpo do artigo, "
    "article body, html body, resposta, respostas, answer, artigo, article"
)
# Without a body, each of these is a section under its own heading.
_SECTIONS = keys(
    "problema, problem, sintoma, sintomas, symptom, descrição, description, causa, cause, solução, solution, "
    "resolução, resolution, procedimento, procedure, passos, passo a passo, steps, observações, notes"
)


class _Columns(NamedTuple):
    names: list[str]
    title: int
    parts: list[int]

    @classmethod
    def of(cls, cells: list[str]) -> Self | None:
        names = [key(cell[:100]) for cell in cells]
        title = next((names.index(name) for name in _TITLES if name in names), None)
        body = [names.index(name) for name in _BODIES if name in names and names.index(name) != title][:1]
        sections = [place for place, name in enumerate(names) if name in _SECTIONS and place != title]
        return cls(cells, title, sorted(body + sections)) if title is not None and body + sections else None

    def entry(self, cells: list[str], place: str) -> Entry:
        cells = cells + [""] * len(self.names)
        parts = [(self.names[each].strip(), text) for each in self.parts if (text := _text(cells[each]))]
        text = "\n\n".join(
            f"## {name}\n\n{text}" if len(parts) > 1 and key(name) in _SECTIONS else text
            for name, text in parts
        )
        return Entry(" ".join(cells[self.title].split()), text, place)


def from_csv(text: str) -> list[Entry]:
    text = _DECLARED.sub("", text)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for separator in _SEPARATORS:
        if not any(map(_Columns.of, islice(_split(text, separator, strict=False), ROWS_SEARCHED))):
            continue
        try:
            return _bounded(_entries(_split(text, separator, strict=True), "", is_delimited=True))
        except csv.Error:
            raise KbError(
                "broken_quotes",
                "A quote is never closed, so the rows cannot be told apart. Save the file again.",
            ) from None
    raise _no_header()


def from_workbook(content: bytes) -> list[Entry]:
    """Every sheet that has the header counts."""
    is_xlsx = False  # Only this format's size can be checked before it is read.
    with (
        suppress(zipfile.BadZipFile, ValueError, NotImplementedError),
        zipfile.ZipFile(io.BytesIO(content)) as archive,
    ):
        is_xlsx = "xl/workbook.xml" in archive.namelist()
    if not is_xlsx:
        raise KbError(
            "unreadable_file", "The file is not a workbook, or has a password. Save it again as .xlsx."
        )
    try:
        sheets = sheets_in(io.BytesIO(content), "The workbook", _MAX_UNPACKED_BYTES, _MAX_CELLS)
    except KbError as error:
        code = "file_too_large" if error.code == "source_too_large" else "unreadable_file"
        raise KbError(code, error.message) from None
    tables = {name: rows for name, rows in sheets.items() if any(map(_Columns.of, rows[:ROWS_SEARCHED]))}
    if not tables:
        raise _no_header()
    return _bounded(
        entry for name, rows in tables.items() for entry in _entries(rows, f"{name}!" * (len(tables) > 1))
    )


def _split(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _entries(rows: Iterable[list[str]], sheet: str, is_delimited: bool = False) -> Iterator[Entry]:
    columns = None
    for number, cells in enumerate(rows, 1):
        if not columns:
            columns = _Columns.of(cells)
        elif any(map(str.strip, cells)) and [each.strip("\ufeff") for each in cells] != columns.names:
            entry = columns.entry(cells, f"{sheet}{number}")
            # A separator outside quotes has cut the text short.
            is_cut = is_delimited and any(map(str.strip, cells[len(columns.names) :]))
            yield entry._replace(fault="stray_cells") if is_cut else entry


def _text(cell: str) -> str:
    """A helpdesk exports its articles as HTML. Cleaning takes a stray tag out of plain text, and keeps its lines."""
    text = read_text(cell.replace("_x000D_", ""))
    return text_of_html(text) if _HTML.search(text) else text


def _bounded(entries: Iterable[Entry]) -> list[Entry]:
    found = list(islice(entries, MAX_ROWS + 1))
    if len(found) > MAX_ROWS:
        raise KbError("file_too_large", f"A spreadsheet may have {MAX_ROWS:,} articles. Split it.")
    return found


def _no_header() -> KbError:
    return KbError(
        "no_header",
        f"None of the first {ROWS_SEARCHED} rows names a title and a text. "
        "Call those columns Título and Texto, or Title and Text.",
    )
