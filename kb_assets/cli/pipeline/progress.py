"""What a load shows on standard error while it runs."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from rich import progress as bars

from kb_assets.cli.output import console, say
from kb_assets.cli.pipeline.cards import due_line
from kb_assets.db.database import Database
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.pipeline.pronto import cards
from kb_assets.pipeline.pronto.card_backlog import backlog
from kb_assets.pipeline.status import progress_of
from kb_assets.pipeline.vetor import vectors
from kb_assets.pipeline.vetor.embedders import paid_estimates


def estimate_line(expected: dict[str, Any]) -> str:
    return (
        f"Estimate for {expected['embedder']}: {expected['chunks']:,} chunks, {expected['tokens']:,} tokens, "
        f"US$ {expected['dollars']:.2f}."
    )


@contextmanager
def progress(database: Database) -> Iterator[Callable[[str | None], None]]:
    """A bar for each step on a terminal; elsewhere a line as each step starts."""
    screen = console(stderr=True)
    display = bars.Progress(
        bars.TextColumn("{task.description:<14}"),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[count]:>19}"),
        bars.TimeElapsedColumn(),
        console=screen,
        disable=not screen.is_terminal,
    )
    current: list[tuple[str, bars.TaskID]] = []
    finished = threading.Event()

    def refresh(ended: bool = False) -> None:
        for step, bar in current[-1:]:
            with suppress(psycopg.Error, KbError), database.connect(Role.INSPECTOR) as inspector:
                done, total = progress_of(inspector, step)
                count = f"{done:,} of {total:,}" if total else f"{done:,} lines" if done else ""
                display.update(bar, completed=done, total=total or None, count=count)
            if ended:
                display.update(bar, completed=1, total=1)

    def watch(step: str | None) -> None:
        refresh(ended=True)
        if step is None:
            say("Waiting for another load to end.", stderr=True)
        elif screen.is_terminal:
            current.append((step, display.add_task(step, total=None, count="")))
        else:
            say(f"{step} ...", stderr=True)
        if step == cards.STEP.name:
            say(due_line(backlog(database)), stderr=True)
        if step == vectors.STEP.name:
            with database.connect(Role.JOB) as job:
                for expected in paid_estimates(job, database.settings):
                    say(estimate_line(expected), stderr=True)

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
