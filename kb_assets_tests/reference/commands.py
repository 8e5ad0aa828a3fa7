"""The page of commands, from the Typer application."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import typer

from kb_assets.cli.main import app
from kb_assets_tests.reference.page import described, page

_INTRODUCTION = """
This page gives the first paragraph of each command's help; `kb COMMAND --help` adds its arguments, output and caveats.
Commands marked † write JSON with `--json`. Each option is explained once, with its default or its choices, and `…`
marks one that can be repeated.

An error is one line ending in a `[code]`, and exits with 1, or with 2 if the command line cannot be parsed.
"""
_PLACEHOLDERS = {int: "N", Path: "FILE"}


def render(application: typer.Typer = app) -> str:
    root, explained = typer.main.get_command(application), set()
    panels = {}
    for name, command in root.commands.items():
        panels.setdefault(command.rich_help_panel, {})[f"kb {name}"] = command
    sections = {
        heading: [line for name, command in panel.items() for line in _entries(name, command, explained)]
        for heading, panel in panels.items()
    }
    own = (f"`kb {option.opts[0]}`: {described(option.opts[0], option.help)}" for option in root.params)
    next(iter(sections.values())).extend(own)
    return page("Commands", _INTRODUCTION, sections)


def _entries(name: str, command, explained: set[tuple]) -> Iterator[str]:
    summary, subcommands = described(name, command.help), getattr(command, "commands", {})
    if not subcommands or command.invoke_without_command:
        usage, options, mark = [name], [], ""
        hints = get_type_hints(inspect.unwrap(command.callback))
        for parameter in command.params:
            flag = parameter.opts[0]
            text = described(f"{name} {flag}", parameter.help)
            if parameter.param_type_name == "argument":
                usage.append(_in_usage(parameter, (parameter.metavar or flag).upper()))
            elif flag == "--json":
                mark = "†"
            elif (flag, text, parameter.default) in explained:
                usage.append(_in_usage(parameter, flag))
            else:
                explained.add((flag, text, parameter.default))
                required = " (required)" * parameter.required
                options.append(f"- `{_with_value(parameter, hints[parameter.name])}`{required}: {text}")
        yield f"**`{' '.join(usage)}`**{mark} {summary}"
        yield from [*options, ""]
    for child, subcommand in subcommands.items():
        yield from _entries(f"{name} {child}", subcommand, explained)


def _in_usage(parameter, word: str) -> str:
    word += "…" * (parameter.nargs == -1)
    return word if parameter.required else f"[{word}]"


def _with_value(option, hint) -> str:
    flag = option.opts[0]
    if option.is_flag:
        return flag
    kind = get_args(hint)[0] if type(None) in get_args(hint) else hint
    if get_origin(kind) is Literal:
        value = "|".join(get_args(kind))
    elif option.default is not None:
        value = option.default
    else:
        value = option.metavar or _PLACEHOLDERS.get(kind, option.name.upper())
    return f"{flag}{'=' if flag.startswith('--') else ' '}{value}{'…' * option.multiple}"
