"""`kb audit` and `kb audit release`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from kb_assets.cli.output import (
    Json,
    console,
    cost_line,
    explain_no_answers,
    plain,
    rate,
    say,
    show_indented,
    show_table,
    write_json,
)
from kb_assets.cli.pipeline.load import bring_up_to_date, raise_if_barred
from kb_assets.errors import KbError

if TYPE_CHECKING:
    from kb_assets.db.database import Database
    from kb_assets.privacy.audit.sample import Sampled

audit = typer.Typer()
_ROWS_SHOWN = 20
_CHARACTERS_SHOWN = 4000


@audit.callback(invoke_without_command=True)
def report(
    context: typer.Context,
    size: Annotated[int, typer.Option("--sample", min=1, max=100_000, help="How many texts to draw.")] = 1000,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="Another number draws another sample.")] = 1,
    review: Annotated[
        bool, typer.Option("--review", help="Read the sample and mark its errors first.")
    ] = False,
    model: Annotated[bool, typer.Option("--model", help="Also have a chat model audit the sample.")] = False,
    as_json: Json = False,
) -> None:
    """Measure leaks in a sample, and list the held tickets.

    Each routine's errors come with a 95% Wilson interval. A finding shows only its shape, such as
    999.999.999-99, and an invented example.

    Rules see only leaks, so the other errors read "not measured" until a person runs --review. A review
    stores only codes, can be stopped and resumed, and counts for the rules version under which it was made.

    With --model, a leak that the rules missed does reach the model's server. At the spending cap or in an
    outage, it reports what it has and exits with 1; a second run pays only for the rest.
    """
    if context.invoked_subcommand:
        return
    from kb_assets.db.database import Database
    from kb_assets.outbound.routes import is_on
    from kb_assets.privacy.audit import model_audit, sample

    database = Database.from_environment()
    texts = sample.draw_sample(database, size, seed)
    if model:
        dollars = model_audit.estimate(database.settings, texts)
        say(f"Model auditor: up to {len(texts):,} texts, about US$ {dollars:.2f}.", stderr=True)
    if review:
        _review(database, sample.unreviewed(database, texts))
    found, failure = sample.report(database, texts), None
    if model:
        found["by_model"], failure = model_audit.audit(database, texts)
    else:
        found["by_model"] = "not asked" if is_on(database.settings, model_audit.ROUTE) else "off"
    (write_json if as_json else _show)(found)
    if failure:
        raise failure


@audit.command()
def release(
    tickets: Annotated[
        list[str] | None, typer.Argument(help="Held tickets that you found to be clean.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Release all that the audit suspects.")] = False,
    reported: Annotated[bool, typer.Option("--reported", help="Also those with a reported leak.")] = False,
) -> None:
    """Publish held tickets that were false alarms.

    A release lasts while the suspect text stays the same. A ticket with a reported leak is the officer's to
    decide, so without --reported it is skipped by --all and refused by name.
    """
    from kb_assets.db import activity
    from kb_assets.db.database import Database
    from kb_assets.db.locks import Lock, holding
    from kb_assets.db.roles import Role
    from kb_assets.defs.load import Load
    from kb_assets.pipeline.limpo import leak_audit

    if bool(tickets) == everything:
        raise KbError("bad_usage", "Name the tickets to release, or pass --all.")
    with Database.from_environment().connect(Role.JOB) as job, holding(job, Lock.BASE), job.transaction():
        if released := leak_audit.release(job, tickets or None, reported):
            activity.record(job, activity.operator(), "audit.release", released)
    summary = bring_up_to_date(Load(read_source=False))
    say(
        f"Released: {len(released):,}. Still held: {summary['held']:,}. Searchable: {summary['searchable']:,}."
    )
    raise_if_barred(summary)


def _review(database: "Database", texts: list["Sampled"]) -> None:
    from kb_assets.privacy.audit.sample import ERRORS, save_review

    menu = {str(number): code for number, code in enumerate(ERRORS, 1)}
    screen = console(stderr=True)
    for place, text in enumerate(texts, 1):
        facts = f"ticket {text.ticket}, {text.field} {text.order or ''}, by {text.role or 'the requester'}"
        say(f"\n{place} of {len(texts)}: {facts}; reasons: {', '.join(text.reasons) or 'none'}", "bold", True)
        views = {"Cleaned": text.cleaned or "(discarded)"}
        if text.masked != text.cleaned:
            views = {"Masked, before trimming": text.masked, **views}
        for heading, shown in views.items():
            say(heading, "dim", True)
            show_indented(plain(shown[:_CHARACTERS_SHOWN]), stderr=True)
        for number, code in menu.items():
            say(f"  {number}  {ERRORS[code]}", "dim", True)
        chosen = {"?"}
        while not chosen <= menu.keys():
            try:
                answer = screen.input("Numbers of the errors, Enter for none, q to stop: ").strip().lower()
            except EOFError:
                return
            if answer == "q":
                return
            chosen = set(answer) - {" ", ","}
        save_review(database, text, [menu[number] for number in sorted(chosen)])


def _show(report: dict[str, Any]) -> None:
    show_table(
        f"Rules v{report['rules_version']}: {report['sampled']:,} texts sampled, {report['reviewed']:,} reviewed "
        "by a person (share of texts, 95% interval)",
        ("routine", "error", "by rules", "by review"),
        [(e["routine"], e["error"], rate(e["by_rules"]), rate(e["by_review"])) for e in report["errors"]],
    )
    tables = {
        "Findings in the sample": report["findings"],
        f"Held out of search: {len(report['held_tickets'] + report['held_open_tickets']):,} tickets": report[
            "held"
        ],
    }
    for title, findings in tables.items():
        if findings:
            more = (
                f" (first {_ROWS_SHOWN} findings; --json gives more)" if len(findings) > _ROWS_SHOWN else ""
            )
            show_table(
                title + more,
                ("ticket", "text", "detector", "shape", "invented example"),
                [
                    (
                        f["key"] or str(f["ticket"]),
                        f"{f['field']} {f['order'] or ''}",
                        f["detector"],
                        f["shape"],
                        f["example"],
                    )
                    for f in findings[:_ROWS_SHOWN]
                ],
            )
    if report["barred_ranges"]:
        say(f"Not published, with over 2% held: {', '.join(report['barred_ranges'])}.", "red")
    if report["held"]:
        say("Add a rule to rules.toml and run `kb load`, or run `kb audit release TICKET` for a false alarm.")
    elif not report["reported_tickets"]:
        say("No ticket is held.")
    if reported := report["reported_tickets"]:
        ids = ", ".join(map(str, reported[:_ROWS_SHOWN])) + ", …" * (len(reported) > _ROWS_SHOWN)
        say(f"Held for a reported leak, until the data-protection officer decides at /retidos: {ids}.")
    if not report["reviewed"]:
        say("Rules see only some leaks. `kb audit --review` measures the other errors.")
    if report["by_model"] == "off":
        say("The model auditor is off. Set KB_CHAT_URL and KB_ROUTE__AUDIT__MODEL, then pass --model.")
    elif report["by_model"] == "not asked":
        say("`kb audit --model` also has the chat model read the sample.")
    else:
        say("")
        _show_model(report["by_model"])


def _show_model(found: dict[str, Any]) -> None:
    show_table(
        f"Model-labelled by {found['model']}: {found['read']:,} texts read (share of texts, 95% interval)",
        ("routine", "error", "by model"),
        [(*code.split("."), rate(share)) for code, share in found["errors"].items()],
    )
    if findings := found["findings"]:
        show_table(
            f"The model's findings (at most {_ROWS_SHOWN}; --json gives all {len(findings):,})",
            ("ticket", "text", "error", "shape"),
            [
                (str(f["ticket"]), f"{f['field']} {f['order'] or ''}", f["error"], f["shape"])
                for f in findings[:_ROWS_SHOWN]
            ],
        )
    say(f"Claims dropped because the text did not bear them out: {found['claims_dropped']:,}.")
    if found["unread"]:
        say(
            f"Not in these figures: {', '.join(f'{n:,} {code}' for code, n in found['unread'].items())}.",
            "yellow",
        )
        explain_no_answers(found["unread"].keys() - {found["stopped"]})
    say(cost_line(found))
