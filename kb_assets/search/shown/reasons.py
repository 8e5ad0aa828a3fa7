"""Says why a ticket was suggested, in the Portuguese that support agents read."""

import re
from collections.abc import Container
from functools import cached_property

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.search.features import Candidates
from kb_assets.search.likeness import gram_set, overlap
from kb_assets.search.query import Query

WORD = re.compile(r"[^\W_]+(?:[-_.][^\W_]+)*")
CITED, LINKED = "já citado por", "ligado a outro caso parecido"
_WORDS_NAMED = 5
_WORDS_LOOKED_UP = 400
_SIMILAR_TITLE = 0.4
_RECENT_DAYS = 30
_SHORTEST_PREFIX = 4
_STEM_OPENING = 3
_NO_SEPARATORS = str.maketrans("", "", "-_.")


class Explainer:
    def __init__(self, query: Query, candidates: Candidates, shown: Container[int]) -> None:
        self._places = {ticket: place for place, ticket in enumerate(candidates.ids) if ticket in shown}
        self._stems = {ticket: candidates.words.in_common(place) for ticket, place in self._places.items()}
        self._query = query
        self._candidates = candidates

    @cached_property
    def _word_of(self) -> dict[str, str]:
        """Map each stem to the word with which the question first spelled it."""
        openings = {stem[:_STEM_OPENING] for stems in self._stems.values() for stem in stems}
        asked = dict.fromkeys(WORD.findall(f"{self._query.title} {self._query.text}"))
        # Stemming a word costs a call, so only those that could give one of the stems are sent.
        words = [word for word in asked if any(map(_joined(word).__contains__, openings))][:_WORDS_LOOKED_UP]
        return dict(reversed(self._query.rows(tuple[str, str], "stems_of_words", each=words)))

    def matched(self, ticket: int, shown: str) -> list[str]:
        """Find the words to highlight, by their openings: stemming each one would cost more than the search."""
        stems = self._stems[ticket]
        asked = {fold(self._word_of[stem]).removesuffix("s") for stem in stems if stem in self._word_of}
        starts = tuple(stem for stem in stems if len(stem) >= _SHORTEST_PREFIX)
        words = list(dict.fromkeys(WORD.findall(without_markers(shown))))
        folded = zip(words, fold("\n".join(words)).split("\n"), strict=False)
        return [word for word, bare in folded if bare.removesuffix("s") in asked or bare.startswith(starts)]

    def why(self, ticket: int) -> list[str]:
        query, place = self._query, self._places[ticket]
        row = self._candidates.rows[place]
        value = {name: column[place] for name, column in self._candidates.features.items()}
        words = list(
            dict.fromkeys(self._word_of[stem] for stem in self._stems[ticket] if stem in self._word_of)
        )
        title = overlap(gram_set(query.title or query.text[:200]), gram_set(row.titulo))
        days = (query.asked_at - row.fechado_em).days
        has_vector = row.cosseno is not None or row.cosseno_do_historico is not None
        if ticket in query.reading.named:
            return ["chamado indicado na pergunta"]
        reasons = {
            f"palavras em comum: {', '.join(words[:_WORDS_NAMED])}": words,
            "título parecido": title >= _SIMILAR_TITLE,
            "assunto próximo": has_vector and (value["cosine_above_others"] >= 1 or not words),
            f"mesmo módulo: {row.modulo}": value["module_named"],
            "fechado há menos de um mês": 0 <= days < _RECENT_DAYS,
            f"{CITED} {row.citacoes} chamado{'s' * (row.citacoes > 1)}": row.citacoes,
            LINKED: value["linked_to_a_match"] >= 0.5,
            "solução confirmada pelo cliente": row.confirmado,
        }
        return [reason for reason, holds in reasons.items() if holds]


def _joined(word: str) -> str:
    return fold(word).translate(_NO_SEPARATORS)
