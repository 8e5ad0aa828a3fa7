"""`kb chat`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from kb_assets.cli.output import Json, plain, say, show_indented, show_table, write_json
from kb_assets.errors import KbError

if TYPE_CHECKING:
    from kb_assets.conversation.new_cases import ConfirmedCase
    from kb_assets.conversation.results import Result
    from kb_assets.db.database import Database

chat = typer.Typer(help="Run the customers' conversational channel, which `kb serve` opens.")
tickets = typer.Typer(help="Open confirmed cases as tickets in the helpdesk, in place of the webhook.")
chat.add_typer(tickets, name="tickets")
Client = Annotated[str, typer.Argument(help="The customer, as its tickets name it.")]


@chat.command()
def enable(client: Client) -> None:
    """Offer a customer its own cases, which anyone chatting as it can then read."""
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
    """Stop offering solved cases to a customer.

    It can still open new cases.
    """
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
    """Show the chat's traffic, spending and switches.

    It counts the turns by route, the pending turns and the model calls saved. It also shows each customer's
    share of the spending cap, and how long conversations are kept.
    """
    from kb_assets.conversation import offers, traffic
    from kb_assets.db import conversation_term
    from kb_assets.db.roles import Role
    from kb_assets.outbound import spending
    from kb_assets.outbound.switches import Writing

    database = _database()
    with database.connect(Role.SERVICE) as service:
        shares = spending.shares(service, database.settings)
        days = conversation_term.days(service, database.settings)
        if conversation_term.is_unset(service, database.settings):
            say(conversation_term.HOW_TO_SET, "yellow", stderr=True)
        figures, enabled = traffic.figures(service), offers.with_suggestions(service)
        switch = Writing.TICKETS.if_on(service)
    if as_json:
        opening = switch and {"helpdesk": switch.destino, "queue": switch.fila, "since": switch.desde}
        more = {"retention_days": days, "shares": {client: each._asdict() for client, each in shares.items()}}
        write_json({**figures, "suggestions_for": enabled, "tickets": opening, **more})
        return
    rows = [(name.replace("_", " "), count) for name, count in figures.items()]
    settings = [
        ("suggestions for", ", ".join(enabled) or "nobody"),
        ("tickets", _place(switch.destino, switch.fila) if switch else "off"),
        ("kept for", "ever" if days is None else f"{days} days"),
    ]
    show_table("Conversations", ("", ""), [*rows, *settings])
    if spent := [
        (client, *(f"{each:.2f}" for each in share)) for client, share in shares.items() if share.spent
    ]:
        show_table("This month's model spending, in US$", ("customer", "spent", "reserved", "limit"), spent)


@chat.command()
def cases(
    everything: Annotated[bool, typer.Option("--all", help="Also those opened, delivered or taken.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many, newest first.")] = 50,
    as_json: Json = False,
) -> None:
    """Show the new cases that nobody has received.

    They hold personal data, so the reading goes in the officer's log.
    """
    from kb_assets.conversation import new_cases
    from kb_assets.db import activity
    from kb_assets.search.question_cleaner import open_cleaner

    with open_cleaner(_database()) as cleaner:
        found = new_cases.cases(cleaner, None, not everything, limit + 1)
        new_cases.log_reading(cleaner.service, activity.operator(), found[:limit])
    if as_json:
        write_json([case.model_dump(mode="json") for case in found[:limit]])
        return
    for case in found[:limit]:
        facts = [
            ("customer", case.client),
            ("conversation", case.conversation),
            ("confirmed", case.confirmed_at),
            *[("WhatsApp", case.whatsapp)] * bool(case.whatsapp),
        ]
        fields = [(name + " (proposed)" * (name in case.proposed), text) for name, text in case.given.items()]
        person = ", asks for a person" * case.person
        show_table(f"{case.protocol}{person}, {_state(case)}", ("", ""), [*facts, *fields])
    if not found:
        say("There is no case." if everything else "No case is waiting.")
    if len(found) > limit:
        say("There are older ones; raise --limit.", "yellow")


@chat.command()
def take(
    protocol: Annotated[str, typer.Argument(help="The case's protocol or id.")],
    ticket: Annotated[
        str | None, typer.Option(help="The ticket's number, which the customer is told.")
    ] = None,
) -> None:
    """Mark a case as entered in the helpdesk by hand.

    It is then neither sent to the webhook nor opened as a ticket, though a request already under way may
    still arrive.
    """
    from kb_assets.conversation import new_cases

    new_cases.mark_taken(_database(), protocol, ticket)
    say("The case is marked as taken.")


@chat.command("alerts")
def list_alerts(
    everything: Annotated[bool, typer.Option("--all", help="Also those that were attended.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many, most pressing first.")] = 50,
    as_json: Json = False,
) -> None:
    """Show unattended emergencies and requests for a person.

    They hold the customers' own words, with personal data.
    """
    from kb_assets.conversation import alerts
    from kb_assets.db import activity
    from kb_assets.search.question_cleaner import open_cleaner

    with open_cleaner(_database()) as cleaner:
        found = alerts.listing(cleaner.service, cleaner, activity.operator(), everything, limit + 1)
    if as_json:
        write_json([each.model_dump(mode="json") for each in found[:limit]])
        return
    for each in found[:limit]:
        facts = [
            ("customer", each.client),
            ("conversation", each.conversation or "expired"),
            ("WhatsApp", each.whatsapp),
            ("raised", each.raised_at),
            ("times asked", each.times_asked),
            ("new case", each.protocol),
            ("attended", each.attended_at),
            *(("said", said.text) for said in each.said),
        ]
        kind = "emergency" if each.kind == "emergency" else "asks for a person"
        show_table(f"{each.code}, {kind}", ("", ""), [fact for fact in facts if fact[1]])
    if not found:
        say("There is no alert." if everything else "No alert is waiting.")
    if len(found) > limit:
        say("There are more; raise --limit.", "yellow")


@chat.command()
def attend(
    code: Annotated[str | None, typer.Argument(help="The alert's code or id.")] = None,
    client: Annotated[str | None, typer.Option(help="Instead, every alert of this customer.")] = None,
) -> None:
    """Mark an alert as attended."""
    from kb_assets.conversation import alerts
    from kb_assets.db import activity
    from kb_assets.db.roles import Role
    from kb_assets.serving import keys

    if bool(code) == bool(client):
        raise KbError("bad_usage", "Give either an alert's code or --client.")
    database = _database()
    stored = client and keys.stored_name(database, client)
    with database.connect(Role.SERVICE) as service:
        if not (marked := alerts.attend_matching(service, activity.operator(), code, stored)):
            raise KbError("not_found", "No unattended alert matches. See `kb chat alerts`.")
    say(f"Alerts marked as attended: {marked:,}.")


@tickets.command("on")
def tickets_on(
    queue: Annotated[
        str | None,
        typer.Option(help="The queue, if the helpdesk needs one."),
    ] = None,
) -> None:
    """Open new cases as helpdesk tickets.

    `kb ui` opens each, in place of the webhook's event, and the customer is told the number. Cases that
    already wait are not opened, since someone may have entered them by hand.
    """
    from kb_assets.conversation.tickets import turn_on

    helpdesk, left = turn_on(_database(), queue)
    say(f"Cases confirmed from now on are opened at {_place(helpdesk, queue)}, while `kb ui` runs.")
    if left.cases:
        say(f"Older cases that wait, and will not be opened: {left.cases:,}. See `kb chat cases`.", "yellow")


@tickets.command("off")
def tickets_off() -> None:
    """Stop opening tickets.

    Cases go to the webhook again, or wait in `kb chat cases`.
    """
    from kb_assets.conversation.tickets import turn_off

    left = turn_off(_database())
    say("Tickets are off. Cases go to the webhook, or wait in `kb chat cases`.")
    if left.doubtful:
        say(
            f"Cases that the helpdesk may have opened, and that will not go to the webhook: {left.doubtful:,}. "
            "Look for each protocol there, then use `kb chat take`.",
            "yellow",
        )


@chat.command()
def resume(
    give_up: Annotated[
        bool, typer.Option("--give-up", help="Instead, ask their writers to send them again.")
    ] = False,
) -> None:
    """Retry the turns that await a model.

    `kb serve` does so by itself, at growing intervals.
    """
    from kb_assets.conversation import resuming

    counts = resuming.resume(_database(), at_once=True, give_up=give_up)
    show_table("Pending turns", ("", ""), [(name.replace("_", " "), count) for name, count in counts.items()])


@chat.command()
def check(
    file: Annotated[Path | None, typer.Argument(help="By default, the graph in use.")] = None,
    shipped: Annotated[bool, typer.Option("--print", help="Print the shipped graph, to start from.")] = False,
) -> None:
    """Validate a conversation graph.

    It also checks the graph's chat routes, and lists its steps.
    """
    from kb_assets.conversation.configured import checked_graph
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


def _state(case: "ConfirmedCase") -> str:
    if case.ticket:
        return f"ticket {case.ticket}"
    if not case.waiting:
        return "received"
    if case.state == "undelivered":
        return "waiting, and no longer retried; see `kb webhook status`"
    doubt = "; look for this protocol in the helpdesk before you enter it" if case.maybe_opened else ""
    return (f"waiting ({case.failure})" if case.failure else "waiting") + doubt


def _place(helpdesk: str, queue: str | None) -> str:
    return f"{helpdesk}, in {queue.strip()}" if queue else helpdesk


def _database() -> "Database":
    from kb_assets.db.database import Database

    return Database.from_environment()
