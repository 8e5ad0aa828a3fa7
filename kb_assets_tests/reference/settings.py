"""The page of settings. It reads only the class, never an instance, so no machine or .env shows in it."""

import ast
import inspect
import re
from collections.abc import Iterator
from datetime import time
from itertools import pairwise

from pydantic import BaseModel

from kb_assets.settings import NETWORK_VARIABLES, RouteSettings, Settings
from kb_assets_tests.reference.page import described, page

_INTRODUCTION = """
Set these in the environment, or in `.env` in the working folder; the environment wins. A value shown is the default.
Restart `kb serve` and `kb ui` after a change. [settings.py](../../kb_assets/settings.py) has the allowed ranges.
"""
_SECTION = re.compile(r"# Section: (.+)|^    (\w+): ", re.MULTILINE)


def render(model: type[BaseModel] = Settings) -> str:
    sections: dict[str, list[str]] = {}
    entries, lines = dict(_entries(model, "KB_")), []
    for heading, name in _SECTION.findall(inspect.getsource(model)):
        if heading:
            lines = sections[heading] = []
        elif name in entries:
            lines.append(entries[name])
    lines += [f"- `{name}`: {described(name, text)}" for name, text in NETWORK_VARIABLES.items()]
    return page("Settings", _INTRODUCTION, sections)


def _entries(model: type[BaseModel], prefix: str) -> Iterator[tuple[str, str]]:
    docstrings = _docstrings(model)
    for name, field in model.model_fields.items():
        variable = prefix + name.upper()
        text = described(variable, docstrings.get(name))
        if field.annotation == dict[str, RouteSettings]:
            nested = (line for _, line in _entries(RouteSettings, f"{variable}__<NAME>__"))
            yield name, "\n".join(["", text, "", *nested])
        elif field.default_factory or field.default is None:
            yield name, f"- `{variable}`: {text}"
        else:
            yield name, f"- `{variable}={_as_typed(field.default)}`: {text}"


def _docstrings(model: type[BaseModel]) -> dict[str, str]:
    """Pydantic can collect them too, but would parse the file at every start of the product."""
    return {
        field.target.id: after.value.value
        for field, after in pairwise(ast.parse(inspect.getsource(model)).body[0].body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def _as_typed(value: object) -> str:
    if isinstance(value, time):
        return f"{value:%H:%M}"
    if isinstance(value, bool):
        return str(value).lower()
    return f'"{value}"' if " " in str(value) else str(value)
