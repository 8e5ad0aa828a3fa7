"""How often the right article is shown, and how often a question with no article gets one.

    python -m benchmarks.articles DATA_FOLDER [--fit]     # KB_HOME must hold DATA_FOLDER/desk's history

The base must have no article. Each collection is imported in turn, and no article names a ticket, so only words and
vectors find it. `--fit` prints the weights for `search/shown/articles.py`, fitted on the first two collections.
"""

import argparse
import gzip
import json
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from kb_assets.db.database import Database
from kb_assets.search.decision import BIAS
from kb_assets.search.question import Question
from kb_assets.search.searcher import Searcher, open_searcher
from kb_assets.search.shown import articles
from kb_assets.search.shown.suggestions import tickets_of
from kb_assets.serving.keys import Caller
from kb_assets.serving.lead.article_import import store
from kb_assets.sources.articles.entry import Entry

_DESKS = Path(__file__).with_name("desks")
_FITTED_ON = ("faq", "desk")


class Asked(NamedTuple):
    collection: str
    kind: str  # answered; near, on a subject of the collection that has no article; or stranger.
    right: set
    evidence: dict
    ms: float
    by_case: list  # The articles that were written from the suggested cases.


def lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in (gzip.open if path.suffix == ".gz" else open)(path, "rt")]


def collections(data: Path) -> Iterator[tuple[str, dict[int, Entry], list[dict], list[dict]]]:
    """Yield each collection's articles by ticket, its own questions, and its strangers."""
    strangers, desk = lines(data / "desk/strangers.jsonl"), lines(data / "desk/questions.jsonl")
    questions = lines(data / "faq/questions.jsonl")[:200]
    left_out = {ticket for each in questions[140:] for ticket in each["relevant"]}
    answers = [each for each in lines(data / "faq/tickets.jsonl") if each["id"] not in left_out][:300]
    # The answers have no titles, so their first words stand in.
    faq = {
        each["id"]: Entry(" ".join(each["description"].split()[:10]), each["description"]) for each in answers
    }
    yield "faq", faq, questions, strangers + desk[:40]
    yield "desk", one_a_problem(lines(data / "desk/tickets.jsonl.gz"), desk), desk, strangers + questions[:40]
    for name in ("provider", "university"):
        asked = [each for each in lines(_DESKS / f"{name}-questions.jsonl") if each["relevant"]]
        yield name, one_a_problem(lines(_DESKS / f"{name}-tickets.jsonl"), asked), asked, strangers


def one_a_problem(tickets: list[dict], questions: list[dict]) -> dict[int, Entry]:
    """Write up two problems in three, each from its case with the longest reply."""
    by_id, made = {each["id"]: each for each in tickets}, {}

    def reply(ticket: int) -> str:
        said = [m for m in by_id[ticket].get("messages", []) if not m.get("internal")]
        return max(
            (m["text"] for m in said if (m.get("author") or {}).get("role") == "agent"), key=len, default=""
        )

    for place, problem in enumerate(sorted({tuple(sorted(each["relevant"])) for each in questions})):
        if place % 3 != 2:
            case = by_id[max(problem, key=lambda ticket: len(reply(ticket)))]
            text = f"## Problema\n\n{case['description']}\n\n## Solução\n\n{reply(case['id'])}"
            made[case["id"]] = Entry(case["title"] or case["description"][:60], text)
    return made


def ask_all(searcher: Searcher, data: Path) -> Iterator[Asked]:
    for name, entries, own, strangers in collections(data):
        searcher.service.execute("DELETE FROM servico.artigo")
        ids = {t: store(searcher, Caller("benchmark"), f"{t}.md", entry).id for t, entry in entries.items()}
        print(f"{name}: {sum(map(bool, ids.values()))} of {len(ids)} articles imported", flush=True)
        for each in own + [{**each, "relevant": None} for each in strangers]:
            right = {ids[ticket] for ticket in each["relevant"] or () if ids.get(ticket)}
            question = searcher.clean(Question(title=each.get("title") or "", text=each["text"]))
            with searcher.query(question) as query:
                started = time.perf_counter()
                found = query.rows(articles.Candidate, "articles", ids=[], **query.vectors)
                found *= query.reading.states_a_problem
                evidence = {c.id: c.evidence(query.ranker.calibration) for c in found}
                ms = 1000 * (time.perf_counter() - started)
            cases = tickets_of(searcher.answer(question).suggestions) if name == "desk" else []
            kind = "answered" if right else "near" if each["relevant"] else "stranger"
            yield Asked(name, kind, right, evidence, ms, [ids[t] for t in cases if t in ids])
    searcher.service.execute("DELETE FROM servico.artigo")


def by_words(asked: Asked) -> Asked:
    evidence = {id: {k: v for k, v in each.items() if k != "meaning"} for id, each in asked.evidence.items()}
    return asked._replace(evidence=evidence)


def fit(asked: list[Asked]) -> dict[str, float]:
    """Shift the bias so that one stranger in forty gets an article."""
    asked = [each for each in asked if each.collection in _FITTED_ON]
    pairs = [(evidence, id in each.right) for each in asked for id, evidence in each.evidence.items()]
    names = sorted(pairs[0][0].keys() - {BIAS})
    table = np.array([[evidence[name] for name in names] for evidence, _ in pairs])
    weights = LogisticRegression(C=10, max_iter=1000).fit(table, [is_right for _, is_right in pairs]).coef_[0]
    best = [
        max(
            (weights @ [evidence[name] for name in names] for evidence in each.evidence.values()), default=-99
        )
        for each in asked
        if each.kind == "stranger"
    ]
    fitted = {BIAS: -np.quantile(best, 0.975), **dict(zip(names, weights, strict=True))}
    return {name: round(float(weight), 2) for name, weight in fitted.items()}


def report(asked: list[Asked]) -> None:
    rows = {
        name: [(each, articles.passing(each.evidence)) for each in asked if each.collection == name]
        for name in dict.fromkeys(each.collection for each in asked)
    }
    rows["desk, each naming its ticket"] = [
        (e, [*dict.fromkeys(ids + e.by_case)][:3]) for e, ids in rows["desk"]
    ]
    for name, shown in rows.items():
        figures = []
        for kind in ("answered", "near", "stranger"):
            hits = [bool(e.right & set(ids) if e.right else ids) for e, ids in shown if e.kind == kind]
            figures.append(f"{kind} {sum(hits)}/{len(hits)}")
        print(f"  {name}: {', '.join(figures)}; {median(each.ms for each, _ in shown):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    with open_searcher(Database.from_environment()) as searcher:
        if searcher.service.one(int, "SELECT count(*) FROM servico.artigo"):
            parser.error("this base has articles, which the benchmark would delete")
        asked = list(ask_all(searcher, options.data))
    for title, each in (("With meaning", asked), ("By words", list(map(by_words, asked)))):
        print(title, fit(each) if options.fit else "")
        report(each)


if __name__ == "__main__":
    main()
