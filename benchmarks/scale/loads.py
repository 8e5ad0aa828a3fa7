"""A first load, and the loads that follow a change of tickets or of rules."""

import json
import subprocess
import sys
import time
from itertools import groupby
from pathlib import Path

from benchmarks.scale.history import CHANGED, NEW_WORD, History
from benchmarks.scale.install import Base, Ended, Figures, ended

_INDEX = "vetor/indice"
_PART_OF = {"limpo/auditoria": "limpo/chamado"}  # A range's check runs while other ranges are still cleaned.


def first_load(base: Base, source: Path, questions: str) -> Figures:
    if base.home.exists():
        sys.exit(f"{base.home} exists, so this would not be a first load. Stop its database and delete it.")
    since, started = time.time(), time.perf_counter()
    load, watcher = base.start_kb("load", source, "--json", stderr=subprocess.PIPE), None
    for line in load.stderr:
        print(line, end="", file=sys.stderr)
        if line.startswith("vetor/") and not watcher:
            watcher = base.start_inside("watch_load", since, questions, stdin=subprocess.PIPE)
    figures = _figures(base, ended(load, started), since)
    watched = json.loads(watcher.communicate()[0])
    return {
        "searchable_seconds": min(watched["live"].values()),
        "pretrained_seconds": watched["live"].get("pretrained"),
        "search_meanwhile": watched["meanwhile"],
        "database_mb": base.inside("megabytes"),
        **figures,
    }


def changed_tickets(base: Base, history: History) -> Figures:
    figures = _load_again(base, history.changed)
    ends = {step: end for step, _, end in figures["steps"]}
    return {
        "read_to_searchable_seconds": round(ends[_INDEX] - ends["bruto/entrada"], 1),
        "found_by_the_new_word": base.inside("found_by", NEW_WORD, CHANGED),
        **figures,
    }


def changed_rules(base: Base, history: History) -> Figures:
    """Have a new rule mask the word that `changed_tickets` brought."""
    (base.home / "rules.toml").write_text(f'[[remove]]\nwords = ["{NEW_WORD}"]\n', encoding="utf-8")
    figures = _load_again(base, history.changed)
    return {"still_found": base.inside("found_by", NEW_WORD, CHANGED), **figures}


def _load_again(base: Base, source: Path) -> Figures:
    since = time.time()
    return _figures(base, base.kb("load", source, "--json"), since)


def _figures(base: Base, load: Ended, since: float) -> Figures:
    summary, steps = json.loads(load.output), []
    for step, runs in groupby(base.inside("runs", since), lambda run: _PART_OF.get(run[0], run[0])):
        _, starts, ends = zip(*runs, strict=True)
        steps.append((step, round(min(starts), 1), round(max(ends), 1)))
    counts = {name: summary[name] for name in ("searchable", "held", "cleaned", "chunks_embedded")}
    return {"seconds": load.seconds, "largest_process_mb": load.megabytes, **counts, "steps": steps}
