"""`kb clean`."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.padding import Padding

from kb_assets.cli.output import Json, console, plain, say, write_json
from kb_assets.errors import KbError

if TYPE_CHECKING:
    from kb_assets.cleaning.verdict import Cleaned

_LINE_BYTES = 30 * 1024 * 1024
_COMPARED_WORDS = 2000  # Comparing takes quadratic time.


def clean(
    text: Annotated[
        str | None, typer.Argument(help="Plain text to clean and explain; - reads it from a pipe.")
    ] = None,
    people: Annotated[Path | None, typer.Option(help="A CSV with id,name,role,email,login.")] = None,
    rules: Annotated[
        Path | None, typer.Option(help="A rules file to try, instead of KB_HOME/rules.toml.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Clean text, with no database. Without TEXT it reads JSON Lines of {"id", "text"}."""
    from kb_assets.cleaning.pipeline import Cleaner
    from kb_assets.cli.batch import answer_lines
    from kb_assets.models.ner import name_finder
    from kb_assets.search.kit import read_rules
    from kb_assets.settings import DEFAULT_LANGUAGE, read_settings
    from kb_assets.sources.people import read_people
    from kb_assets.ticket import Record

    class Line(Record):
        text: str

    settings = read_settings()
    if rules and not rules.is_file():
        raise KbError("missing_file", f"There is no file {rules}. Check the path.")
    language = settings.language or DEFAULT_LANGUAGE
    directory = read_people(people) if people else []
    cleaner = Cleaner(language, directory, read_rules(rules or settings.rules_file), name_finder(language))

    def answer(fields: dict[str, Any]) -> dict[str, Any]:
        cleaned = cleaner.clean([Line.model_validate(fields).text])[0]
        return {"text": cleaned.text, "action": cleaned.action, "reasons": cleaned.reasons}

    if text is None:
        answer_lines(_LINE_BYTES, answer, lambda code: {"text": "", "action": "held", "reasons": [code]})
        return
    if text == "-":
        try:
            text = sys.stdin.buffer.read().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise KbError("not_utf8", "The text is not UTF-8. Save it as UTF-8.") from None
    if as_json:
        write_json(answer({"text": text}))
    else:
        show_change(text, cleaner.clean([text])[0])


def show_change(before: str, after: "Cleaned") -> None:
    """Both texts, with what went in red and what replaced it in green; then the changes and their reasons."""
    from difflib import SequenceMatcher

    old, new = (list(re.finditer(r"\S+", text)) for text in (before, after.text))
    shown_before, shown_after = plain(before), plain(after.text or f"({after.action})")
    changes = []
    if len(old) <= _COMPARED_WORDS and shown_before.plain == before:
        matcher = SequenceMatcher(None, [word[0] for word in old], [word[0] for word in new], autojunk=False)
        for kind, i, j, k, m in matcher.get_opcodes():
            if kind == "equal":
                continue
            if j > i:
                shown_before.stylize("red", old[i].start(), old[j - 1].end())
            if m > k:
                shown_after.stylize("bold green", new[k].start(), new[m - 1].end())
            changes.append(tuple(" ".join(word[0] for word in words) for words in (old[i:j], new[k:m])))
    for heading, text in (("Before", shown_before), ("After", shown_after)):
        say(heading, "bold")
        console().print(Padding(text, (0, 0, 1, 2), expand=False))
    if changes:
        say("Changes", "bold")
    for gone, put in changes:
        say(f"  {gone} -> {put or '(removed)'}")
    say(f"Action: {after.action}. Reasons: {', '.join(after.reasons) or 'none'}.", "bold")
