"""How well cases are grouped into problems, and questions into gaps.

python -m benchmarks.problems groups               # the base in KB_HOME, against the demo's problems or its links
python -m benchmarks.problems gaps DESK_FOLDER     # it has questions.jsonl and strangers.jsonl
python -m benchmarks.problems speed 90000          # invented vectors
"""

import json
import sys
import time
from collections import Counter
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kb_assets.db.database import Database
from kb_assets.models.protocol import unit_rows
from kb_assets.pipeline.pronto.problems import _Space
from kb_assets.search.grouping import Groups, grouped
from kb_assets.search.same_question import same_questions
from kb_assets.settings import Settings
from kb_assets.sources.demo.content import incident, problems

_DESKS = Path(__file__).with_name("desks")
_ALSO_ASKED = {"s2": 4, "s6": 5}  # These strangers ask what a line of paraphrases.jsonl asks.


def pairwise(groups: Groups, labels: Sequence[Hashable]) -> str:
    def pairs(each: Sequence[Hashable]) -> int:
        return sum(n * (n - 1) // 2 for n in Counter(each).values())

    right = sum(pairs([labels[place] for place in group]) for group in groups)
    made = sum(len(group) * (len(group) - 1) // 2 for group in groups)
    return f"precision {right / max(1, made):.3f}, recall {right / pairs(labels):.3f}"


def lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def groups() -> None:
    """Group by the vectors alone, so that the links can judge."""
    with Database.from_environment().open_job() as job:
        titles = dict(
            job.all(
                tuple[int, str],
                "SELECT id, titulo FROM bruto.chamado JOIN pronto.vetor ON chamado = id ORDER BY 1",
            )
        )
        links = job.all(tuple[int, int], "SELECT chamado, alvo FROM pronto.ligacao WHERE tipo = 'duplicate'")
        ids = list(titles)
        found = grouped(_Space(job).vectors(ids))
        stored = dict(job.all(tuple[int, int], "SELECT chamado, problema FROM pronto.problema"))
    sizes = [size for size in Counter(stored.values()).values() if size > 2]
    print(
        f"{len(ids)} cases; {len(sizes)} problems hold {sum(sizes)}, and the largest {max(sizes, default=0)}"
    )
    by_vectors = {ids[place]: number for number, group in enumerate(found) for place in group}
    for name, group_of in (("by vectors", by_vectors), ("as stored", stored)):
        print(
            f"{name}: {sum(group_of[a] == group_of[b] for a, b in links)} of {len(links)} duplicates together"
        )
    known = {title: problem for problem in (*problems(), incident()) for title in problem.titles}
    if known.keys() >= set(titles.values()):
        print("the demo's problems:", pairwise(found, [known[title].titles for title in titles.values()]))


def gaps(folder: str) -> None:
    def text(question: Any) -> str:
        return f"{question.get('title') or ''}\n{question['text']}"

    strangers = [each for each in lines(Path(folder, "strangers.jsonl")) if each["kind"] != "no_problem"]
    short = [(each, n) for n, line in enumerate(lines(_DESKS / "paraphrases.jsonl")) for each in line]
    told = [(text(each), min(each["relevant"])) for each in lines(Path(folder, "questions.jsonl"))]
    others = [(text(each), _ALSO_ASKED.get(each["id"], each["id"])) for each in strangers]
    for name, asked in (
        ("paraphrases", short),
        ("paraphrases, strangers", short + others),
        ("desk, strangers", told + others),
    ):
        texts, labels = map(list, zip(*asked, strict=True))
        for by_meaning in (True, False):
            found = same_questions(texts, "portuguese", Settings(), by_meaning)
            seen = {label for g in found for label, n in Counter(labels[p] for p in g).items() if n > 1}
            recurring = sum(n > 1 for n in Counter(labels).values())
            print(
                f"{name} ({len(texts)}), {by_meaning=}: {pairwise(found, labels)}; {len(seen)} of {recurring} gaps seen"
            )


def speed(cases: str) -> None:
    draw = np.random.default_rng(0)
    labels = (draw.random(int(cases)) ** 3 * int(cases) / 4).astype(int)
    vectors = draw.standard_normal((int(cases), 640), np.float32) * np.float32(0.8)
    vectors += draw.standard_normal((int(cases) // 4 + 1, 640), np.float32)[labels]
    vectors, started = unit_rows(vectors), time.process_time()
    found = grouped(vectors)
    print(f"{time.process_time() - started:.1f} CPU seconds; {pairwise(found, labels.tolist())}")


if __name__ == "__main__":
    {"groups": groups, "gaps": gaps, "speed": speed}[sys.argv[1]](*sys.argv[2:])
