"""`kb search`."""

import time
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kb_assets.cli.output import Json, say, write_json
from kb_assets.errors import KbError

if TYPE_CHECKING:
    from kb_assets.search.question import Question
    from kb_assets.settings import Settings

_BATCH_LINE_BYTES = 30 * 1024 * 1024


def _filter(help_text: str) -> Any:
    return typer.Option(help=help_text, rich_help_panel="Filters")


def search(
    text: Annotated[str | None, typer.Argument(help="The new problem, in the customer's words.")] = None,
    k: Annotated[int, typer.Option("-k", help="How many tickets, at most.")] = 5,
    ranking: Annotated[
        str | None, typer.Option(help="learned (default), rrf, bm25, vectors or ts_rank.")
    ] = None,
    weaker: Annotated[bool, typer.Option("--weaker", help="Also show the next best cases.")] = False,
    batch: Annotated[bool, typer.Option("--batch", help="Rank JSON Lines from standard input.")] = False,
    as_json: Json = False,
    client: Annotated[str | None, _filter("Only this customer's tickets.")] = None,
    before: Annotated[str | None, _filter("Only tickets closed before this ISO date or time.")] = None,
    since: Annotated[str | None, _filter("Only tickets closed at or after it.")] = None,
    tier: Annotated[str | None, _filter("high, medium or low.")] = None,
    nature: Annotated[str | None, _filter("Only this kind of request.")] = None,
    subject: Annotated[str | None, _filter("Only this subject.")] = None,
    module: Annotated[str | None, _filter("Only this module.")] = None,
    version: Annotated[str | None, _filter("Only this product version.")] = None,
) -> None:
    """Suggest solved cases for a new problem.

    It searches as staff, so even with --client it shows sensitive tickets. The text may have 50,000
    characters, and -k may be up to 200. Ages count from --before. Labels match whatever their letter case and
    accents.

    --json gives the answer of POST /v1/suggestions, without "question_id" and "incidents".

    --batch reads lines of {"id", "text"}, each with an optional "title" and filters, and writes {"id",
    "tickets", "ms"}: the full ranking, however weak, with nothing folded. A line can add filters to the
    command's, but not replace one. A line searched without a vector also gets "words_only", and a refused one
    "error", "message" and "line".
    """
    from kb_assets.cli.batch import answer_lines
    from kb_assets.cli.search.suggestions import show_answer
    from kb_assets.db.database import Database
    from kb_assets.investigation import incidents
    from kb_assets.search.question import Question
    from kb_assets.search.rankings import DEFAULT_RANKING
    from kb_assets.search.searcher import check_options, open_searcher
    from kb_assets.settings import read_settings

    if batch == (text is not None):
        raise KbError("bad_usage", "Give either the problem's text or --batch.")
    settings, ranking = read_settings(), ranking or DEFAULT_RANKING
    check_options(k, ranking)
    filters = {"client": client, "before": before, "since": since, "tier": tier}
    filters |= {"nature": nature, "subject": subject, "module": module, "version": version}
    asked = _from_options({"text": text, **filters}, settings)

    with open_searcher(Database(settings)) as searcher:

        def rank(fields: dict[str, Any]) -> dict[str, Any]:
            started = time.perf_counter()
            own = Question.model_validate(fields, context={"timezone": settings.timezone})
            tickets, words_only = searcher.rank(own.within(asked), k, ranking)
            said = {"words_only": words_only} if words_only else {}
            return {"tickets": tickets, "ms": round(1000 * (time.perf_counter() - started), 1), **said}

        if batch:
            answer_lines(_BATCH_LINE_BYTES, rank, lambda code: {"tickets": [], "ms": 0})
        elif as_json:
            write_json(searcher.suggest(asked, k, ranking))
        else:
            answer = searcher.suggest(asked, k, ranking)
            for known in incidents.on_question(searcher, asked, answer.question):
                where = f"`kb investigate show {known.investigation}`"
                say(f"It may be a known incident: {known.summary}. See {where}.", "bold yellow")
            show_answer(answer, settings.timezone, weaker)


def _from_options(options: dict[str, str | None], settings: "Settings") -> "Question":
    from pydantic import ValidationError

    from kb_assets.search.question import Question
    from kb_assets.sources.jsonl import refusal_of

    for name, value in options.items():
        # An unset shell variable must not turn one customer's search into everyone's.
        if name != "text" and value is not None and not value.strip():
            raise KbError("bad_usage", f"--{name} is empty. Give it a value or leave it out.")
    try:
        return Question.model_validate(options, context={"timezone": settings.timezone})
    except ValidationError as error:
        raise KbError("bad_usage", f"The search was refused: {refusal_of(error)}.") from None
