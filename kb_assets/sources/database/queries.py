"""The file of `-- name:` blocks that says how to read a database, and the columns that each may return."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Subquery, column, text

from kb_assets.errors import KbError
from kb_assets.files import SHIPPED
from kb_assets.sources.source import readable

PRESETS = SHIPPED / "sql" / "sources"

PERSON = ("name", "role", "login", "email")
MOMENTS = frozenset({"opened_at", "closed_at", "created_at", "updated_at"})
FLAGS = frozenset({"confidential", "internal", "solution", "refused"})
IDS = frozenset({"id", "ticket_id", "to_id", "from_id", "author_id"})
_AUTHOR = "author_id author_name author_role author_login author_email"
# For each kind of block, the columns that it must return and those that it may.
_COLUMNS = {
    "tickets": (
        "id status opened_at",
        "key title description original_description client confidential closed_at updated_at nature subject "
        f"module version fallback_status {_AUTHOR}",
    ),
    "messages": ("ticket_id text", f"id created_at updated_at internal solution refused from_id {_AUTHOR}"),
    "links": ("ticket_id to_id", "kind created_at updated_at"),
    # `internal` is required, since forgetting it must publish nothing.
    "attachments": ("ticket_id path internal", "created_at updated_at from_id"),
    "groups": ("ticket_id name", "code updated_at"),
    "people": ("", "id surname name role login email"),
    "merges": ("ticket_id from_id same_client", ""),
    "helpdesk": ("", "local_timestamps encoded_labels"),
}
_bad = partial(KbError, "bad_queries")
_NAME = re.compile(r"^[ \t]*--[ \t]*name[ \t]*:[ \t]*(.*?)[ \t]*$", re.MULTILINE | re.IGNORECASE)
_CONDITIONAL_LINE = re.compile(r"^.*--[ \t]*if (\w+)\.(\w+)[ \t]*$", re.MULTILINE)
_ONLY_COMMENTS = re.compile(r"(?>(?:\s++|--[^\n]*+)*)")
_LAST_SEMICOLON = re.compile(rf";(?={_ONLY_COMMENTS.pattern}\Z)")


@dataclass(frozen=True)
class Block:
    kind: str
    sql: str
    place: str  # How a message names it.

    def subquery(self, *columns: str) -> Subquery:
        # The operator's SQL has no parameters, so each colon is its own. The last line may be a comment.
        return text(self.sql.replace(":", r"\:") + "\n").columns(*map(column, columns)).subquery("q")

    def where_present(self, has_column: Callable[[str, str], bool]) -> "Block":
        """Drop each line that ends in `-- if table.column`, unless the database has that column."""
        sql = _CONDITIONAL_LINE.sub(lambda line: line[0] if has_column(line[1], line[2]) else "", self.sql)
        return Block(self.kind, sql, self.place)


class Query:
    """A block whose columns are known. They are called by their names in lower case."""

    def __init__(self, block: Block, returned: list[str]) -> None:
        self.kind, self.place = block.kind, block.place
        _check_columns(block, [name.lower() for name in returned])
        found = block.subquery(*returned).c
        self.columns: dict[str, ColumnElement[Any]] = {name.lower(): found[name] for name in returned}
        self.key = "id" if self.kind in ("tickets", "people") else "ticket_id"
        # `closed_at` may be costly to work out, and closing a ticket moves its `updated_at`.
        dated = MOMENTS - {"closed_at"} if "updated_at" in self.columns else MOMENTS
        self.stamps = sorted(dated & set(self.columns))
        self.texts = sorted(set(self.columns) - MOMENTS - FLAGS - IDS)


def split(sql: str) -> list[tuple[str, str, int]]:
    """Give each block's name, its statement and the line on which it starts."""
    names = list(_NAME.finditer(sql))
    statements = (_LAST_SEMICOLON.sub("", each) for each in _NAME.split(sql)[2::2])
    lines = (sql.count("\n", 0, name.start()) + 1 for name in names)
    return list(zip((name[1].lower() for name in names), statements, lines, strict=True))


def read_blocks(path: Path) -> list[Block]:
    try:
        sql = readable(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise KbError("not_utf8", f"{path} is not UTF-8. Save it as UTF-8.") from None
    blocks = []
    for kind, statement, line in split(sql):
        if kind not in _COLUMNS:
            raise _bad(f"{path}, line {line}: no such block. Name it one of {', '.join(_COLUMNS)}.")
        if _ONLY_COMMENTS.fullmatch(statement):
            raise _bad(f"{path}, line {line}: the block is empty. Write a SELECT or remove it.")
        blocks.append(Block(kind, statement, f"The {kind} query ({path}, line {line})"))
    if [block.kind for block in blocks].count("tickets") != 1:
        raise _bad(f"{path} needs exactly one tickets query. Put `-- name: tickets` above it.")
    return blocks


def _check_columns(block: Block, names: list[str]) -> None:
    required, optional = map(str.split, _COLUMNS[block.kind])
    known = required + optional
    if missing := [name for name in required if name not in names]:
        raise _bad(f"{block.place} lacks the column {', '.join(missing)}. Name it with AS.")
    # Ignoring a misspelt `confidential` would publish the ticket.
    if unknown := ", ".join(name for name in names if name not in known):
        raise _bad(f"{block.place} returns the unknown column {unknown}. Use only {', '.join(known)}.")
    if len(set(names)) < len(names):
        raise _bad(f"{block.place} returns a column twice. Remove one.")
