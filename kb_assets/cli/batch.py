"""Batch commands: JSON Lines in, and one line out for each, refusals too."""

import sys
from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from kb_assets.cli.output import write_json
from kb_assets.errors import KbError
from kb_assets.sources.jsonl import numbered_lines, parse_object, refusal_of
from kb_assets.sources.refusal import Refusal

Fields = dict[str, Any]


def answer_lines(limit: int, answer: Callable[[Fields], Fields], refuse: Callable[[str], Fields]) -> None:
    """`refuse` gives the fields that a refused line still carries, so that readers find the usual shape."""
    for number, line in numbered_lines(sys.stdin.buffer, limit):
        fields = parse_object(line)
        if isinstance(fields, Refusal):
            identity, problem = None, _as_error(fields)
        else:
            identity = next((value for name, value in fields.items() if name.strip().lower() == "id"), None)
            if not isinstance(identity, str | int):
                identity = None if identity is None else str(identity)
            try:
                write_json({"id": identity, **answer(fields)})
                continue
            except ValidationError as error:
                problem = _as_error(refusal_of(error))
            except KbError as error:
                problem = error
        refusal = {"error": problem.code, "message": problem.message, "line": number}
        write_json({"id": identity, **refuse(problem.code), **refusal})


def _as_error(refusal: Refusal) -> KbError:
    return KbError(refusal.reason, f"The line was refused: {refusal}.")
