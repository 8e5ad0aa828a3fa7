"""`kb cards`, `kb cards write` and `kb cards clear`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from kb_assets.cli.output import Json, explain_no_answers, say, show_table, write_json
from kb_assets.errors import KbError

if TYPE_CHECKING:
    from kb_assets.pipeline.step import Task

cards = typer.Typer()
_STOPS = {
    "run_bound": "`kb cards write` does them now; the sensor and later loads do them a run at a time.",
    "spending_cap": "They stopped at their share of the month's cap. Raise KB_SPENDING_CAP, or wait.",
    "chat_failed": "The model's server failed. Check its address and key, then run `kb cards write`.",
    "chat_refused": "The server refused a request. Check the model and its context size, then run `kb cards write`.",
    "chat_bad_output": "The model's answers do not fit the schema. Its server must support JSON schema output.",
    "chat_answer_cut": "The model's answers are cut short. Raise KB_CHAT_REASONING_TOKENS, then run `kb cards write`.",
    "chat_prompt_too_long": "Raise the server's context size (OLLAMA_CONTEXT_LENGTH), then run `kb cards write`.",
}


@cards.callback(invoke_without_command=True)
def show(context: typer.Context, as_json: Json = False) -> None:
    """Count the model-written case cards, and price the missing ones.

    A card holds a case's symptom, cause and fix. It is shown with a suggestion, and does not affect the
    ranking.
    """
    if context.invoked_subcommand:
        return
    from kb_assets.db.database import Database
    from kb_assets.pipeline.pronto.card_backlog import backlog

    (write_json if as_json else _show)(backlog(Database.from_environment()))


@cards.command()
def write() -> None:
    """Write every card that is due.

    It stops at 80% of the spending cap, and exits with 1 if it had to stop.
    """
    from kb_assets.db.database import Database
    from kb_assets.defs.load import task_runner
    from kb_assets.pipeline.pronto.card_backlog import backlog, write_all

    database = Database.from_environment()
    backlog(database)
    with task_runner(database) as run:

        def announced(task: "Task") -> None:
            say(due_line(backlog(database)), stderr=True)
            run(task)

        write_all(database, announced)
    state = backlog(database)
    _show({**state, "stopped": None})
    if code := state["stopped"]:
        raise KbError(code, f"Some cards were not written. {_STOPS.get(code, 'Run the command again.')}")


@cards.command()
def clear(
    refused: Annotated[bool, typer.Option("--refused", help="Those that the checks refused.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Every card, as for another model.")] = False,
) -> None:
    """Make cards due, to be written and paid for again."""
    from kb_assets.db.database import Database
    from kb_assets.pipeline.pronto import card_backlog

    if refused == everything:
        raise KbError("bad_usage", "Pass either --refused or --all.")
    say(f"Tickets cleared: {card_backlog.clear(Database.from_environment(), refused):,}.")


def due_line(state: dict[str, Any]) -> str:
    return f"Cards due: {state['due']:,}, about US$ {state['dollars']:.2f} with {state['model']}."


def show_due(state: dict[str, Any]) -> None:
    if code := state["stopped"]:
        say(f"{due_line(state)} {_STOPS.get(code, 'Check the route.')} [{code}]", "yellow")
    elif state["due"]:
        say(due_line(state))


def _show(state: dict[str, Any]) -> None:
    if state["outcomes"]:
        rows = [(each["outcome"], each["reason"], each["tickets"]) for each in state["outcomes"]]
        show_table("Case cards, written by a model", ("outcome", "reason", "tickets"), rows)
        explain_no_answers([each["reason"] for each in state["outcomes"]])
    if not state["model"]:
        say("Case cards are off. Set KB_CHAT_URL and KB_ROUTE__CARD__MODEL to have a model write them.")
    elif state["due"]:
        show_due(state)
    else:
        say("No card is due.")
