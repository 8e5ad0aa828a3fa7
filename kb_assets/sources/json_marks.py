"""Carries the privacy marks of a JSON ticket into the format's own fields, `confidential` and `internal`."""

import re
from collections.abc import Iterator
from typing import Any

from kb_assets.sources.column_map import ColumnMap, Section
from kb_assets.sources.marks import any_private, is_private, looks_like_a_mark, unknown_mark
from kb_assets.ticket import Attachment, Message, Ticket, is_absent
from kb_assets.vocabulary import key

_OWN_FIELDS = {
    "tickets": frozenset(Ticket.model_fields),
    "messages": frozenset(Message.model_fields | Attachment.model_fields),
}
_OWN_MARK = {"tickets": "confidential", "messages": "internal"}
_IDENTIFIER = re.compile(r"\w+(\.\w+)?")
_DEEPEST = 3
_LONGEST_NAME = 80


def apply_marks(ticket: dict[str, Any], names: ColumnMap) -> None:
    """Set the ticket's flags: any mark that says private wins. A field that only looks like one stops the read."""
    _apply(ticket, "tickets", names)
    for part in _parts(ticket):
        _apply(part, "messages", names)


def shows_private(ticket: dict[str, Any], names: ColumnMap) -> bool:
    """Whether what can be read of a damaged ticket already says that it is confidential."""
    marks = ((names.mark(name, "tickets"), value) for name, _, value in _nested(ticket))
    return any(mark and is_private(mark, value) for mark, value in marks)


def _parts(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Give a ticket's messages and all its attachments."""
    for name, value in record.items():
        if isinstance(value, list | dict) and name.strip().lower() in ("messages", "attachments"):
            for part in value if isinstance(value, list) else [value]:
                if isinstance(part, dict):
                    yield part
                    yield from _parts(part)


def _apply(record: dict[str, Any], section: Section, names: ColumnMap) -> None:
    own, flag = _OWN_FIELDS[section], _OWN_MARK[section]
    if record.keys() <= own:
        return
    others = {name: value for name, value in record.items() if key(name) == flag or name.lower() not in own}
    marks = []
    for name, last_name, value in _nested(others):
        if mark := names.mark(name, section):
            marks.append((name, mark, value))
        elif _may_mark(last_name, value, section, names) and not _is_ignored(name, names):
            # Within another field, a name may be data, such as a file's.
            is_plain = name == last_name or _IDENTIFIER.fullmatch(name)
            shown = name if is_plain else f"{name.partition('.')[0]}.*"
            raise unknown_mark("ambiguous_field", "The source's field", shown[:_LONGEST_NAME], section)
    if any_private(marks, is_message=section == "messages"):
        for name in [name for name in record if key(name) == flag]:
            del record[name]
        record[flag] = True


def _may_mark(name: str, value: object, section: Section, names: ColumnMap) -> bool:
    """A known mark within another field may be about that field: a private project, not a private ticket."""
    mark = names.mark(name, section)
    return looks_like_a_mark(name) or bool(mark and is_private(mark, value))


def _is_ignored(path: str, names: ColumnMap) -> bool:
    return names.ignores(path) or names.ignores(path.partition(".")[0])


def _nested(fields: dict[str, Any], path: str = "", depth: int = 1) -> Iterator[tuple[str, str, Any]]:
    """Give the path, such as `metadata.private`, name and value of each filled field, also within others."""
    for name, value in fields.items():
        if value in ([], {}) or is_absent(value):
            continue
        yield path + name, name, value
        if depth < _DEEPEST and not looks_like_a_mark(name) and name.lower() not in _OWN_FIELDS["tickets"]:
            for inner in value if isinstance(value, list) else [value]:
                if isinstance(inner, dict):
                    yield from _nested(_as_field(inner), f"{path}{name}.", depth + 1)


def _as_field(inner: dict[str, Any]) -> dict[str, Any]:
    """Turn a custom field, which comes as an object with a name and a value, into a plain one."""
    name = inner.get("name") or inner.get("key")
    return {name: inner["value"]} if isinstance(name, str) and "value" in inner else inner
