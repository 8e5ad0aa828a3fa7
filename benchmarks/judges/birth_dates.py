"""Fits the judge that tells a date of birth with no label from any other date."""

import gzip
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks.judges.fitting import Example, fit, marked_texts, unmarked
from kb_assets.cleaning.engine.normalise import normalise
from kb_assets.cleaning.engine.spans import Page, Scanner, Span
from kb_assets.cleaning.identifiers.birth_dates import GUESSED, LABELLED, evidence

_DATES = Scanner([LABELLED, replace(GUESSED, accepts=None)])
_JIRA_TICKETS = 1500  # These add the dates of logs and of English.
_OWN_WEIGHT = 3  # Real text holds only other dates, and many, so each marked text counts this often.


def _masked(text: str, spans: Sequence[Span]) -> tuple[str, list[Span]]:
    """Mask everything but the birth dates, as the judge finds the text on its second reading."""
    out, births, offset, ruled = "", [], 0, _ends_of_labelled(text)
    for span in spans:
        out += text[offset : span.start]
        if span.marker == "NASCIMENTO" and span.end not in ruled:
            births.append(Span(len(out), len(out) + span.end - span.start, span.marker))
            out += text[span.start : span.end]
        else:
            out += f"[{span.marker}]"
        offset = span.end
    return out + text[offset:], births


def _ends_of_labelled(text: str) -> set[int]:
    return {span.end for span in _DATES.find(Page(text)) if span.by == LABELLED.name}


def _examples(text: str, spans: Sequence[Span], source: str) -> Iterator[Example]:
    page = Page(text)
    for start, end in sorted({date[:2] for date in _DATES.find(page) if date.by == GUESSED.name}):
        is_birth = any(
            span.marker == "NASCIMENTO" and span.start < end and start < span.end for span in spans
        )
        yield Example(evidence(page, start, end), is_birth, source)


def _real_texts(folder: Path) -> Iterator[str]:
    for name in ("cleaning/names-training.jsonl", "cleaning/forum.jsonl", "faq/tickets.jsonl"):
        for row in map(json.loads, (folder / name).read_bytes().splitlines()):
            yield row.get("text") or row["description"]
    with gzip.open(folder / "jira/tickets.jsonl.gz") as tickets:
        for row in map(json.loads, islice(tickets, _JIRA_TICKETS)):
            yield (row["description"] or "")[:1500]


def refit(folder: Path) -> None:
    examples = []
    for marked in marked_texts():
        text, spans = unmarked(marked)
        for reading in ((text, spans), _masked(text, spans)):
            examples += [*_examples(*reading, marked)] * _OWN_WEIGHT
    for raw in _real_texts(folder):
        text = normalise(raw).text
        if "nasc" not in text.lower():  # Nobody marked the birth dates of these texts.
            examples += islice(_examples(text, [], raw), 3)
    fit("birth_dates", examples, least=0.45, units=8, epochs=25)
