"""The whole product at size, on the default set-up, with the first release beside it as the baseline.

    pip install -e '.[benchmark,celery]'
    python -m benchmarks.scale FOLDER --history HISTORY.jsonl --jira JIRA_FOLDER
    python -m benchmarks.scale FOLDER --stand-in 5000      # an invented history, from the demo's generator

FOLDER gets the first release, the homes, `figures.json` and `load.svg`. A part that is already in `figures.json` is not
measured again, so a run that was stopped goes on. Run it on a quiet machine, and in an environment without PyTorch:
spaCy imports it when it is there, which adds seconds to every start.
"""

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial, reduce
from operator import getitem
from pathlib import Path

from tabulate import tabulate

from benchmarks.scale import cluster, loads, presidio, serving
from benchmarks.scale.chart import chart
from benchmarks.scale.history import History
from benchmarks.scale.install import FIRST_RELEASE, Base, Figures, first_release
from kb_assets.sources.demo.history import invent_history

Part = tuple[str, Callable[[], Figures]]

TODAY = "today"
# Each row names a figure of today's, and the first release's that it is set against if that is another.
_ROWS = (
    ("A tenth of the history, to searchable (s)", "tenth searchable_seconds"),
    ("First load, to searchable (s)", "whole searchable_seconds"),
    ("First load, to pretrained vectors (s)", "whole pretrained_seconds", "whole seconds"),
    ("Warm search, p95 (ms)", "search learned p95_ms"),
    ("The same, largest customer (ms)", "search largest p95_ms"),
    ("The same, by rrf (ms)", "search rrf p95_ms"),
    ("Eight clients on jira (answers a second)", "clients answers_a_second"),
    ("Changed tickets, read to searchable (s)", "changes read_to_searchable_seconds"),
    ("A rules change (s)", "rules seconds"),
    ("The database (MB)", "whole database_mb"),
    ("Largest Python process (MB)", "whole largest_process_mb"),
)


def parts_of(python: Path, folder: Path, history: History, jira: Path | None) -> Iterator[Part]:
    """Give one version's parts in order. Each starts its database, which is stopped after it."""

    def on(base: Base, measure: Callable[[Base], Figures]) -> Figures:
        with base.stopped_after():
            return measure(base)

    demo, tenth, whole = (Base(python, folder / name) for name in ("demo", "tenth", "whole"))
    # The demo fetches PostgreSQL and the models, so that no load is timed with a download in it.
    yield "demo", partial(on, demo, lambda base: {"seconds": base.kb("demo").seconds})
    yield "tenth", partial(on, tenth, lambda base: loads.first_load(base, history.tenth, history.questions))
    yield "whole", partial(on, whole, lambda base: loads.first_load(base, history.file, history.questions))
    yield "search", partial(on, whole, lambda base: base.inside("search", history.questions))
    yield "cold", partial(on, whole, serving.cold)
    yield "changes", partial(on, whole, lambda base: loads.changed_tickets(base, history))
    yield "rules", partial(on, whole, lambda base: loads.changed_rules(base, history))
    if jira:
        english = Base(python, folder / "jira", {"KB_LANGUAGE": "english"})
        tickets = History(jira / "tickets.jsonl.gz", folder)
        yield (
            "jira",
            partial(on, english, lambda base: loads.first_load(base, tickets.file, tickets.questions)),
        )
        yield "clients", partial(on, english, lambda base: serving.clients(base, jira / "questions.jsonl"))


def table(figures: Figures) -> str:
    rows = []
    for name, *paths in _ROWS:
        with suppress(KeyError):
            before, now = (
                reduce(getitem, path.split(), figures[version])
                for version, path in ((FIRST_RELEASE, paths[-1]), (TODAY, paths[0]))
            )
            rows.append((name, before, now, now and round(now / before, 2)))
    return tabulate(rows, ("Measure", FIRST_RELEASE, "Today", "Ratio"), "github")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--history", type=Path)
    source.add_argument("--stand-in", type=int, metavar="TICKETS")
    parser.add_argument("--jira", type=Path, help="a folder with tickets.jsonl.gz and questions.jsonl")
    parser.add_argument(
        "--skip", nargs="+", default=(), metavar="PART", help="such as presidio, or today/rules"
    )
    options = parser.parse_args()
    folder, jira = options.folder.resolve(), options.jira and options.jira.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    history = History((options.history or folder / "stand-in.jsonl").resolve(), folder)
    if options.stand_in:
        with history.file.open("w", encoding="utf-8") as file:
            file.writelines(f"{json.dumps(ticket)}\n" for ticket in invent_history(options.stand_in))

    record = folder / "figures.json"
    figures = json.loads(record.read_bytes()) if record.exists() else {FIRST_RELEASE: {}, TODAY: {}}

    def measure(version: str, name: str, part: Callable[[], Figures]) -> None:
        if name not in figures[version] and not {name, version, f"{version}/{name}"} & {*options.skip}:
            print(f"Measuring {version}/{name}.", file=sys.stderr)
            figures[version][name] = part()
            record.write_text(json.dumps(figures, indent=2), encoding="utf-8")

    pythons = {FIRST_RELEASE: first_release(folder / FIRST_RELEASE), TODAY: Path(sys.executable)}
    # The versions take turns at each part, so that a machine that slows down does so for both.
    for pair in zip(
        *(parts_of(path, folder / name, history, jira) for name, path in pythons.items()), strict=True
    ):
        for version, part in zip(pythons, pair, strict=True):
            measure(version, *part)
    alone = Base(pythons[TODAY], folder / TODAY / "tenth")
    measure(TODAY, "celery", lambda: cluster.shared_load(history.tenth, folder / TODAY / "celery", alone))
    measure(TODAY, "presidio", partial(presidio.cleaning_time, history))
    if wholes := {version: parts["whole"] for version, parts in figures.items() if "whole" in parts}:
        (folder / "load.svg").write_text(chart(wholes), encoding="utf-8")
    print(f"{table(figures)}\n\nThe other figures are in {record}.")


if __name__ == "__main__":
    main()
