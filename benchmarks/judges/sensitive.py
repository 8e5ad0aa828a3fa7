"""Fits the second opinion on sensitive content. It needs the pretrained encoder, and about five minutes.

Each file of `texts/sensitive/` is one round of model-labelled sentences, under headings such as `# health` and
`# none`. The last Portuguese round is first held out and reported on. Real text serves as harmless.
"""

import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import wordfreq
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import normalize, scale

from benchmarks.judges.fitting import TEXTS, marked_texts, unmarked
from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.cleaning.engine.spans import replace
from kb_assets.cleaning.engine.verdict import MARKER
from kb_assets.cleaning.sensitive.detector import categories
from kb_assets.encoder import sensitive
from kb_assets.encoder.model import Encoder
from kb_assets.settings import Language

_NONE = "none"
_KINDS = ("health", "race", "religion", "politics", "union", "sex_life", "genetic", "biometric")
# Each real set has its file and the step at which it is sampled.
_REAL = {
    "forum": ("cleaning/forum.jsonl", 1),
    "faq": ("faq/tickets.jsonl", 1),
    "desk": ("desk/tickets.jsonl.gz", 1),
    "jira": ("jira/tickets.jsonl.gz", 20),
}
_VOCABULARY = {"pt": 40_000, "en": 15_000}
_LEAST_PROMISE, _LEAST_ODDS = -1.0, -0.75  # Both are log odds, chosen on rounds that were held out.
_WORD_STEPS, _NETWORK_STEPS = 4, 256  # A weight is stored as a whole number of these parts.


class Example(NamedTuple):
    round: str
    category: str
    text: str


def written() -> Iterator[Example]:
    for file in sorted((TEXTS / "sensitive").glob("*.txt")):
        for section in file.read_text(encoding="utf-8").split("# ")[1:]:
            category, *lines = section.splitlines()
            yield from (Example(file.stem, category, line) for line in lines)


def real_tickets(folder: Path, name: str) -> list[list[str]]:
    """Give the cleaned texts of each sampled ticket."""
    path, step = _REAL[name]
    cleaner = Cleaner(_language(name), [], OperatorRules(), None)
    with (gzip.open if path.endswith(".gz") else open)(folder / path, "rt", encoding="utf-8") as file:
        tickets = [json.loads(line) for line in islice(file, 0, None, step)]
    raws = (
        [
            *map(ticket.get, ("title", "description", "text")),
            *(each["text"] for each in ticket.get("messages", [])),
        ]
        for ticket in tickets
    )
    return [[each.text for each in cleaner.clean(list(filter(None, texts)))] for texts in raws]


def desk_messages() -> list[list[str]]:
    """Give the other judges' messages, masked. They name people in many trades, and nearly all are harmless."""
    return [
        [replace(text, (span for span in spans if MARKER.fullmatch(f"[{span.marker}]")))[0]]
        for text, spans in map(unmarked, marked_texts("desk.txt"))
    ]


def _language(name: str) -> Language:
    return "english" if name == "jira" else "portuguese"


@cache
def _features(sentence: str) -> np.ndarray:
    return sensitive.features(Encoder(None), sentence)


@cache
def _word_vectors() -> dict[bytes, np.ndarray]:
    spellings: dict[bytes, str] = {}
    for language, count in _VOCABULARY.items():
        for word in wordfreq.top_n_list(language, count):
            if word.isalpha() and len(folded := sensitive.words(word)) == 1:
                spellings.setdefault(folded.pop(), word)
    return {folded: Encoder(None).states(word)[0].copy() for folded, word in spellings.items()}


def _word_weights(examples: list[Example], real: list[str]) -> dict:
    """Fit a weight for each word and one for its vector, so that words which no example holds get one too."""
    vocabulary = list(_word_vectors())
    vectors = 3 * normalize(scale(np.array(list(_word_vectors().values()), float)))
    texts = [each.text for each in examples] + real
    bags = CountVectorizer(analyzer=sensitive.words, vocabulary=vocabulary, dtype=np.float32).transform(texts)
    bags = sparse.diags([(len(sensitive.words(text)) or 1) ** -0.5 for text in texts]) @ bags
    answers = [each.category != _NONE for each in examples] + [False] * len(real)
    # Look-alikes count for little, since telling them apart is the network's job.
    importance = [0.3 if each.category == _NONE else 2 for each in examples] + [0.5] * len(real)
    inputs = sparse.hstack([bags, sparse.csr_matrix(bags @ vectors)], format="csr")
    fitted = LogisticRegression(C=3, max_iter=100).fit(inputs, answers, importance)
    own, shared = np.split(fitted.coef_[0], [len(vocabulary)])
    by_weight = defaultdict(list)
    for word, weight in zip(vocabulary, np.rint((own + vectors @ shared) * _WORD_STEPS), strict=True):
        by_weight[int(weight)].append(word.decode())
    return {
        "least_promise": round((_LEAST_PROMISE - fitted.intercept_[0]) * _WORD_STEPS, 2),
        "words": {weight: " ".join(sorted(by_weight[weight])) for weight in sorted(by_weight) if weight},
    }


def _network(examples: list[Example]) -> dict:
    vectors = np.array([_features(each.text.rstrip(".!?")) for each in examples])
    answers = [(_NONE, *_KINDS).index(each.category) for each in examples]
    mean, spread = vectors.mean(axis=0, dtype=float).round(4), vectors.std(axis=0, dtype=float).round(4)
    # The mean of several small networks is steadier than one large one, and is itself one network.
    options = {"alpha": 1, "batch_size": 64, "max_iter": 25}
    inputs = ((vectors - mean) / spread).astype(np.float32)
    nets = [MLPClassifier((32,), random_state=seed, **options).fit(inputs, answers) for seed in range(4)]
    hidden = np.hstack([np.vstack([net.coefs_[0], net.intercepts_[0]]) for net in nets])
    output = np.vstack([*(net.coefs_[1] for net in nets), sum(net.intercepts_[1] for net in nets)]) / len(
        nets
    )
    return {
        "categories": _KINDS,
        "least_odds": _LEAST_ODDS,
        "scale": _NETWORK_STEPS,
        "mean": mean.tolist(),
        "spread": spread.tolist(),
        "hidden": np.rint(hidden.T * _NETWORK_STEPS).astype(int).tolist(),
        "output": np.rint(output.T * _NETWORK_STEPS).astype(int).tolist(),
    }


def _fit(examples: list[Example], tickets: dict[str, list[list[str]]]) -> dict:
    real = []
    for name, every in tickets.items():
        distinct = {each for texts in every for text in texts for each in sensitive.sentences(text)}
        drawn = sorted(distinct, key=lambda each: (zlib.crc32(each.encode()), each))[:7000]
        real += [each for each in drawn if not categories(each, _language(name))]
    stored = _word_weights(examples, real)
    weights = {
        word.encode(): weight for weight, spelled in stored["words"].items() for word in spelled.split()
    }
    # The network will only meet real sentences that the words let through.
    closest = sorted(real, key=lambda each: -sensitive.promise(each, weights))[:2000]
    return stored | _network(examples + [Example("real", _NONE, each) for each in closest])


def _report(name: str, judge: sensitive.Judge, tickets: list[list[str]]) -> None:
    ruled = [any(categories(text, _language(name)) for text in texts) for texts in tickets]
    judged = [
        any(judge.odds(_features(each))[0] > 0 for each in judge.candidates(texts)) for texts in tickets
    ]
    both = sum(map(max, ruled, judged))
    print(
        f"sensitive, {name} held out: of {len(tickets)}, the rules flag {sum(ruled)}, and with the model {both}"
    )


def refit(folder: Path) -> None:
    examples = list(written())
    tickets = {name: real_tickets(folder, name) for name in _REAL} | {"messages": desk_messages()}
    last = examples[-1].round
    halves = {name: every[::2] for name, every in tickets.items()}
    trial = sensitive.Judge(_fit([each for each in examples if each.round != last], halves))
    for name, is_harmless in (("cases", False), ("look-alikes", True)):
        held = [
            [each.text] for each in examples if each.round == last and (each.category == _NONE) == is_harmless
        ]
        _report(name, trial, held)
    for name, every in tickets.items():
        _report(name, trial, every[1::2])
    stored = json.dumps(_fit(examples, tickets), separators=(",", ":"))
    Path(sensitive.__file__).with_suffix(".json").write_text(f"{stored}\n", encoding="utf-8")
