"""A people directory as a CSV file with the columns id, name, role, email and login."""

import csv
from pathlib import Path

from kb_assets.cleaning.folding import fold
from kb_assets.cleaning.people import Person
from kb_assets.errors import KbError
from kb_assets.ticket import tidy

_SEPARATORS = ",;\t|"
_COLUMNS = {"nome": "name", "papel": "role", "e-mail": "email"}
_ROLES = {
    **{role: role for role in ("client", "agent", "system", "")},
    **{"cliente": "client", "atendente": "agent", "sistema": "system"},
}


def read_people(path: Path) -> list[Person]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
    except UnicodeDecodeError:
        raise KbError("not_utf8", f"{path} is not UTF-8. Save it as CSV UTF-8.") from None
    try:
        return _people(path, lines)
    except csv.Error:
        raise KbError(
            "bad_people", f"{path} is not valid CSV. Look for a quote that is never closed."
        ) from None


def _people(path: Path, lines: list[str]) -> list[Person]:
    start, separator, header = _find_header(path, lines)
    rows = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    people = []
    for row in rows:
        cells = dict(zip(header, map(tidy, row), strict=False))
        if not any(cells.get(column) for column in ("name", "email", "login")):
            continue
        role = _ROLES.get(fold(cells.get("role", "")))
        if role is None or any(cell.strip() for cell in row[len(header) :]):
            cause = "the role is not client, agent or system" if role is None else "it has too many cells"
            raise KbError("bad_people", f"{path}, line {start + 1 + rows.line_num}: {cause}. Correct it.")
        people.append(
            Person(cells.get("name", ""), role, cells.get("email") or None, cells.get("login") or None)
        )
    return people


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header is the first line that names the columns, under whichever separator makes it do so."""
    for number, line in enumerate(lines):
        for separator in _SEPARATORS:
            cells = [
                fold(cell).strip()
                for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            ]
            header = [_COLUMNS.get(cell, cell) for cell in cells]
            if {"name", "role"} <= set(header):
                return number, separator, header
    raise KbError("bad_people", f"{path} has no header with name and role. Use id,name,role,email,login.")
