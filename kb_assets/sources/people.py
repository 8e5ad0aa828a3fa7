"""A people directory as a CSV file with the columns id, name, role, email and login."""

from pathlib import Path

from kb_assets.cleaning.names.directory import Person
from kb_assets.errors import KbError
from kb_assets.sources.column_map import ColumnMap
from kb_assets.sources.column_names import PEOPLE_COLUMNS
from kb_assets.sources.tables.delimited import Delimited
from kb_assets.sources.tables.header import Shape
from kb_assets.sources.tables.table import Row, Table
from kb_assets.ticket import tidy
from kb_assets.vocabulary import ROLES, key

_SHAPE = Shape("people", PEOPLE_COLUMNS, ("name", "role"), ColumnMap())
# The table's own messages name options that only `kb load` has.
_FAILURES = {
    "wrong_encoding": ("not_utf8", "is not UTF-8. Save it as CSV UTF-8."),
    "no_header": ("bad_people", "has no header with name and role. Use id,name,role,email,login."),
}


def read_people(path: Path) -> list[Person]:
    try:
        table = Delimited(path, _SHAPE)
        return [person for row in table.rows() if (person := _person(table, row))]
    except KbError as error:
        if error.code not in _FAILURES:
            raise
        code, cause = _FAILURES[error.code]
        raise KbError(code, f"{path} {cause}") from None


def _person(table: Table, row: Row) -> Person | None:
    name, role, email, login = (tidy(table.header.cell(row.cells, field)) for field in PEOPLE_COLUMNS)
    if row.fault:
        cause = "it has a stray quote"
    elif not (name or email or login):
        return None
    elif role and key(role) not in ROLES:
        cause = "the role is not client, agent or system"
    elif any(map(str.strip, row.cells[table.header.width :])):
        cause = "it has too many cells"
    else:
        return Person(name, ROLES.get(key(role), ""), email or None, login or None)
    raise KbError("bad_people", f"{table.path}, line {row.place.number}: {cause}. Correct it.")
