"""Fits the built-in ranking and decision on six kinds of history, and writes kb_assets/search/built_in.json.

    python benchmarks/built_in.py DATA FOLDER

DATA holds the sets that docs/benchmarks.md names. FOLDER gets a base for each history, and the candidates of
its questions, which a second run reuses. The questions are the model-written ones of benchmarks/desks and
jira's own citations. Those on which docs/benchmarks.md scores search are never read.
"""

import json
import os
import pickle
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from kb_assets.db.database import Database
from kb_assets.search import decision
from kb_assets.search.decision import BUILT_IN, BUILT_IN_FILE, Fit, Weights
from kb_assets.search.question import Question
from kb_assets.search.ranker import SHOWN, Ranker
from kb_assets.search.searcher import open_searcher
from kb_assets.search.training import metrics
from kb_assets.search.training.answer_key import Pair, read_pairs
from kb_assets.search.training.calibration import Unanswered, fit_logistic
from kb_assets.search.training.evaluation import stored_models
from kb_assets.search.training.examples import Example, examples
from kb_assets.search.training.ranker_fit import fit_weights
from kb_assets.settings import Settings

DESKS = Path(__file__).with_name("desks")
EVIDENCE = {
    True: ["meaning", "words", "letters", "lead"],
    False: ["history", "words", "letters", "unknown_words"],
}
CONTEXT = ("cited", "cited_lately", "linked_to_a_match", "module_named", "confirmed")
# These only part equal matches: one tracker's taste for new tickets must not rule a desk that has no citations.
TIE_BREAKS = {"age": -0.1, "same_year": 0.0, "usable_solution": 0.4}
QUESTIONS_A_HISTORY = 120
RIGHT_ANSWERS_KEPT = 0.9
RIGHT_CASES_KEPT = 0.98
FIRST_FORUM_LINE = 800


class History(NamedTuple):
    answered: list[Example]
    strangers: list[Example]
    unanswered: Unanswered


def lines(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def forum(data: Path, folder: Path) -> tuple[Path, list[dict]]:
    """Take the latest post of each labelled problem as a question, and the other posts as the history."""
    posts = {
        each["id"]: each["text"][:20_000] for each in lines(data / "cleaning/forum.jsonl")[FIRST_FORUM_LINE:]
    }
    labels = json.loads((DESKS / "forum-labels.json").read_bytes())
    asked = {last: rest for *rest, last in labels["groups"]} | dict.fromkeys(labels["alone"], ())
    dates = {"opened_at": "2023-01-01T00:00:00Z", "closed_at": "2023-01-02T00:00:00Z", "status": "closed"}
    tickets = ({"id": n, "description": text, **dates} for n, text in posts.items() if n not in asked)
    (folder / "forum.jsonl").write_text("\n".join(map(json.dumps, tickets)))
    return folder / "forum.jsonl", [{"text": posts[n], "relevant": rest} for n, rest in asked.items()]


def gathered(home: Path, tickets: Path, questions: list[dict]) -> dict[bool, History]:
    """Load a history, and gather each question's candidates with the pretrained embedder and without."""
    if (kept := home.with_suffix(".pickle")).exists():
        return pickle.loads(kept.read_bytes())
    language = "portuguese" if questions else "english"
    environment = {**os.environ, "KB_HOME": str(home), "KB_LANGUAGE": language}
    subprocess.run([sys.executable, "-m", "kb_assets", "load", tickets], env=environment, check=True)
    database = Database(Settings(home=home))
    pairs = [] if questions else read_pairs(database, 3 * QUESTIONS_A_HISTORY)
    with open_searcher(database) as searcher:
        # Asked when the history ends, old tickets compete with new ones as they do on a live desk.
        when = searcher.reader.one(datetime, "SELECT max(fechado_em) FROM pronto.fio") + timedelta(days=1)
        for each in questions:
            question = searcher.clean(Question.model_validate({**each, "before": when}))
            pairs.append(Pair(None, datetime.now(UTC), question, None, frozenset(each["relevant"])))
    found, models = {}, stored_models(database)[0]
    for has_meaning in (True, False):
        names = [model.name for model in models if has_meaning or model.spec.kind == "history"]
        asked = [
            each for each in zip(pairs, examples(database, pairs, names), strict=True) if each[1].features
        ]
        found[has_meaning] = History(
            [example for pair, example in asked if pair.answers],
            [example for pair, example in asked if not pair.answers],
            Unanswered(database, language, names),
        )
    kept.write_bytes(pickle.dumps(found))
    return found


def ranking(histories: list[History], names: list[str]) -> Weights:
    """Take what the text says from the labelled histories, and what the context says from the cited one."""

    def fitted(some: list[History], names: list[str]) -> Weights:
        taught = [example for each in some for example in each.answered[-QUESTIONS_A_HISTORY:]]
        return fit_weights(taught, dict.fromkeys(names, 0.0), pull=3)

    text = [name for name in names if name not in (*CONTEXT, *TIE_BREAKS)]
    cited = [each for each in histories if not each.strangers]
    context = fitted(cited, names) if cited else dict.fromkeys(CONTEXT, 0.0)
    labelled = [each for each in histories if each.strangers]
    return fitted(labelled, text) | {name: context[name] for name in CONTEXT} | TIE_BREAKS


def evidence(history: History, weights: Weights) -> tuple[list[dict], list[dict]]:
    """Give the evidence of the questions whose answer is found, and of the strangers."""
    ranker = Ranker(weights=weights)
    calibration = history.unanswered.calibration(ranker)
    found = [each for each in history.answered if (each.rank(ranker) or np.inf) <= SHOWN]
    return tuple(
        [calibration.standard(ranker.rate(each.features).evidence) for each in some]
        for some in (found, history.strangers)
    )


def fit(histories: list[History], has_meaning: bool) -> Fit:
    weights = ranking(histories, list(BUILT_IN.given(has_meaning).ranking))
    rows, right, counts = [], [], []
    for history in (each for each in histories if each.strangers):
        for is_right, some in zip((True, False), evidence(history, weights), strict=True):
            rows += [
                {name: each.get(name, 0) for name in (decision.BIAS, *EVIDENCE[has_meaning])} for each in some
            ]
            right += [is_right] * len(some)
            counts += [50 / len(some)] * len(
                some
            )  # Each history, and each kind of question, has the same say.
    return Fit(ranking=weights, decision=fit_logistic(rows, right, 0.5, counts=np.array(counts)))


def log_odds(history: History, fitted: Fit) -> list[np.ndarray]:
    table = (pd.DataFrame(some, columns=list(fitted.decision)) for some in evidence(history, fitted.ranking))
    return [each.fillna(0).to_numpy(float) @ list(fitted.decision.values()) for each in table]


def gaps(history: History, weights: Weights) -> list[float]:
    """Give how far the best right case trails the first, for the questions that have one in the first five."""
    ranker = Ranker(weights=weights)
    found = [each for each in history.answered if (each.rank(ranker) or np.inf) <= SHOWN]
    return [(scores := ranker.rate(each.features).scores).max() - scores[each.right].max() for each in found]


def report(histories: dict[str, History], has_meaning: bool, least_log_odds: float) -> None:
    """Score each history with a fit on the others."""
    print(f"\n{'with' if has_meaning else 'without'} meaning  hit@5  bm25   cosine  kept   strangers refused")
    for name, history in histories.items():
        fitted = fit([each for each in histories.values() if each is not history], has_meaning)
        rankers = [Ranker(weights=each) for each in (fitted.ranking, {"bm25": 1}, {"cosine_above_others": 1})]
        hits = [
            metrics.summary([each.rank(ranker) for each in history.answered])["hit@5"] for ranker in rankers
        ]
        kept, strangers = (odds >= least_log_odds for odds in log_odds(history, fitted))
        refused = f"{1 - strangers.mean():.2f}" if len(strangers) else ""
        print(f"{name:<15}", *(f"{each:.3f} " for each in (*hits, kept.mean())), refused)


def main(data: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    tickets = {name: DESKS / f"{name}-tickets.jsonl" for name in ("provider", "university")}
    tickets |= {"desk": data / "desk/tickets.jsonl.gz", "faq": data / "faq/tickets.jsonl"}
    sets = {name: (file, lines(DESKS / f"{name}-questions.jsonl")) for name, file in tickets.items()}
    sets |= {"forum": forum(data, folder), "jira": (data / "jira/tickets.jsonl.gz", [])}
    found = {name: gathered(folder / name, *each) for name, each in sets.items()}
    histories = {kind: {name: each[kind] for name, each in found.items()} for kind in (True, False)}
    fits = {kind: fit(list(each.values()), kind) for kind, each in histories.items()}

    default, labelled = fits[True], [each for each in histories[True].values() if each.strangers]
    odds = np.concatenate([log_odds(each, default)[0] for each in labelled])
    behind = np.concatenate([gaps(each, default.ranking) for each in labelled])
    ranker = Ranker(weights=default.ranking)
    smallest = [histories[True][name].unanswered.calibration(ranker) for name in ("provider", "university")]
    level = pd.DataFrame(each.level for each in smallest)[[*EVIDENCE[True], "unknown_words"]].mean()
    built_in = decision.BuiltIn(
        with_meaning=default,
        without_meaning=fits[False],
        least_log_odds=round(np.quantile(odds, 1 - RIGHT_ANSWERS_KEPT), 2),
        widest_gap=round(np.quantile(behind, RIGHT_CASES_KEPT), 2),
        level=level.round(4).to_dict(),
        spread=round(np.mean([each.spread for each in smallest]), 4),
    )
    BUILT_IN_FILE.write_text(built_in.model_dump_json(indent=2) + "\n")
    for kind, each in histories.items():
        report(each, kind, built_in.least_log_odds)


if __name__ == "__main__":
    main(*(Path(each).resolve() for each in sys.argv[1:]))
