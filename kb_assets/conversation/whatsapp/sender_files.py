"""A list of senders and their customers, from a CSV file or a workbook."""

from pathlib import Path

from kb_assets.conversation.whatsapp.senders import NOT_A_SENDER, address_of
from kb_assets.errors import KbError
from kb_assets.sources.column_map import ColumnMap
from kb_assets.sources.column_names import Names
from kb_assets.sources.tables.delimited import Delimited
from kb_assets.sources.tables.header import Shape
from kb_assets.sources.tables.table import Table
from kb_assets.sources.tables.workbook import WORKBOOK_SUFFIXES, choose_sheet, read_sheets
from kb_assets.ticket import tidy

_COLUMNS: Names = {
    "whatsapp": (
        "wa_id, mobile, cell, phone, phone number, sender, user_id",
        "número do whatsapp, celular/whatsapp, celular, telefone/whatsapp, telefone, fone, tel, número, remetente",
    ),
    "client": ("customer, organization, company", "cliente, empresa, organização, entidade, nome da empresa"),
}
_SHAPE = Shape("people", _COLUMNS, tuple(_COLUMNS), ColumnMap())
_FAULTS_SHOWN = 5


def read_senders(path: Path) -> tuple[dict[str, str], int]:
    """Give each sender's customer, and how many rows have no sender. One bad row refuses the whole file."""
    try:
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            return _read(choose_sheet(path, read_sheets(path), _SHAPE, None))
        return _read(Delimited(path, _SHAPE, "cp1252"))  # Excel's own; the reader still detects Unicode.
    except KbError as error:
        if error.code != "no_header":
            raise
        # The table's own message names options that only `kb load` has.
        raise KbError(
            "no_header", f"{path} needs a header that names two columns: telefone, cliente."
        ) from None


def _read(table: Table) -> tuple[dict[str, str], int]:
    found: dict[str, str] = {}
    faults, blank = [], 0
    for row in table.rows():
        typed, client = (tidy(table.header.cell(row.cells, field)) for field in _COLUMNS)
        if row.fault or any(map(str.strip, row.cells[table.header.width :])):
            cause = "has a stray quote or too many cells"
        elif not typed:
            blank += 1
            continue
        elif not (address := address_of(typed)):
            is_rounded = "e+" in typed.lower()
            cause = "has a number that a spreadsheet rounded" if is_rounded else "has no readable sender"
        elif not client:
            cause = "has no customer"
        elif found.setdefault(address, client) != client:
            cause = "gives an earlier row's sender to another customer"
        else:
            continue
        faults.append(f"row {row.place.number} {cause}")
    if faults:
        more = f"; and {len(faults) - _FAULTS_SHOWN:,} more" if len(faults) > _FAULTS_SHOWN else ""
        raise KbError(
            "bad_senders",
            f"{table.path}: {'; '.join(faults[:_FAULTS_SHOWN])}{more}. Nothing was mapped. "
            f"Each row {NOT_A_SENDER}.",
        )
    return found, blank
