"""`kb load`."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kb_assets.cli.output import Json, console, say, write_json
from kb_assets.errors import KbError

if TYPE_CHECKING:
    from kb_assets.db.database import Database
    from kb_assets.defs.load import Load
    from kb_assets.layers.steps import Step

_QUARANTINE_SHOWN = 5


def load(
    source: Annotated[
        str | None,
        typer.Argument(help="The whole history, as .jsonl or .jsonl.gz. By default, the one last loaded."),
    ] = None,
    allow_removals: Annotated[
        bool, typer.Option("--allow-removals", help="Accept a source that lacks most of the base's tickets.")
    ] = False,
    refit: Annotated[
        bool, typer.Option("--refit", help="Redo the templates, the model and the index.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Load a history. Run again, it does only what changed or what a failure left undone."""
    from kb_assets.defs.load import Load

    summary = bring_up_to_date(Load(source, allow_removals=allow_removals, refit=refit))
    if as_json:
        write_json(summary)
    else:
        show_summary(summary)
    raise_if_barred(summary)


def bring_up_to_date(request: "Load") -> dict[str, Any]:
    from kb_assets.defs.load import check_before_load, run_load
    from kb_assets.layers.status import read_status
    from kb_assets.settings import read_settings

    started = time.monotonic()
    database = check_before_load(read_settings(), request)
    with _progress(database) as watch:
        done = run_load(database, request, watch)
    state = read_status(database)
    return {
        **{name: done.get(name, 0) for name in ("lines", "changed", "removed", "cleaned", "chunks_embedded")},
        **state["tickets"],
        "excluded": {
            name.removeprefix("excluded_"): n for name, n in done.items() if name.startswith("excluded_")
        },
        "quarantined": state["quarantined"],
        "quarantine": state["quarantine"],
        "barred_ranges": [each for each in state["ranges"] if each["barred"]],
        "retrieval_regressed": bool(done.get("regressed")),
        "seconds": round(time.monotonic() - started, 1),
    }


def show_summary(summary: dict[str, Any]) -> None:
    excluded = ", ".join(f"{count:,} {reason}" for reason, count in sorted(summary["excluded"].items()))
    say(
        f"Read {summary['lines']:,} lines: {summary['in_scope']:,} tickets in scope, "
        f"{sum(summary['excluded'].values()):,} out of scope{f' ({excluded})' if excluded else ''}, "
        f"{summary['quarantined']:,} quarantined."
    )
    for line in summary["quarantine"][:_QUARANTINE_SHOWN]:
        say(f"  line {line['line']}: {line['cause']} [{line['reason']}]", "yellow")
    if summary["quarantined"] > _QUARANTINE_SHOWN:
        say("  `kb status` lists more.", "yellow")
    say(
        f"Cleaned {summary['cleaned']:,} tickets, embedded {summary['chunks_embedded']:,} chunks and removed "
        f"{summary['removed']:,} tickets, in {summary['seconds']:.0f} s."
    )
    held = f" The leak audit holds {summary['held']:,}; see `kb audit`." if summary["held"] else ""
    say(f"{summary['searchable']:,} tickets are searchable.{held}", "bold")
    if summary["retrieval_regressed"]:
        say(
            "The retrieval check failed: search finds fewer cited tickets than before. See `kb eval`.",
            "yellow",
        )


def raise_if_barred(summary: dict[str, Any]) -> None:
    from kb_assets.layers.pronto import barred

    for each in summary["barred_ranges"]:
        raise barred(each["name"], each["held"], each["tickets"])


@contextmanager
def _progress(database: "Database") -> Iterator[Callable[["Step | None"], None]]:
    """A bar for each step on a terminal; elsewhere a line as each step starts."""
    import psycopg
    from rich import progress as bars

    from kb_assets.db.roles import Role
    from kb_assets.layers.status import progress_of

    screen = console(stderr=True)
    display = bars.Progress(
        bars.TextColumn("{task.description:<14}"),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[count]:>19}"),
        bars.TimeElapsedColumn(),
        console=screen,
        disable=not screen.is_terminal,
    )
    current: list[tuple[Step, bars.TaskID]] = []
    finished = threading.Event()

    def refresh(ended: bool = False) -> None:
        for step, bar in current[-1:]:
            with suppress(psycopg.Error, KbError), database.connect(Role.INSPECTOR) as inspector:
                done, total = progress_of(inspector, step)
                count = f"{done:,} of {total:,}" if total else f"{done:,} lines" if done else ""
                display.update(bar, completed=done, total=total or None, count=count)
            if ended:
                display.update(bar, completed=1, total=1)

    def watch(step: "Step | None") -> None:
        refresh(ended=True)
        if step is None:
            say("Waiting for another load to end.", stderr=True)
        elif screen.is_terminal:
            current.append((step, display.add_task(step, total=None, count="")))
        else:
            say(f"{step} ...", stderr=True)

    def keep_refreshing() -> None:
        while not finished.wait(1):
            refresh()

    refresher = threading.Thread(target=keep_refreshing, daemon=True)
    with display:
        refresher.start()
        try:
            yield watch
        finally:
            finished.set()
            refresher.join()
        refresh(ended=True)
