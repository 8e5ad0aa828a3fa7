"""What a conversation reads from the base. Every searcher here has the customer's own login."""

import re
from collections import defaultdict
from itertools import count
from uuid import UUID

from kb_assets.cleaning.engine.verdict import MARKER
from kb_assets.conversation.core.free_text import Nearest
from kb_assets.conversation.core.state import Known, Paragraphs
from kb_assets.db.queries import Connection, queries
from kb_assets.search.question import Question
from kb_assets.search.searcher import Searcher
from kb_assets.search.shown.articles import articles_of

Quoted = dict[int | str, str]  # By a case's or an article's id.

_SQL = queries("conversation")
_SENSITIVE = queries("sensitive")
_OFFERED = 3
_VOTERS = 5
_MOST_VALUES = 12
_TITLE_CHARACTERS = 150
_SOLUTION_CHARACTERS = 900
_ARTICLE_CHARACTERS = 3000
_MARKUP = re.compile(r"^(?:#{2,6} |```.*\n?)", re.MULTILINE)
_BLANK_LINES = re.compile(r"\n\n+")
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
    """Give a number that changes whenever a ticket is flagged as sensitive, or ceases to be."""
    return service.first(int, _SENSITIVE["flags"])


def known_values(searcher: Searcher) -> Known:
    values: Known = defaultdict(list)
    for name, value in searcher.reader.all(tuple[str, str], _SQL["known_values"], {"most": _MOST_VALUES}):
        if value.strip() and not MARKER.search(value):
            values[name].append(value)
    return dict(values)


def nearest(searcher: Searcher, client: str, problem: str) -> Nearest:
    answer = searcher.suggest(Question(text=problem), _VOTERS)
    ids = [each.ticket for each in answer.suggestions]
    votes: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for name, value, place in searcher.reader.all(tuple[str, str, int], _SQL["labels"], {"ids": ids}):
        votes[name][value] += 1 / place
    is_on = searcher.service.one(bool, _SQL["has_suggestions"], {"client": client})
    # Agents repeat their best answers, and a customer has no use for the same one twice.
    solutions: dict[str, int] = {}
    for each in answer.suggestions:
        if is_on and each.solution:
            solutions.setdefault(each.solution, each.ticket)
    labels = {name: max(tally, key=tally.__getitem__) for name, tally in votes.items()}
    articles = tuple(str(each.id) for each in answer.articles[:1] if is_on)
    return Nearest(
        tuple(solutions.values())[:_OFFERED], answer.confidence, labels, answer.needs_detail, articles
    )


def case_texts(searcher: Searcher, client: str, ids: list[int]) -> dict[int, str]:
    """Give the title and solution of each case that may still be offered to this customer."""
    ids = searcher.service.all(int, _SQL["still_offered"], {"client": client, "ids": ids})
    return {
        ticket: f"{shortened(title, _TITLE_CHARACTERS)}\n{shortened(fix, _SOLUTION_CHARACTERS)}"
        for ticket, title, fix in searcher.reader.all(tuple[int, str, str], _SQL["solutions"], {"ids": ids})
    }


def quoted_texts(searcher: Searcher, client: str, reply: Paragraphs) -> Quoted:
    """Give the text of each case and article of a reply that may still be offered to this customer."""
    texts: Quoted = {}
    texts.update(case_texts(searcher, client, [each for each in reply if isinstance(each, int)]).items())
    ids = [UUID(each["article"]) for each in reply if isinstance(each, dict)]
    is_on = bool(ids) and searcher.service.one(bool, _SQL["has_suggestions"], {"client": client})
    if is_on:
        for article in articles_of(searcher.reader, ids):
            text = shortened(_MARKUP.sub("", article.text), _ARTICLE_CHARACTERS)
            texts[str(article.id)] = f"{article.title}\n{text}"
    # Each is one paragraph of the reply, or its numbered steps would read as further offers.
    return {each: _BLANK_LINES.sub("\n", text) for each, text in texts.items()}


def shown(reply: Paragraphs, cases: Quoted, gone: str) -> str:
    places = count(1)
    paragraphs = (
        each
        if isinstance(each, str)
        else f"{next(places)}. {cases.get(each if isinstance(each, int) else each['article'], gone)}"
        for each in reply
    )
    return neutral("\n\n".join(paragraphs))


def shortened(text: str, characters: int, ellipsis: str = " …") -> str:
    return text if len(text) <= characters else text[:characters].rsplit(" ", 1)[0] + ellipsis
