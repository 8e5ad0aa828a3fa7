"""Where a history is, as it is recorded in `controle`, and the lines found there."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from kb_assets.errors import KbError
from kb_assets.sources import jsonl

DEMO = "demo:"
_NOT_JSON_LINES = (".csv", ".tsv", ".xls", ".xlsx", ".zip")


def locate(source: str) -> str:
    """The location to record for what the operator typed, once it is known to be readable."""
    if source == DEMO:
        return DEMO
    if "://" in source:
        # The URL is not repeated: it may hold a password.
        raise KbError("unsupported_source", "A database is not a source yet. Export it as JSON Lines.")
    path = Path(source).expanduser().absolute()
    if not path.exists():
        raise KbError("missing_source", f"There is no file {path}. Check the path.")
    if path.is_dir() or path.suffix.lower() in _NOT_JSON_LINES:
        raise KbError("unsupported_source", f"{path} is not JSON Lines. Name a .jsonl or .jsonl.gz file.")
    if not os.access(path, os.R_OK):
        raise KbError("unreadable_source", f"This account may not read {path}. Check its permissions.")
    return str(path)


def read_lines(location: str) -> Iterator[tuple[int, bytes | None]]:
    if location != DEMO:
        return jsonl.read_file(Path(location))
    from kb_assets.sources.demo.history import invent_history

    return enumerate((json.dumps(ticket).encode() for ticket in invent_history()), 1)
