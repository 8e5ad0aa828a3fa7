"""What a conversation reads from the base. Every searcher here has the customer's own login."""

from collections import defaultdict

from kb_assets.cleaning.verdict import MARKER
from kb_assets.conversation.free_text import Nearest
from kb_assets.conversation.state import Known, Paragraphs
from kb_assets.db.queries import Connection, one, queries
from kb_assets.search.question import Question
from kb_assets.search.searcher import Searcher

_SQL = queries("conversation")
_SENSITIVE = queries("sensitive")
_OFFERED = 3
_VOTERS = 5
_MOST_VALUES = 12
_TITLE_CHARACTERS = 150
_SOLUTION_CHARACTERS = 900
_NEUTRAL = {
    "[CLIENTE]": "cliente",
    "[ATENDENTE]": "atendente",
    "[PESSOA]": "pessoa",
    "[SEGREDO]": "(removido)",
    "[CIFRADO]": "(removido)",
}


def neutral(text: str) -> str:
    return MARKER.sub(lambda marker: _NEUTRAL.get(marker[0], "(omitido)"), text)


def flags(service: Connection) -> int | None:
    """Differs whenever a ticket is flagged as sensitive, or ceases to be."""
    digest: int | None = one(service, _SENSITIVE["flags"]).digest
    return digest


def known_values(searcher: Searcher) -> Known:
    values: Known = defaultdict(list)
    for row in searcher.reader.execute(_SQL["known_values"], {"most": _MOST_VALUES}):
        if row.value.strip() and not MARKER.search(row.value):
            values[row.name].append(row.value)
    return dict(values)


def nearest(searcher: Searcher, client: str, problem: str) -> Nearest:
    answer = searcher.suggest(Question(text=problem), _VOTERS)
    ids = [each.ticket for each in answer.suggestions]
    votes: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for row in searcher.reader.execute(_SQL["labels"], {"ids": ids}):
        votes[row.name][row.value] += 1 / row.place
    is_on = one(searcher.kit.service, _SQL["has_suggestions"], {"client": client})
    # Agents repeat their best answers, and a customer has no use for the same one twice.
    solutions: dict[str, int] = {}
    for each in answer.suggestions:
        if is_on and each.solution:
            solutions.setdefault(each.solution, each.ticket)
    labels = {name: max(tally, key=tally.__getitem__) for name, tally in votes.items()}
    return Nearest(tuple(solutions.values())[:_OFFERED], answer.confidence, labels)


def case_texts(searcher: Searcher, client: str, ids: list[int]) -> dict[int, str]:
    """None while suggestions are off; nor a ticket that is retired, or has left the base or this customer."""
    offered = searcher.kit.service.execute(_SQL["still_offered"], {"client": client, "ids": ids})
    ids = [row.chamado for row in offered]
    return {
        row.chamado: f"{_shortened(row.titulo, _TITLE_CHARACTERS)}\n{_shortened(row.solucao, _SOLUTION_CHARACTERS)}"
        for row in searcher.reader.execute(_SQL["solutions"], {"ids": ids})
    }


def shown(reply: Paragraphs, cases: dict[int, str], gone: str) -> str:
    numbers = {each: place for place, each in enumerate((each for each in reply if isinstance(each, int)), 1)}
    paragraphs = (
        each if isinstance(each, str) else f"{numbers[each]}. {cases.get(each, gone)}" for each in reply
    )
    return neutral("\n\n".join(paragraphs))


def _shortened(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[:characters].rsplit(" ", 1)[0] + " …"
