"""`kb load`."""

import signal
import time
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kb_assets.cli.output import Json, say, write_json
from kb_assets.cli.pipeline import reading
from kb_assets.cli.pipeline.cards import show_due
from kb_assets.cli.pipeline.forecast import QUARANTINE_SHOWN, show_forecast, show_reading
from kb_assets.errors import KbError

if TYPE_CHECKING:
    from kb_assets.defs.load import Load
    from kb_assets.settings import Settings

_SOURCE_IS_AWAY = (
    "missing_source",
    "unreadable_source",
    "source_unreachable",
    "source_login_refused",
    "source_failed",
    "source_throttled",
)
_WORTH_A_LOOK = 200  # A load that cleans this many tickets is a first one or has new rules, on most desks.


def load(
    source: reading.Source = None,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Only count, and estimate the time and cost."),
    ] = False,
    allow_removals: Annotated[
        bool, typer.Option("--allow-removals", help="Accept a source that lacks most of the base's tickets.")
    ] = False,
    refit: Annotated[
        bool, typer.Option("--refit", help="Redo the templates, history model, index and ranker.")
    ] = False,
    skip_source: Annotated[
        bool, typer.Option("--skip-source", help="Only apply new rules and finish undone work.")
    ] = False,
    as_json: Json = False,
    preset: reading.Preset = None,
    queries: reading.Queries = None,
    messages: reading.Messages = None,
    columns: reading.Columns = None,
    encoding: reading.Encoding = None,
    separator: reading.Separator = None,
    dates: reading.Dates = None,
    sheet: reading.Sheet = None,
    comments: reading.Comments = None,
    attachments: reading.Attachments = None,
) -> None:
    """Load a whole history from a file, database or API. A second run does only what changed or was left undone.

    Given no options, the same source keeps those that it had. A ticket that the source no longer has is
    removed. A second load at the same time waits for the first. If the source is away, new rules are still
    applied before the command fails.

    Progress goes to standard error. It exits with 1 if the leak audit bars a range or the source is damaged;
    a quarantined line does not fail it.

    --dry-run reads the source as a load does and rolls back, so it stores no text and parses no attachment.
    It does set up an empty database of your own.
    """
    options = reading.options(
        preset, queries, messages, columns, encoding, separator, dates, sheet, comments, attachments
    )
    settings, source = reading.settings_for(source)
    if skip_source and (dry_run or source):
        raise typer.BadParameter("--skip-source takes neither a source nor --dry-run")
    if dry_run:
        from kb_assets.pipeline.bruto.intake import Request
        from kb_assets.pipeline.dry_run import forecast

        for stop in (signal.SIGTERM, signal.SIGHUP):  # A first dry run has a scratch server to stop.
            signal.signal(stop, signal.default_int_handler)
        (write_json if as_json else show_forecast)(
            forecast(settings, Request(source, options, allow_removals=allow_removals))
        )
        return
    from kb_assets.defs.load import Load, has_work_without_source
    from kb_assets.pipeline.status import damaged_source

    try:
        summary = bring_up_to_date(Load(source, not skip_source, allow_removals, refit, options), settings)
    except KbError as error:
        if error.code in _SOURCE_IS_AWAY and has_work_without_source(settings, source):
            # New rules are there to mask something, and must not wait for the source.
            done = bring_up_to_date(Load(read_source=False), settings)
            say(f"Cleaned {done['cleaned']:,} tickets without the source.", stderr=True)
        raise
    (write_json if as_json else show_summary)(summary)
    reading.note_unsaved_login(settings)
    raise_if_barred(summary)
    if summary["absent_kept"]:
        raise damaged_source(summary["absent_kept"])


def bring_up_to_date(request: "Load", settings: "Settings | None" = None) -> dict[str, Any]:
    from kb_assets.cli.pipeline.progress import progress
    from kb_assets.defs.load import check_before_load, reporting_checks, run_load
    from kb_assets.outbound.routes import is_on
    from kb_assets.pipeline.bruto.intake import excluded
    from kb_assets.pipeline.doctor import memory_warnings
    from kb_assets.pipeline.pronto import card_backlog, cards
    from kb_assets.pipeline.status import read_status
    from kb_assets.settings import read_settings

    started = time.monotonic()
    settings = settings or read_settings()
    with reporting_checks(settings, request):
        database, warnings = check_before_load(settings, request)
        for warning in warnings:
            say(warning, "yellow", stderr=True)
        with progress(database) as watch:
            done = run_load(database, request, watch)
    state = read_status(database)
    for warning in memory_warnings(database, state["tickets"]["in_scope"]):
        say(warning, "yellow", stderr=True)
    return {
        **{
            name: done.get(name, 0)
            for name in (
                "lines",
                "changed",
                "removed",
                "cleaned",
                "chunks_embedded",
                "chunks_blocked",
                "absent_kept",
                "requests_done",
                "requests_failed",
            )
        },
        **state["tickets"],
        "excluded": excluded(done),
        "quarantined": state["quarantined"],
        "quarantine": state["quarantine"],
        "attachments": state["attachments"],
        "barred_ranges": [each for each in state["ranges"] if each["barred"]],
        "retrieval_regressed": bool(done.get("regressed")),
        "pretrained_missing": state["pretrained_missing"],
        "failed_checks": state["failed_checks"],
        "cards": card_backlog.backlog(database) if is_on(database.settings, cards.ROUTE) else None,
        "seconds": round(time.monotonic() - started, 1),
    }


def show_summary(summary: dict[str, Any]) -> None:
    from kb_assets.pipeline.status import stale_warning

    if summary["lines"]:
        show_reading(summary)
    if summary["quarantined"] > QUARANTINE_SHOWN:
        say("  `kb status` lists more.", "yellow")
    _show_attachments(summary["attachments"])
    say(
        f"Cleaned {summary['cleaned']:,} tickets, embedded {summary['chunks_embedded']:,} chunks and removed "
        f"{summary['removed']:,} tickets, in {summary['seconds']:.0f} s."
    )
    if summary["requests_done"] or summary["requests_failed"]:
        say(
            f"The officer's requests: {summary['requests_done']:,} done, {summary['requests_failed']:,} failed."
        )
    held = f" Held for a possible leak: {summary['held']:,}; see `kb audit`." if summary["held"] else ""
    say(f"{summary['searchable']:,} tickets are searchable.{held}", "bold")
    if summary["cleaned"] >= _WORTH_A_LOOK:
        say("If answers lost the desk's own phone or a product's name, see `kb rules suggest`.")
    if summary["chunks_blocked"]:
        say(
            f"The gate kept {summary['chunks_blocked']:,} chunks from the API; words still find them.",
            "yellow",
        )
    if summary["pretrained_missing"]:
        say(summary["pretrained_missing"], "yellow")
    if summary["cards"]:
        say(f"{summary['cards']['written']:,} have a model-written card.")
        show_due(summary["cards"])
    for warning in stale_warning(summary["stale"]):
        say(warning, "yellow")
    for advice in summary["failed_checks"].values():
        say(advice, "yellow")


def _show_attachments(outcomes: list[dict[str, Any]]) -> None:
    read, skipped = (sum(each["files"] for each in outcomes if each["read"] is so) for so in (True, False))
    if outcomes:
        say(f"Attachments in the base: {read:,} read, {skipped:,} skipped.")
    for each in outcomes:
        if each["reason"] != "read":
            say(f"  {each['files']:,} {each['cause']} [{each['reason']}]", "yellow")


def raise_if_barred(summary: dict[str, Any]) -> None:
    from kb_assets.pipeline.limpo.leak_audit import barred

    for each in summary["barred_ranges"]:
        raise barred(each["name"], each["held"], each["tickets"])
