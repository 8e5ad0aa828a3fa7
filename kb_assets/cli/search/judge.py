"""`kb judge`."""

from typing import Annotated, Any

import typer

from kb_assets.cli.output import Json, cost_line, explain_no_answers, rate, say, show_table, write_json

_MEANINGS = {"S": "S  solves", "P": "P  helps in part", "N": "N  does not help"}


def judge(
    questions: Annotated[int, typer.Option(min=0, max=1000, help="How many recent problems to mark.")] = 20,
    verdicts: Annotated[
        int, typer.Option(min=0, max=10_000, help="How many agents' verdicts to compare.")
    ] = 200,
    as_json: Json = False,
) -> None:
    """Have a model mark suggestions, and compare it with the agents.

    A mark is S (solves), P (helps in part) or N, and never reaches the ranker. The shares are model-labelled,
    with 95% Wilson intervals. Agreement takes S and P as "helped", and needs 30 verdicts.

    At the spending cap or in an outage, it reports what it has and exits with 1; a second run pays only for
    the rest.
    """
    from kb_assets.db.database import Database
    from kb_assets.search.training import judge as judging

    report, failure = judging.judge(Database.from_environment(), questions, verdicts)
    (write_json if as_json else _show)(report)
    if failure:
        raise failure


def _show(report: dict[str, Any]) -> None:
    from kb_assets.search.training.agreement import FEWEST_OF_EACH, FEWEST_PAIRS

    rows = [(_MEANINGS[mark], rate(share, "suggestions")) for mark, share in report["shares"].items()]
    show_table(
        f"Suggestions for {report['questions']:,} problems, model-labelled by {report['model']} (95% interval)",
        ("", ""),
        [*rows, ("problems with an S or a P", rate(report["with_s_or_p"], "questions"))],
    )
    both = report["agreement"]
    if both["pairs"]:
        table = [(_MEANINGS[mark], *counts.values()) for mark, counts in report["against_agents"].items()]
        show_table("Against the agents' verdicts", ("", "helped", "did not"), table)
    if isinstance(both["share"], str):
        say(
            f"Agreement with agents: not measured. It needs {FEWEST_PAIRS} verdicts, and has {both['pairs']}."
        )
    else:
        share = {"agreed": both["agreed"], "of": both["pairs"], "interval": both["interval"]}
        say(f"Agreement, taking S and P as helped: {rate(share, 'agreed')}.")
        if isinstance(both["kappa"], str):
            say(f"Cohen's kappa: not measured. It needs {FEWEST_OF_EACH} verdicts of each kind.")
        else:
            say("Cohen's kappa: {:.2f} ({:.2f} to {:.2f}).".format(both["kappa"], *both["kappa_interval"]))
    if report["unmarked"]:
        say(f"Not marked: {', '.join(f'{n:,} {code}' for code, n in report['unmarked'].items())}.", "yellow")
        explain_no_answers(report["unmarked"].keys() - {report["stopped"]})
    say(cost_line(report))
