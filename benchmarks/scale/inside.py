"""What is measured inside a version's own process. It uses only names that the first release has too.

python inside.py FUNCTION ARGUMENTS_AS_JSON
"""

import json
import select
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from kb_assets.db.database import Database
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.search.question import Question
from kb_assets.search.searcher import open_searcher
from kb_assets.settings import Settings

WARM_UPS = 50
_SECONDS_BETWEEN_QUESTIONS = 10
_RUNS = """
    SELECT passo, extract(epoch FROM inicio)::float8 AS inicio, extract(epoch FROM fim)::float8 AS fim
    FROM controle.execucao WHERE inicio >= to_timestamp(%s) AND fim IS NOT NULL ORDER BY id
"""
_LIVE = "SELECT especificacao FROM pronto.modelo WHERE ativo"
_CUSTOMERS = "SELECT cliente, count(*) FROM pronto.fio WHERE cliente IS NOT NULL GROUP BY 1 ORDER BY 2, 1"


def percentiles(seconds: list[float]) -> dict[str, float]:
    p50, p95 = 1000 * np.percentile(seconds, (50, 95))
    return {"p50_ms": round(p50, 1), "p95_ms": round(p95, 1)}


def runs(database: Database, since: float) -> list[tuple[str, float, float]]:
    """Give each run's step, with its start and its end in seconds from `since`."""
    with database.connect(Role.INSPECTOR) as inspector:
        return [(step, start - since, end - since) for step, start, end in inspector.execute(_RUNS, [since])]


def megabytes(database: Database) -> int:
    with database.connect(Role.INSPECTOR) as inspector:
        return inspector.execute("SELECT pg_database_size(current_database())").fetchone()[0] // 2**20


def watch_load(database: Database, started: float, questions: str) -> dict[str, Any]:
    """Until standard input ends, note when each embedder goes live, and from the first on ask now and then."""
    texts, live, times, failed = iter(json.loads(Path(questions).read_bytes())), {}, [], 0
    with open_searcher(database) as searcher:
        next_question, has_ended = 0.0, False
        while not has_ended:
            has_ended = bool(select.select([sys.stdin], [], [], 0.5)[0])
            for (embedder,) in searcher.reader.execute(_LIVE):
                live.setdefault(embedder, round(time.time() - started, 1))
            if live and (asked := time.perf_counter()) >= next_question:
                next_question = asked + _SECONDS_BETWEEN_QUESTIONS
                try:
                    failed += not searcher.rank(Question(text=next(texts)), 5).tickets
                except KbError:
                    failed += 1
                times.append(time.perf_counter() - asked)
    return {"live": live, "meanwhile": {"asked": len(times), "unanswered": failed, **percentiles(times)}}


def search(database: Database, questions: str) -> dict[str, Any]:
    """Time whole answers, cleaning and embedding included. Each case has the same questions."""
    texts, figures = json.loads(Path(questions).read_bytes()), {}
    with open_searcher(database) as searcher:
        smallest, *_, largest = map(tuple, searcher.reader.execute(_CUSTOMERS))
        cases = {
            "learned": ("learned", None, None),
            "rrf": ("rrf", None, None),
            "smallest": ("learned", *smallest),
            "largest": ("learned", *largest),
        }
        # A whole pass for each, so that no case finds the pages that another has just read for that question.
        for name, (ranking, client, tickets) in cases.items():
            times = []
            for text in texts:
                started = time.perf_counter()
                searcher.suggest(Question(text=text, client=client), ranking=ranking)
                times.append(time.perf_counter() - started)
            figures[name] = percentiles(times[WARM_UPS:]) | ({"tickets": tickets} if client else {})
    return figures


def found_by(database: Database, word: str, most: int) -> int:
    with open_searcher(database) as searcher:
        return len(searcher.rank(Question(text=word), most, "bm25").tickets)


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](Database(Settings()), *json.loads(sys.argv[2]))))
