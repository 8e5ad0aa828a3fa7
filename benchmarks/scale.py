"""The whole product at size, on the default set-up: load, memory, search, changes and cold starts.

    pip install -e '.[benchmark]'
    python benchmarks/scale.py FOLDER --history HISTORY.jsonl
    python benchmarks/scale.py FOLDER --stand-in 5000      # an invented history, from the demo's generator

FOLDER gets the homes, `figures.json` and `load.svg`. A part that is already in `figures.json` is not measured
again, so a run that was stopped goes on, and deleting a key repeats that part. Use an environment without
PyTorch: spaCy imports it when it is there, which adds seconds to every start.
"""

import argparse
import gzip
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from cleaning_speed import WARM_UP, presidio
from stage_chart import chart

from kb_assets.db.database import Database
from kb_assets.db.roles import Role
from kb_assets.search.question import Question
from kb_assets.search.searcher import open_searcher
from kb_assets.settings import Settings
from kb_assets.sources.demo.history import invent_history
from kb_assets.workers import worker_pool

Figures = dict[str, Any]

QUESTIONS, WARM_UPS, CHANGED, SAMPLED_MESSAGES = 500, 50, 100, 4000
STEPS = """
    SELECT passo, extract(epoch FROM max(fim) - min(inicio))::float8 AS seconds FROM controle.execucao
    WHERE passo <> 'limpo/auditoria' AND inicio >= to_timestamp(%s) GROUP BY passo ORDER BY min(id)
"""
SINCE_READING = """
    SELECT extract(epoch FROM max(fim) FILTER (WHERE passo = 'vetor/indice')
                            - max(fim) FILTER (WHERE passo = 'bruto/entrada'))::float8 FROM controle.execucao
"""
CUSTOMERS = "SELECT cliente, count(*) FROM pronto.fio WHERE cliente IS NOT NULL GROUP BY 1 ORDER BY 2, 1"
NEEDS_SPACY = "O relatório sai em branco desde que Xandu Kirotê trocou a impressora."


def lines(history: Path) -> Iterator[bytes]:
    with (gzip.open if history.suffix == ".gz" else open)(history, "rb") as file:
        yield from filter(bytes.strip, file)


def kb(home: Path, *arguments: object) -> tuple[str, float, float]:
    """Its output, its seconds, and the megabytes of its largest process. PostgreSQL is not its child."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "kb_assets", *map(str, arguments)]
    with subprocess.Popen(
        command, env={**os.environ, "KB_HOME": str(home)}, stdout=subprocess.PIPE
    ) as process:
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"kb {arguments[0]} failed.")
    return output, time.perf_counter() - started, usage.ru_maxrss / 1024


def load(history: Path, home: Path) -> Figures:
    started = time.time()
    output, seconds, megabytes = kb(home, "load", history, "--json")
    summary = json.loads(output)
    with Database(Settings(home=home)).connect(Role.INSPECTOR) as inspector:
        steps = {step: round(spent, 1) for step, spent in inspector.execute(STEPS, [started])}
        (size,) = inspector.execute("SELECT pg_database_size(current_database())").fetchone()
    counts = {name: summary[name] for name in ("searchable", "held", "cleaned", "chunks_embedded")}
    sizes = {"largest_process_mb": round(megabytes), "database_mb": size // 2**20}
    return {"seconds": round(seconds, 1), **sizes, **counts, "steps": steps}


def first_load(history: Path, home: Path) -> Figures:
    if home.exists():
        sys.exit(f"{home} exists, so this would not be a first load. Stop its database and delete it.")
    return load(history, home)


class Scale:
    def __init__(self, history: Path, folder: Path) -> None:
        self.history, self.folder, self.home = history, folder, folder / "whole"
        self.tickets = sum(1 for _ in lines(history))

    def sample(self, size: int) -> dict[int, Figures]:
        places = set(random.Random(1).sample(range(self.tickets), min(size, self.tickets)))
        return {place: json.loads(line) for place, line in enumerate(lines(self.history)) if place in places}

    def tenth(self) -> Figures:
        file = self.folder / "tenth.jsonl"
        with file.open("wb") as tenth:
            tenth.writelines(islice(lines(self.history), self.tickets // 10))
        figures = first_load(file, self.folder / "tenth")
        kb(self.folder / "tenth", "db", "stop")
        return figures

    def whole(self) -> Figures:
        return first_load(self.history, self.home)

    def presidio(self) -> Figures:
        """Given every core and no loading time, and a list of only 50 people: a longer one slows it."""
        messages = sum(len(json.loads(line).get("messages") or ()) for line in lines(self.history))
        said = [message for ticket in self.sample(2000).values() for message in ticket.get("messages") or ()]
        said = random.Random(1).sample(said, min(SAMPLED_MESSAGES, len(said)))
        names = sorted({(message.get("author") or {}).get("name") or "Ana Prado" for message in said})[:50]
        with worker_pool(1) as pool:
            rate = pool.submit(presidio_rate, [message["text"] for message in said], names).result()
        cores = Settings().workers
        return {
            "messages": messages,
            "per_cpu_second": round(rate),
            "cores": cores,
            "seconds": round(messages / rate / cores),
        }

    def search(self) -> Figures:
        """Whole answers, cleaning included. Each case has the same questions."""
        tickets = self.sample(2 * QUESTIONS).values()
        texts = [
            ticket["description"][:50_000] for ticket in tickets if (ticket.get("description") or "").strip()
        ]
        random.Random(1).shuffle(texts)
        database = Database(Settings(home=self.home))
        with open_searcher(database) as searcher:
            customers = searcher.reader.execute(CUSTOMERS).fetchall()
            cases = {"learned": ("learned", None), "rrf": ("rrf", None)}
            for name, (client, count) in zip(
                ("smallest", "largest"), customers[:1] + customers[-1:], strict=False
            ):
                cases[f"{name} customer, {count} tickets"] = ("learned", client)
            times: dict[str, list[float]] = {name: [] for name in cases}
            # A whole pass for each, so that no case finds the pages that another has just read for that question.
            for name, (ranking, client) in cases.items():
                for text in texts[: WARM_UPS + QUESTIONS]:
                    started = time.perf_counter()
                    searcher.suggest(Question(text=text, client=client), ranking=ranking)
                    times[name].append(1000 * (time.perf_counter() - started))
        return {
            name: dict(
                zip(
                    ("p50_ms", "p95_ms"),
                    np.percentile(each[WARM_UPS:], (50, 95)).round(1).tolist(),
                    strict=True,
                )
            )
            for name, each in times.items()
        }

    def cold(self) -> Figures:
        commands = {
            "help": ("--help",),
            "search": ("search", "o relatório sai em branco"),
            "search with spaCy": ("search", NEEDS_SPACY),
        }
        return {
            name: round(median(kb(self.home, *each)[1] for _ in range(5)), 2)
            for name, each in commands.items()
        }

    def changes(self) -> Figures:
        chosen, file = self.sample(CHANGED), self.folder / "changed.jsonl"
        # Letters only: with digits, the cleaner may take it for a password.
        word = "mudou" + "".join(random.choices("bcdfgjkpqvxz", k=5))
        with file.open("wb") as changed:
            for place, line in enumerate(lines(self.history)):
                if ticket := chosen.get(place):
                    # At the start, since the cleaner cuts what follows a signature.
                    ticket["description"] = f"Aparece {word} na tela. {ticket.get('description') or ''}"
                    line = json.dumps(ticket).encode() + b"\n"
                changed.write(line)
        figures = load(file, self.home)
        database = Database(Settings(home=self.home))
        with open_searcher(database) as searcher, database.connect(Role.INSPECTOR) as inspector:
            found = len(searcher.rank(Question(text=word), CHANGED, "bm25").tickets)
            (seconds,) = inspector.execute(SINCE_READING).fetchone()
        return {**figures, "found_by_the_new_word": found, "seconds_from_read_to_indexed": round(seconds, 1)}


def presidio_rate(texts: list[str], names: list[str]) -> float:
    clean = presidio([{"name": name} for name in names])
    clean([WARM_UP])
    started = time.process_time()
    clean(texts)
    return len(texts) / (time.process_time() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--history", type=Path)
    source.add_argument("--stand-in", type=int, metavar="TICKETS")
    options = parser.parse_args()
    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    history = options.history or folder / "stand-in.jsonl"
    if options.stand_in:
        with history.open("w", encoding="utf-8") as file:
            file.writelines(f"{json.dumps(ticket)}\n" for ticket in invent_history(options.stand_in))

    record = folder / "figures.json"
    figures: Figures = json.loads(record.read_bytes()) if record.exists() else {}
    scale = Scale(history, folder)
    for part in (scale.presidio, scale.tenth, scale.whole, scale.search, scale.cold, scale.changes):
        if part.__name__ not in figures:
            figures[part.__name__] = part()
            record.write_text(json.dumps(figures, indent=2), encoding="utf-8")
    kb(scale.home, "db", "stop")
    (folder / "load.svg").write_text(chart(figures["whole"], figures["presidio"]), encoding="utf-8")
    seconds, p95 = (
        figures["whole"]["seconds"],
        {name: each["p95_ms"] for name, each in figures["search"].items()},
    )
    ratios = {
        "load to Presidio's cleaning": seconds / figures["presidio"]["seconds"],
        "whole load to a tenth": seconds / figures["tenth"]["seconds"],
        "p95 of learned to rrf": p95["learned"] / p95["rrf"],
        **{
            f"p95 of the {name} to unfiltered": ms / p95["learned"]
            for name, ms in p95.items()
            if "customer" in name
        },
    }
    print(
        json.dumps({**figures, "ratios": {name: round(ratio, 2) for name, ratio in ratios.items()}}, indent=2)
    )


if __name__ == "__main__":
    main()
