"""`kb chat`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from kb_assets.cli.output import Json, plain, say, show_indented, show_table, write_json

if TYPE_CHECKING:
    from kb_assets.conversation.channel import Result
    from kb_assets.db.database import Database

chat = typer.Typer(help="Run the customers' conversational channel, which `kb serve` opens.")
Client = Annotated[str, typer.Argument(help="The customer, as its tickets name it.")]


@chat.command()
def enable(client: Client) -> None:
    """Offer a customer its own solved cases. Anyone who can chat as that customer can then read them."""
    from kb_assets.conversation import offers
    from kb_assets.serving import keys

    database = _database()
    stored = keys.stored_name(database, client)
    offers.set_suggestions(database, stored, True)
    say("Its conversations are now offered its own solved cases.")
    if not keys.has_tickets(database, stored):
        say("No searchable ticket has that customer; its name must match exactly.", "yellow", stderr=True)


@chat.command()
def disable(client: Client) -> None:
    """Stop offering solved cases to a customer. It can still open cases."""
    from kb_assets.conversation import offers
    from kb_assets.serving import keys

    database = _database()
    was_on = offers.set_suggestions(database, keys.stored_name(database, client), False)
    say(
        "Suggestions are now off."
        if was_on
        else "Suggestions were not on for that customer; see `kb chat status`."
    )


@chat.command()
def status(as_json: Json = False) -> None:
    """Turns by route, pending turns, model calls saved, and who gets suggestions."""
    from kb_assets.conversation import offers, traffic
    from kb_assets.db.roles import Role

    with _database().connect(Role.SERVICE) as service:
        figures, enabled = traffic.figures(service), offers.with_suggestions(service)
    if as_json:
        write_json({**figures, "suggestions_for": enabled})
        return
    rows = [(name.replace("_", " "), count) for name, count in figures.items()]
    show_table("Conversations", ("", ""), [*rows, ("suggestions for", ", ".join(enabled) or "nobody")])


@chat.command()
def cases(
    everything: Annotated[bool, typer.Option("--all", help="Also those delivered or taken.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many, newest first.")] = 50,
    as_json: Json = False,
) -> None:
    """Show the confirmed cases that nobody has received yet. They hold personal data."""
    from kb_assets.conversation import new_cases
    from kb_assets.search.question_cleaner import open_cleaner

    with open_cleaner(_database()) as cleaner:
        found = new_cases.cases(cleaner, None, not everything, limit + 1)
    if as_json:
        write_json([case.model_dump(mode="json") for case in found[:limit]])
        return
    for case in found[:limit]:
        state = f"waiting ({case.failure})" if case.failure else "waiting" if case.waiting else "received"
        facts = [
            ("customer", case.client),
            ("conversation", case.conversation),
            ("confirmed", case.confirmed_at),
        ]
        fields = [
            (name + " (proposed)" * (name in case.proposed), text) for name, text in case.fields.items()
        ]
        show_table(f"{case.protocol}, {state}", ("", ""), [*facts, *fields])
    if not found:
        say("There is no case." if everything else "No case is waiting.")
    if len(found) > limit:
        say("There are older ones; raise --limit.", "yellow")


@chat.command()
def take(protocol: Annotated[str, typer.Argument(help="The case's protocol or id.")]) -> None:
    """Mark a case as entered in the helpdesk by hand, so that it is never sent to the webhook."""
    from kb_assets.conversation import new_cases

    new_cases.mark_taken(_database(), protocol)
    say("The case is marked as taken.")


@chat.command()
def resume(
    give_up: Annotated[
        bool, typer.Option("--give-up", help="Instead, ask their writers to send them again.")
    ] = False,
) -> None:
    """Resume the pending turns now, as the sensor of `kb ui` does."""
    from kb_assets.conversation import resuming

    counts = resuming.resume(_database(), at_once=True, give_up=give_up)
    show_table("Pending turns", ("", ""), [(name.replace("_", " "), count) for name, count in counts.items()])


@chat.command()
def check(
    file: Annotated[Path | None, typer.Argument(help="By default, the graph in use.")] = None,
    shipped: Annotated[bool, typer.Option("--print", help="Print the shipped graph, to start from.")] = False,
) -> None:
    """Validate a graph and its routes, and list its steps."""
    from kb_assets.conversation.channel import checked_graph
    from kb_assets.conversation.core.validation import SHIPPED_GRAPH
    from kb_assets.settings import read_settings

    if shipped:
        print(SHIPPED_GRAPH.read_text(encoding="utf-8"), end="")
        return
    settings = read_settings()
    graph = checked_graph(settings.model_copy(update={"conversation_graph": file}) if file else settings)
    rows = [(name, step.kind, step.field, graph.route_of(name)) for name, step in graph.steps.items()]
    show_table("The graph is valid", ("step", "kind", "field", "route"), rows)


def show_conversation(turns: list[tuple[str, "Result"]]) -> None:
    for said, result in turns:
        say(f"> {said}", "italic")
        lines = [plain(f"{result.route} · {result.reason}", "dim"), plain(result.reply.replace("\n\n", "\n"))]
        if result.options:
            lines.append(plain(" ".join(f"[{option.label}]" for option in result.options), "cyan"))
        show_indented(Text("\n").join(lines))


def _database() -> "Database":
    from kb_assets.db.database import Database

    return Database.from_environment()
