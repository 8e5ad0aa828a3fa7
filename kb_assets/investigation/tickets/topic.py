"""What a person means by "tickets about this"."""

from kb_assets.cleaning.engine.folding import fold
from kb_assets.errors import KbError
from kb_assets.investigation.core.trail import Hypothesis
from kb_assets.investigation.tickets.reports import MODULE, TERM, VERSION, Report, terms_of
from kb_assets.investigation.tickets.rivals import is_everyday
from kb_assets.investigation.tickets.weeks import is_about

_MOST_TERMS = 12
_WITNESSES = 20


def topic_of(words: str, week: list[Report]) -> Hypothesis:
    """Read words as the name of a module or a version, or else as terms that a ticket must mostly have."""
    for kind in (MODULE, VERSION):
        if named := [report for report in week if report.has(kind, words.strip())]:
            return Hypothesis(factors={kind: words.strip()}, tickets=[each.id for each in named[:_WITNESSES]])
    asked = sorted(terms_of(words), key=fold(words).find)
    having = {
        term: [report.id for report in week if report.has(TERM, term)]
        for term in asked
        if not is_everyday(term)
    }
    terms = [term for term, tickets in having.items() if tickets][:_MOST_TERMS]
    tickets = sorted({each for term in terms for each in having[term][:_WITNESSES]})
    topic = Hypothesis(factors={}, terms=terms, tickets=tickets)
    if not any(is_about(report, topic) for report in week):
        raise KbError(
            "unknown_topic", "No ticket of that week is about that. Give a module, a version or fewer words."
        )
    return topic
