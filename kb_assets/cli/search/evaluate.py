"""`kb eval`."""

from typing import Annotated, Any

import typer

from kb_assets.cli.output import Json, say, show_table, write_json


def evaluate(
    questions: Annotated[
        int, typer.Option(min=1, help="How many of the latest held-out questions to ask.")
    ] = 200,
    as_json: Json = False,
) -> None:
    """Compare rankings and models on the history's own citations."""
    from kb_assets.db.database import Database
    from kb_assets.search.training import evaluation

    report = evaluation.evaluate(Database.from_environment(), questions)
    if as_json:
        write_json(report)
    elif not report["questions"]:
        say("No ticket cites one that was closed before it was opened, so there is nothing to score.")
    else:
        _show(report)


def _show(report: dict[str, Any]) -> None:
    weights = f"fitted on {report['trained_on']} earlier ones" if report["trained_on"] else "built-in weights"
    say(f"{report['questions']} questions; ranker: {weights}.")
    say("A gap is the 95% interval of the difference from the first row, question by question.\n")
    _scores("Rankings", report["rankings"])
    _scores("Models, by exact vector search alone", report["models"])
    if rewritten := report["descriptions"]:
        _scores(f"Descriptions, on the {rewritten['questions']} that were rewritten", rewritten["scores"])
    if report["confidence"]:
        rows = [(band["name"], band["questions"], f"{band['hit_rate']:.3f}") for band in report["confidence"]]
        show_table("Confidence, as measured when the ranker was fitted", ("band", "questions", "hit@5"), rows)
    else:
        say("Confidence is uncalibrated: the key has too few questions, or its bands do not differ.")
    say(f"HNSW recall@10 against exact search: {report['hnsw_recall@10'] or 'not measured'}.")
    ages = report["citation_ages"]
    spread = ", ".join(f"{share} {days}" for share, days in ages["days"].items())
    say(f"Age of {ages['citations']:,} cited tickets, in days: {spread}.")
    say(f"KB_CUTOFF_DATE={ages['suggested_cutoff']} would keep tickets as old as 95% of them.")


def _scores(title: str, table: dict[str, dict[str, Any]]) -> None:
    columns = [name for name in next(iter(table.values()), {}) if name != "hit@50"]
    rows = [(name, *(_cell(row[column]) for column in columns)) for name, row in table.items()]
    show_table(title, ("", *(column.replace("_", " ") for column in columns)), rows)


def _cell(value: Any) -> str:
    if isinstance(value, tuple):
        return f"{value[0]:+.2f} {value[1]:+.2f}"
    return "" if value is None else f"{value:.3f}" if value <= 1 else f"{value:.0f}"
