"""`kb eval`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from kb_assets.cli.output import Json, say, show_table, write_json

_OF_THE_HISTORY = 200
_LINES_LISTED = 30
_KEYS = {
    "file": "the file of questions",
    "citations": "citations (a ticket's right answers are the earlier ones that it cites)",
    "same_solution": "same solution (a ticket's right answers are the earlier ones that got the same fix)",
}


def evaluate(
    file: Annotated[
        Path | None,
        typer.Argument(help="Your own questions, as CSV, XLSX or JSON Lines. By default, KB_QUESTIONS_FILE."),
    ] = None,
    questions: Annotated[
        int | None,
        typer.Option(
            min=1,
            help=f"How many; by default a whole file, or the latest {_OF_THE_HISTORY}.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Measure search on your own questions, or on the history's.

    A spreadsheet of questions has the columns "pergunta" and "chamados", and optionally "título". A JSON line
    has "text" and "relevant", a list of ids or keys. Leave the tickets empty where the base has no answer.

    --json gives one object. "shown" has what an agent would see, each share as {"questions", "of", "share",
    "interval"} or "not measured". "rankings" and "models" have hit rates, MRR and latency. "missed_lines" and
    "skipped_lines" name lines of your file.
    """
    from kb_assets.db.database import Database
    from kb_assets.pipeline.vetor.file_key import key_of_file
    from kb_assets.search.training import evaluation

    database = Database.from_environment()
    file = file or database.settings.questions_file
    own = key_of_file(database, file, questions) if file else None
    report = evaluation.evaluate(database, questions or _OF_THE_HISTORY, own)
    (write_json if as_json else _show)(report)


def _show(report: dict[str, Any]) -> None:
    from kb_assets.search.training import showing

    if report["key"] in _KEYS:
        weights = f"fitted on {n} citations" if (n := report["trained_on"]) else "built-in weights"
        say(f"Answer key: {_KEYS[report['key']]}.")
        say(f"Questions with an answer: {report['questions']}; ranker: {weights}.\n")
    else:
        say("No answer key: no ticket cites an earlier one or repeats its solution.")
        say("To learn how often search is right, give your own questions: `kb eval FILE`.\n")
    show_table("What is shown", showing.COLUMNS, showing.rows(report["shown"]))
    say("* The decision to show was calibrated on questions of these kinds, so the figure flatters it.")
    _lines("Lines that missed", report["missed_lines"])
    _lines("Lines left out, since search may return none of their tickets", report["skipped_lines"])
    if report["rankings"]:
        say("\nA gap is the 95% interval of the difference from the first row, question by question.\n")
        _scores("Rankings", report["rankings"])
        _scores("Models, by exact vector search alone", report["models"])
    if rewritten := report["descriptions"]:
        _scores(f"Descriptions, on the {rewritten['questions']} that were rewritten", rewritten["scores"])
    if measured := [band for band in report["confidence"] if band["hit_rate"] is not None]:
        rows = [(band["name"], band["questions"], f"{band['hit_rate']:.3f}") for band in measured]
        show_table("Confidence, as measured when the ranker was fitted", ("band", "questions", "hit@5"), rows)
    else:
        say("The confidence bands are estimates: citations have not measured their hit rates.")
    recall = report["hnsw_recall@10"]
    say(f"HNSW recall@10 against exact search: {'not measured' if recall is None else recall}.")
    if ages := report["citation_ages"]:
        spread = ", ".join(f"{share} {days}" for share, days in ages["days"].items())
        say(f"Age of {ages['citations']:,} cited tickets, in days: {spread}.")
        say(f"KB_CUTOFF_DATE={ages['suggested_cutoff']} would keep tickets as old as 95% of them.")


def _lines(title: str, lines: list[int]) -> None:
    if lines:
        more = f"; --json lists all {len(lines)}" if len(lines) > _LINES_LISTED else ""
        say(f"{title}: {', '.join(map(str, lines[:_LINES_LISTED]))}{more}.")


def _scores(title: str, table: dict[str, dict[str, Any]]) -> None:
    columns = [name for name in next(iter(table.values()), {}) if name != "hit@50"]
    rows = [(name, *(_cell(row[column]) for column in columns)) for name, row in table.items()]
    show_table(title, ("", *(column.replace("_", " ") for column in columns)), rows)


def _cell(value: Any) -> str:
    if isinstance(value, tuple):
        return f"{value[0]:+.2f} {value[1]:+.2f}"
    return "" if value is None else f"{value:.3f}" if value <= 1 else f"{value:.0f}"
