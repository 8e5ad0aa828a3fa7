"""An answer key without labels: a ticket's right answers are the earlier ones that got the same fix.

Only solutions are compared. A key that was found by the complaints would measure search against itself.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from more_itertools import chunked

from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.cleaning.threads.citations import without_citations
from kb_assets.cleaning.threads.solution import is_usable
from kb_assets.db.base import loaded_base
from kb_assets.db.database import Database
from kb_assets.db.queries import queries
from kb_assets.db.roles import Role
from kb_assets.search.likeness import rarity_weights, spelled
from kb_assets.search.question import MAX_QUESTION_CHARACTERS, Question
from kb_assets.search.training.answer_key import Pair
from kb_assets.settings import Language

_SQL = queries("evaluation")
# These three bound the time and the memory, whatever the size of the history.
_MOST_SOLUTIONS = 20_000
_MOST_TRIED = 2000
_SOLUTION_CHARACTERS = 600
_TRIED_AT_ONCE = 100
_SAME = 0.7  # The cosine between two solutions' words.
_CANNED_SHARE = 0.05
_NEVER_CANNED = 10  # In a small history, one recurring problem is a large share too.


class Solved(NamedTuple):
    chamado: int
    aberto_em: datetime
    fechado_em: datetime
    solucao: str


def same_solution_pairs(
    database: Database, latest: int, after: datetime | None, unserved: set[int]
) -> list[Pair]:
    """Give the latest questions, oldest first, each as of its opening and without its citations."""
    with database.connect(Role.INSPECTOR) as inspector:
        language = loaded_base(database, inspector).idioma
    with database.connect(Role.READER) as reader:
        limits = {"latest": _MOST_SOLUTIONS, "characters": _SOLUTION_CHARACTERS}
        rows = reader.all(Solved, _SQL["latest_solutions"], limits)
    # An older ticket may have the same fix and would count as wrong, so search must not see it either.
    since = rows[-1].fechado_em if len(rows) == _MOST_SOLUTIONS else None
    solved = [row for row in rows if row.chamado not in unserved]
    if not (answers := dict(islice(same_fixes(solved, language, after), latest))):
        return []
    with database.connect(Role.AUDITOR) as auditor:
        keys = set(auditor.all(str, _SQL["keys"]))
        asked = {"ids": list(answers), "characters": MAX_QUESTION_CHARACTERS // 2}
        complaints = auditor.all(tuple[int, datetime, str, str], _SQL["as_they_arrived"], asked)
    pairs = []
    for ticket, when, *told in complaints:
        title, text = (without_citations(each, keys) for each in told)
        question = Question(title=title, text=text, before=when, since=since)
        pairs.append(Pair(ticket, when, question, None, answers[ticket]))
    return pairs


def same_fixes(
    solved: Sequence[Solved], language: Language, after: datetime | None = None
) -> Iterator[tuple[int, frozenset[int]]]:
    """Give each ticket, newest first, with those that were closed with its fix before it was opened."""
    usable = cache(lambda text: is_usable(text, language))
    later = [place for place, each in enumerate(solved) if not after or each.aberto_em > after]
    tried = sorted(later, key=lambda place: solved[place].aberto_em, reverse=True)[:_MOST_TRIED]
    most = max(_NEVER_CANNED, _CANNED_SHARE * len(solved))
    for place, alike in zip(tried, _alike([each.solucao for each in solved], tried), strict=False):
        asked = solved[place]
        if len(alike) <= most and usable(asked.solucao):
            earlier = (solved[n] for n in alike if n != place and solved[n].fechado_em < asked.aberto_em)
            if answers := frozenset(each.chamado for each in earlier if usable(each.solucao)):
                yield asked.chamado, answers


def _alike(texts: Sequence[str], places: Sequence[int]) -> Iterator[list[int]]:
    """Give, for the text at each place, the places of those that are nearly the same, itself included.

    A word counts the less, the more texts hold it, so that greetings do not make two alike.
    """
    from scipy.sparse import csr_array

    known: dict[bytes, int] = defaultdict(count().__next__)
    words = [{known[word] for word in spelled(without_markers(text)).split()} for text in texts]
    rows = np.repeat(np.arange(len(texts)), [len(each) for each in words])
    columns = np.fromiter((word for each in words for word in each), int)
    weights = rarity_weights(rows, columns, len(texts))
    table = csr_array((weights, (rows, columns)), shape=(len(texts), len(known)))
    by_word = table.T.tocsr()
    for some in chunked(places, _TRIED_AT_ONCE):
        for cosines in (table[some] @ by_word).toarray():
            yield np.flatnonzero(cosines >= _SAME).tolist()
