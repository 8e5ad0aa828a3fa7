"""`kb articles`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kb_assets.cli.output import Json, say, write_json
from kb_assets.errors import KbError

if TYPE_CHECKING:
    from kb_assets.search.searcher import Searcher

articles = typer.Typer(help="Bring in the articles that the desk already has.")
_RESULTS = ("created", "updated", "unchanged", "refused")


@articles.command("import")
def import_files(
    paths: Annotated[
        list[Path], typer.Argument(help="Markdown, HTML, CSV or xlsx files, or folders of them.")
    ],
    as_json: Json = False,
) -> None:
    """Import the desk's own articles, for staff only.

    Each is cleaned, and comes out "created", "updated", "unchanged" or "refused"; any refusal exits with 1.
    Importing a file again makes no duplicates and deletes nothing, but a new title or file name makes a
    changed article a new one.

    A Markdown, text or HTML file is one article. A spreadsheet has one a row, in columns such as Título and
    Texto. A file may have 10 MB.
    """
    from kb_assets.db.database import Database
    from kb_assets.search.searcher import open_searcher

    files, outcomes = _files_in(paths), []
    with open_searcher(Database.from_environment()) as searcher:
        for outcome in _outcomes(searcher, files):
            outcomes.append(outcome)
            if not as_json and outcome["result"] != "unchanged":
                _show(outcome)
    counts = Counter(each["result"] for each in outcomes)
    if as_json:
        write_json({**{result: counts[result] for result in _RESULTS}, "articles": outcomes})
    else:
        say(", ".join(f"{counts[result]:,} {result}" for result in _RESULTS) + ".", "bold")
    if counts["refused"]:
        raise typer.Exit(1)


def _files_in(paths: list[Path]) -> list[Path]:
    from kb_assets.sources.articles.files import SUFFIXES

    files = []
    for path in paths:
        if not path.exists():
            raise KbError("bad_usage", f"{path} does not exist; nothing was imported.")
        inside = [
            each
            for each in sorted(path.rglob("*"))
            if each.is_file()
            and each.suffix.lower() in SUFFIXES
            # Hidden folders are a tool's, and Excel keeps a `~$` file beside an open workbook.
            and not any(part.startswith((".", "~$")) for part in each.relative_to(path).parts)
        ]
        if path.is_dir() and not inside:
            raise KbError("bad_usage", f"{path} holds no {', '.join(SUFFIXES)} file; nothing was imported.")
        files += inside or [path]
    return list(dict.fromkeys(files))


def _outcomes(searcher: "Searcher", files: list[Path]) -> Iterator[dict[str, Any]]:
    from kb_assets.serving.keys import Caller
    from kb_assets.serving.lead.article_import import Outcome, store, with_repeats_marked
    from kb_assets.sources.articles.files import MAX_BYTES, read_articles

    operator, seen = Caller("kb articles", is_lead=True), dict[tuple[str, str], str]()
    for file in files:
        try:
            with file.open("rb") as opened:
                entries = read_articles(file.name, opened.read(MAX_BYTES + 1))
        except (KbError, OSError) as error:
            cause = error if isinstance(error, KbError) else KbError("unreadable_file", f"{error.strerror}.")
            yield {
                "file": str(file),
                **vars(Outcome(None, "refused", code=cause.code, message=cause.message)),
            }
            continue
        for entry in with_repeats_marked(file.name, entries, seen):
            yield {"file": str(file), **vars(store(searcher, operator, file.name, entry))}


def _show(outcome: dict[str, Any]) -> None:
    where = outcome["file"] + (f", row {outcome['place']}" if outcome["place"] else "")
    if outcome["result"] == "refused":
        say(f"refused  {where}: {outcome['message']} [{outcome['code']}]", "yellow")
    else:
        say(f"{outcome['result']}  {where}: {outcome['title']}")
