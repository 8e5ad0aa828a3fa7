"""What a person means by "tickets about this"."""

import re
from collections.abc import Sequence

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.verdict import MARKER
from kb_assets.errors import KbError
from kb_assets.investigation.core.trail import TYPED, Hypothesis
from kb_assets.investigation.tickets.phrases import folded_words, found_in, telling_words
from kb_assets.investigation.tickets.reports import MODULE, VERSION, Report

_WITNESSES = 20
_LABEL = re.compile(r"^(?:modulo|module|versao|version|v(?=\d))\W*")


def topic_of(typed: str, cleaned: str, week: Sequence[Report], may_keep: bool) -> Hypothesis:
    """Read a subject as the name of a module or a version, or else as words that a ticket must mostly have.

    The typed text is kept if cleaning left it whole and, without `may_keep`, if the tickets hold all its words.
    Otherwise the subject is read back from its tickets, as a cause's words are, which loses its plural or spelling.
    """
    topic = _labelled(typed, week) or _worded(typed, cleaned, week)
    shown = set(folded_words(" ".join([*topic.factors.values(), *topic.terms])))
    if typed == cleaned and (may_keep or shown >= set(folded_words(typed))):
        topic.facts[TYPED] = typed
    return topic


def _labelled(typed: str, week: Sequence[Report]) -> Hypothesis | None:
    for kind in (MODULE, VERSION):
        for value in (typed, _LABEL.sub("", fold(typed))):
            if named := [report for report in week if report.has(kind, value)][:_WITNESSES]:
                return Hypothesis(factors={kind: value}, tickets=[report.id for report in named])
    return None


def _worded(typed: str, cleaned: str, week: Sequence[Report]) -> Hypothesis:
    """What the cleaner took for a name is a subject all the same, if the week's cleaned tickets show it."""
    for phrase in (typed, cleaned) if telling_words(cleaned) else (typed,):
        if found := [(report, words) for report in week if (words := found_in(report, phrase))][:_WITNESSES]:
            report, words = max(found, key=lambda each: len(each[1]))
            spelled = dict(report.spellings())
            # A match may be one part of a ticket's word, as 4471 is of PIX-4471.
            terms = (
                spelled.get(word) or next((spelled[whole] for whole in spelled if word in whole), "")
                for word in folded_words(" ".join(words))
            )
            tickets = [report.id for report, _ in found]
            return Hypothesis(factors={}, terms=list(filter(None, dict.fromkeys(terms))), tickets=tickets)
    if MARKER.search(cleaned) and not telling_words(cleaned):
        raise KbError(
            "personal_topic",
            "That looks like a name or other personal data, which is masked in tickets. Give another subject.",
        )
    if week:
        raise KbError(
            "unknown_topic", "No ticket of that week is about that. Give a module, a version or fewer words."
        )
    return Hypothesis(factors={})
