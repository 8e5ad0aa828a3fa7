"""Fits the judge that tells an automatic reply from a person's message. Its texts are masked, one a line."""

import gzip
import json
import random
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from benchmarks.judges.fitting import TEXTS, Example, fit, marked_texts
from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.normalise import normalise
from kb_assets.cleaning.threads import notices
from kb_assets.cleaning.threads.body import body_of
from kb_assets.cleaning.threads.statements import sentences, statement

_JIRA_TICKETS = 2500
_WEIGHT = 6  # A whole text counts this much more than a blend.
_BLENDS = 1


def _written(name: str) -> list[str]:
    lines = (TEXTS / "automatic" / f"{name}.txt").read_text("utf-8").splitlines()
    return [folded for line in lines if (folded := body_of(line.replace("\\n", "\n")).folded)]


def real_texts(folder: Path) -> Iterator[str]:
    for name in ("cleaning/forum.jsonl", "faq/tickets.jsonl"):
        for row in map(json.loads, (folder / name).read_bytes().splitlines()):
            yield row.get("text") or row["description"]
    for name in ("desk", "jira"):
        with gzip.open(folder / name / "tickets.jsonl.gz") as tickets:
            for row in map(json.loads, islice(tickets, _JIRA_TICKETS)):
                yield from (message["text"] or "" for message in row.get("messages", ()))


def is_held_out(raw: str) -> bool:
    """Half of the real texts are never fitted on, so that false discards can be counted on them."""
    return zlib.crc32(raw.encode()) % 2 == 0


def _bodies(raws: Iterable[str]) -> list[str]:
    bodies = {body_of(normalise(raw).text).folded for raw in raws if len(raw) < 700}
    # The desk's own acknowledgements are not labelled, so they must not pass for people's messages.
    return sorted(body for body in bodies if not re.search("recebemos|automatic|received your", body))


def _count(texts: Iterable[str]) -> Counter[str]:
    return Counter(stem for text in texts for stem in set(notices.stems(text)))


class Lexicon:
    """Gives each stem its kind: the one listed in kinds.txt, or else by who uses it."""

    def __init__(self, automatic: list[str], people: list[str], invented: list[str]) -> None:
        rows = map(str.split, (TEXTS / "automatic" / "kinds.txt").read_text("utf-8").splitlines())
        self._listed = {fold(word)[:6]: kind for kind, *words in rows for word in words}
        self._automatic, self._people = _count(automatic), _count([*people, *invented])
        # Only stems of invented text are stored, so that no real name is.
        self._stems = {*self._automatic, *_count(invented), *self._listed}

    def kinds(self, stems: Iterable[str] = (), without: Iterable[str] = ()) -> dict[str, str]:
        """Give the kinds as they would be without some automatic texts, which is how a new text finds them."""
        own, kinds = _count(without), {}
        for stem in stems or sorted(self._stems):
            automatic, people = self._automatic[stem] - own[stem], self._people[stem]
            if stem in self._listed:
                kinds[stem] = self._listed[stem]
            elif automatic and automatic * 60 >= people:
                kinds[stem] = "USUAL"
            elif people >= 15 and stem in self._stems:
                kinds[stem] = "DESK"
        return kinds


def examples(automatic: list[str], written: list[str], people: list[str], lexicon: Lexicon) -> list[Example]:
    said = [text[span].strip() for text in people for span in sentences(text)]
    said = [each for each in said if len(each) < 90 and statement(each, each, "portuguese").evidence]
    draw = random.Random(0)

    def example(text: str, is_automatic: bool, *sources: str) -> Example:
        kinds = lexicon.kinds(notices.stems(text), without=sources)
        return Example(notices.evidence(text, kinds), is_automatic, sources[0] if sources else text)

    own = [*(example(text, True, text) for text in automatic), *(example(text, False) for text in written)]
    made = [*own, *(example(text, False) for text in people)] * _WEIGHT
    for text in (
        automatic * _BLENDS
    ):  # Two automatic replies make another, but one sentence of a person's does not.
        other = draw.choice(automatic)
        made.append(example(f"{text} {other}", True, text, other))
        if not re.match(r"\W*(resposta auto|automatic reply)", text):  # That label settles it.
            made.append(example(f"{text} {draw.choice(draw.choice([said, written]))}", False, text))
    # Only facts that several invented texts show are kept, so that the file is small.
    shown = Counter(fact for each in own for fact in set(each.evidence))
    return [
        each._replace(evidence=[fact for fact in each.evidence if shown[fact] >= 4])
        for each in made
        if each.evidence
    ]


def refit(folder: Path) -> None:
    automatic, written = _written("automatic"), _written("written")
    marked = (text for name in ("desk.txt", "english.txt") for text in marked_texts(name))
    invented = _bodies(re.sub("«([A-Z]+):[^«»]*»", r"[\1]", text) for text in marked)
    people = _bodies(raw for raw in real_texts(folder) if not is_held_out(raw))
    lexicon = Lexicon(automatic, people, [*invented, *written])
    kinds = lexicon.kinds()
    stored = {
        kind: " ".join(stem for stem in kinds if kinds[stem] == kind) for kind in sorted({*kinds.values()})
    }
    Path(str(notices.KINDS_FILE)).write_text(json.dumps(stored, indent=0) + "\n", "utf-8")
    made = examples(automatic, written, [*people, *invented], lexicon)
    fit("automatic", made, least=0.7, units=2, decay=1, epochs=40)
