"""Reads a file of the desk's own questions. An error names a line and a cause, and never quotes the file."""

import re
from collections.abc import Iterator
from datetime import tzinfo
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from kb_assets.errors import KbError
from kb_assets.search.question import MAX_QUESTION_CHARACTERS, Question
from kb_assets.sources.column_map import ColumnMap
from kb_assets.sources.jsonl import JsonLinesSource, parse_object
from kb_assets.sources.refusal import Refusal
from kb_assets.sources.source import readable
from kb_assets.sources.tables.cells import read_number_or_key, read_text
from kb_assets.sources.tables.delimited import Delimited
from kb_assets.sources.tables.header import Shape
from kb_assets.sources.tables.table import Table
from kb_assets.sources.tables.workbook import WORKBOOK_SUFFIXES, choose_sheet, read_sheets
from kb_assets.ticket import by_name
from kb_assets.vocabulary import key

MAX_BYTES = 5_000_000
MAX_QUESTIONS = 2000
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_DELIMITED_SUFFIXES = (".csv", ".tsv", ".txt")
_COLUMNS = {
    "text": ("question, questions, description", "pergunta, perguntas, texto, descrição, problema, dúvida"),
    "title": ("subject", "título, assunto"),
    "relevant": (
        "tickets, right tickets, ticket",
        "chamados, chamados certos, chamados corretos, chamados relevantes, relevantes, chamado certo, "
        "chamado correto, chamado",
    ),
}
_SHAPE = Shape("messages", _COLUMNS, ("text", "relevant"), ColumnMap())
_BETWEEN_TICKETS = re.compile(r"[,;|\s]+")
_NO_TICKET = ("", "e", "and", "nenhum", "none")
# A Brazilian spreadsheet takes 1,234 for a fraction, which cannot then be told from ticket 1.234.
_DOTTED = re.compile(r"#?\d+\.(?!0$)[\d.]+")

# By reason code, the readers' own among them: the check records only a code and a line.
_CAUSES = {
    "missing_source": "there is no such file. Check the path",
    "unreadable_source": "this account may not read it. Check its permissions",
    "unsupported_source": "it is not a .csv, .xlsx or .jsonl file. Save it as one",
    "source_too_large": f"it is over {MAX_BYTES // 10**6} MB or {MAX_QUESTIONS:,} questions. Shorten it",
    "broken_source": "it is cut short, has a password or has a quote that is never closed. Save it again",
    "wrong_encoding": "it is not UTF-8. Save it as UTF-8",
    "no_header": "it has no header with the columns pergunta and chamados. Add one",
    "ambiguous_sheet": "several sheets have questions. Join them in one",
    "ambiguous_column": "two columns have the same name. Join them in one",
    "no_questions": "it has no questions. Add some",
    "bad_json": "it is not one JSON object in UTF-8. Write one a line",
    "bad_row": "it has a stray quote or more cells than the header. Put a cell that holds the separator in quotes",
    "bad_field": "its text, title or a filter has a value of the wrong kind. See the filters of `kb search`",
    "empty_question": "the question is empty. Describe the problem under `text` or `pergunta`",
    "question_too_long": f"the question is over {MAX_QUESTION_CHARACTERS:,} characters. Shorten it",
    "question_held": "the question could not be cleaned. Shorten or reword it",
    "bad_ticket": "a ticket is neither an id nor a key. Write ids without dots, with semicolons between them",
    "unknown_ticket": "it names a ticket that the base does not have. Correct it, or load that ticket",
}


def fault_in(file: object, reason: str, line: int = 0) -> str:
    return f"{file}{f', line {line}' if line else ''}: {_CAUSES.get(reason, 'it cannot be read')}."


class BadFile(KbError):
    def __init__(self, path: Path, reason: str, line: int = 0) -> None:
        super().__init__(reason, fault_in(path, reason, line))
        self.line = line


class Written(NamedTuple):
    line: int
    question: Question  # Not cleaned yet.
    tickets: list[int | str]  # Ids and keys. None at all means that the base has no answer.


def read_questions(path: Path, timezone: tzinfo) -> list[Written]:
    try:
        records = list(islice(_records(path), MAX_QUESTIONS + 1))
    except BadFile:
        raise
    except KbError as error:  # The readers' advice is about the options of `kb load`.
        raise BadFile(path, error.code) from None
    except OSError:
        raise BadFile(path, "unreadable_source") from None
    if not 0 < len(records) <= MAX_QUESTIONS:
        raise BadFile(path, "source_too_large" if records else "no_questions")
    return [_written(path, line, fields, timezone) for line, fields in records]


def _records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    suffix = path.suffix.lower()
    if readable(path).stat().st_size > MAX_BYTES:
        raise BadFile(path, "source_too_large")
    if suffix in _JSON_SUFFIXES:
        for line, written in JsonLinesSource(str(path)).lines():
            fields = written if isinstance(written, Refusal) else parse_object(written)
            if isinstance(fields, Refusal):
                raise BadFile(path, "bad_json", line)
            yield line, by_name(fields)
    elif suffix in WORKBOOK_SUFFIXES:
        yield from _rows(choose_sheet(path, read_sheets(path), _SHAPE, None))
    elif suffix in _DELIMITED_SUFFIXES:
        yield from _rows(Delimited(path, _SHAPE, "cp1252"))  # Excel's own; the reader still detects Unicode.
    else:
        raise BadFile(path, "unsupported_source")


def _rows(table: Table) -> Iterator[tuple[int, dict[str, Any]]]:
    header = table.header
    header.refuse_doubles(table.path)
    for row in table.rows():
        if row.fault or any(map(str.strip, row.cells[header.width :])):
            raise BadFile(table.path, "bad_row", row.place.number)
        if any(map(key, row.cells)):  # A row of dashes is no question.
            yield row.place.number, {field: read_text(header.cell(row.cells, field)) for field in _COLUMNS}


def _written(path: Path, line: int, fields: dict[str, Any], timezone: tzinfo) -> Written:
    try:
        question = Question.model_validate(fields, context={"timezone": timezone})
        question.check()
        return Written(line, question, _tickets(fields.get("relevant", [])))
    except ValidationError:
        reason = "bad_field"
    except KbError as error:
        reason = error.code
    raise BadFile(path, reason, line)


def _tickets(relevant: object) -> list[int | str]:
    listed = " ".join(map(str, relevant if isinstance(relevant, list) else [relevant]))
    tickets = []
    for name in _BETWEEN_TICKETS.split(listed):
        if key(name) not in _NO_TICKET:
            if _DOTTED.fullmatch(name) or (ticket := read_number_or_key(name)) is None:
                raise KbError("bad_ticket", _CAUSES["bad_ticket"])
            tickets.append(ticket)
    return tickets
