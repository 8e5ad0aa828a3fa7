"""Planted incidents and quiet weeks, loaded through the real pipeline and investigated in the real database.

python -m benchmarks.investigations NEW_HOME [SEED]
python -m benchmarks.investigations --weeks HOME     the weeks of a history that is already loaded

Every desk's history is loaded once. Each round then loads another last week for all the desks, as a change.
"""

import json
import sys
from collections import Counter
from datetime import datetime, timedelta, timezone
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean
from typing import NamedTuple

from benchmarks.invented_desks import CONFOUNDERS, INCIDENTS, QUIET, InventedDesk, Period
from kb_assets.db.database import Database
from kb_assets.db.roles import Role
from kb_assets.defs.planning import stale_tasks
from kb_assets.investigation import inquiry
from kb_assets.investigation.core.belief import belief_of, leader
from kb_assets.investigation.core.loop import TRIAGE
from kb_assets.investigation.core.trail import Investigation
from kb_assets.pipeline.runner import run_task
from kb_assets.pipeline.step import Task
from kb_assets.pipeline.steps import STEPS
from kb_assets.search.searcher import open_searcher
from kb_assets.serving.keys import Caller
from kb_assets.settings import Settings

# Tickets a week, and weeks of history.
DESKS = ((5, 60), (8, 30), (12, 60), (20, 26), (30, 12), (50, 26), (80, 20), (150, 16), (500, 12))
ROUNDS = 16
_FIRST_WITH_A_BATCH = 14  # From this round on, one reporter adds a batch to each week.


class Outcome(NamedTuple):
    size: int
    period: Period
    factors: dict[str, str]
    confidence: float
    probes: int
    every_probe: int
    seconds: float
    is_one_reporters: bool

    @property
    def is_right(self) -> bool:
        """It names the most specific thing planted, no other value of a planted kind, and no confounder."""
        cause, named = self.period.cause, self.factors
        needed = ["term"] if "term" in cause else list(cause)
        return (
            all(kind in named for kind in needed)
            and all(named.get(kind, value) == value for kind, value in cause.items())
            and not any(named.get(kind) == value for kind, value in self.period.innocent.items())
        )


def invent(seed: int, shapes=DESKS) -> list[InventedDesk]:
    draw, zone = Random(seed), timezone(timedelta(hours=-3))
    ends = [
        datetime(1990 + 4 * n, 1, 1, 19, tzinfo=zone) + timedelta(draw.randrange(365))
        for n in range(len(shapes))
    ]
    return [InventedDesk(seed, n, *shape, ends[n]) for n, shape in enumerate(shapes)]


def period_of(desk: InventedDesk, number: int, turn: int) -> Period:
    """Incidents and quiet weeks take turns, and each desk meets each kind."""
    place, has_batch = number + turn // 2, turn >= _FIRST_WITH_A_BATCH
    if (number + turn) % 2:
        return desk.quiet("batch" if has_batch else QUIET[place % len(QUIET)])
    return desk.incident(
        INCIDENTS[place % len(INCIDENTS)], "batch" if has_batch else desk.draw.choice(CONFOUNDERS)
    )


def load(database: Database, file: Path, tickets: list[dict]) -> None:
    """Every step of `kb load` but the last, which stores suggestions that no investigation reads."""
    file.write_text("".join(json.dumps(ticket) + "\n" for ticket in tickets), encoding="utf-8")
    run_task(database, Task("bruto/entrada"), source=str(file), allow_removals=True)
    with database.connect(Role.JOB) as job:
        for tasks in stale_tasks(job, database.settings):
            if tasks[0].step == "pronto/sugestao":
                return
            for task in tasks:
                for part in STEPS[task.step].parts:
                    run_task(database, task._replace(step=part))


def try_everything(investigation: Investigation, scope) -> int:
    """Runs every split, and every test on every hypothesis that is drawn. Says how many probes that took."""
    done = set()
    while left := [
        (skill, *filter(None, [name]))
        for skill in scope.skills
        for name in (list(investigation.hypotheses) if scope.skills[skill].tests else [None])
        if (skill, *filter(None, [name])) not in done
    ]:
        for skill, *name in left:
            scope.skills[skill].run(*name)
        done.update(left)
    return len(done)


def outcome_of(size: int, period: Period, investigation: Investigation, scope_for) -> Outcome:
    best = leader(belief_of(investigation))
    again = Investigation(subject=investigation.subject, standard=investigation.standard)
    return Outcome(
        size,
        period,
        best.hypothesis.factors if best else {},
        best.confidence if best else 0.0,
        sum(step.planner != TRIAGE for step in investigation.steps),
        try_everything(again, scope_for(again)),
        sum(step.seconds for step in investigation.steps),
        bool(best and best.hypothesis.is_one_reporters),
    )


def run(database: Database, file: Path, seed: int, shapes=DESKS, rounds: int = ROUNDS) -> list[Outcome]:
    database.create()
    desks, outcomes = invent(seed, shapes), []
    for turn in range(rounds):
        periods = [period_of(desk, number, turn) for number, desk in enumerate(desks)]
        everything = [
            each
            for desk, period in zip(desks, periods, strict=True)
            for each in desk.history + period.tickets
        ]
        load(database, file, everything)
        with open_searcher(database) as searcher:
            for desk, period in zip(desks, periods, strict=True):
                found = inquiry.spike(searcher, Caller("benchmark"), until=desk.until).investigation
                scope_for = partial(inquiry.ticket_scope, searcher, None)
                outcomes.append(outcome_of(desk.size, period, found, scope_for))
        print(f"round {turn + 1} of {rounds}: {len(everything):,} tickets", file=sys.stderr)
    return outcomes


def report(outcomes: list[Outcome]) -> None:
    incidents = [each for each in outcomes if each.period.cause]
    quiet = [each for each in outcomes if not each.period.cause]

    def share(name: str, among: list[Outcome], holds) -> None:
        hits = sum(map(holds, among))
        print(f"{name:<46} {hits:>4} of {len(among):<4} {hits / max(len(among), 1):6.1%}")

    def right(name: str, among: list[Outcome]) -> None:
        share(name, among, lambda each: each.is_right)

    right("the right cause leads", incidents)
    for kind in INCIDENTS:
        right(f"  {kind}", [each for each in incidents if each.period.kind == kind])
    for confounder in dict.fromkeys((*CONFOUNDERS, "batch")):
        right(
            f"  confounder: {confounder}",
            [each for each in incidents if each.period.confounder == confounder],
        )
    for size in sorted({each.size for each in incidents}):
        right(f"  {size} tickets a week", [each for each in incidents if each.size == size])
    for name, has in (("with", True), ("without", False)):
        among = [each for each in incidents if (each.period.kind == "precedent") == has]
        share(f"reach the threshold, {name} a planted precedent", among, lambda each: each.confidence >= 0.9)
    share("incidents at 0.80 or more", incidents, lambda each: each.confidence >= 0.8)
    share("quiet periods that reach the threshold", quiet, lambda each: each.confidence >= 0.9)
    share("quiet periods that reach 0.65", quiet, lambda each: each.confidence >= 0.65)
    batches = [each for each in quiet if each.period.kind == "batch"]
    share("  one reporter's batches that reach 0.65", batches, lambda each: each.confidence >= 0.65)
    share("  one reporter's batches said to be so", batches, lambda each: each.is_one_reporters)
    share("incidents said to be one reporter's", incidents, lambda each: each.is_one_reporters)
    for name, among in (("all periods", outcomes), ("incidents", incidents), ("quiet periods", quiet)):
        own, every = mean(each.probes for each in among), mean(each.every_probe for each in among)
        print(f"probes, {name}: {own:.1f} against {every:.1f} for trying everything ({own / every:.0%})")
    seconds = [each.seconds for each in outcomes]
    print(f"seconds an investigation: mean {mean(seconds):.1f}, most {max(seconds):.1f}")


def real_weeks(database: Database, weeks: int = 100) -> None:
    """Evenly spaced weeks of a loaded history. Nobody has said which of them hold an incident."""
    with open_searcher(database) as searcher:
        span = "SELECT min(aberto_em), max(aberto_em) FROM pronto.fio"
        first, last = searcher.reader.one(tuple[datetime, datetime], span)
        first += timedelta(weeks=26)
        confidences = Counter()
        for n in range(weeks):
            until = first + (last - first) * (n + 1) / weeks
            trail = inquiry.spike(searcher, Caller("benchmark"), until=until)
            best = leader(belief_of(trail.investigation))
            confidences[best.confidence if best else 0] += 1
            if best:
                names = ("count", "expected", "customers", "reporters", "by_one", "one_reporter")
                facts = {name: best.hypothesis.facts[name] for name in names}
                print(f"{until:%Y-%m-%d} #{trail.id} {best.confidence:.2f} {best.hypothesis.factors} {facts}")
    print("weeks by confidence:", dict(sorted(confidences.items())))


def main(first: str, second: str = "1") -> None:
    if first == "--weeks":
        return real_weeks(Database(Settings(home=Path(second))))
    if (home := Path(first)).exists():
        sys.exit(f"{home} exists. Name a new folder.")
    database = Database(Settings(home=home))
    try:
        return report(run(database, home / "history.jsonl", int(second)))
    finally:
        database.server.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
