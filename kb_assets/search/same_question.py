"""Groups the wordings of one question, by the pretrained embedder and by spelling."""

from contextlib import suppress

import numpy as np

from kb_assets.errors import KbError
from kb_assets.hashing import hash64
from kb_assets.models.pretrained import PretrainedEmbedder
from kb_assets.models.protocol import Vectors, unit_rows
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.search.grouping import Groups, centre_of, linked
from kb_assets.search.likeness import likeness_table
from kb_assets.search.reading.gist import gist
from kb_assets.search.training.no_answer import off_topic
from kb_assets.settings import Language, Settings

_COMPARED_CHARACTERS = 400
_WEIGHT_OF_SPELLING = 1 / 3
_SAME_QUESTION, _SAME_SPELLING = 0.3, 0.25
_VECTORS_KEPT = 2000
# Embedding is most of a request's time. The key is a hash, so that no erased text stays in memory.
_vectors: dict[int, Vectors | None] = {}


def same_questions(texts: list[str], language: Language, settings: Settings, by_meaning: bool) -> Groups:
    """Group the places of `texts`. In each group the most typical comes first."""
    if not texts:
        return []
    gists = [gist(text, language)[:_COMPARED_CHARACTERS] for text in texts]
    # Unrelated questions show what all have in common, even when the desk has asked only one thing.
    others = [pair.question.text for pair in off_topic(language)]
    likeness, cut = likeness_table(gists + others).astype(np.float32), _SAME_SPELLING
    with suppress(KbError):  # Without the model's files, spelling still serves.
        if by_meaning:
            meaning = _meaning_table(gists + others, settings)
            likeness, cut = meaning + _WEIGHT_OF_SPELLING * (likeness - meaning), _SAME_QUESTION
    likeness = likeness[: len(texts), : len(texts)]
    np.fill_diagonal(likeness, 0)
    return [
        sorted(group, key=lambda place: -round(float(likeness[place, group].sum()), 4))
        for group in linked(likeness, cut, cut)
    ]


def _meaning_table(texts: list[str], settings: Settings) -> Vectors:
    embedder = PretrainedEmbedder(settings.pretrained_dir)
    if len(_vectors) > _VECTORS_KEPT:
        _vectors.clear()
    rows = []
    for text in texts:
        if (vector := _vectors.get(digest := hash64(text))) is None:
            vector = _vectors[digest] = embedder.embed([Passage(text)], Purpose.QUESTION)[0]
        rows.append(vector)
    vectors = np.array(rows, np.float32)
    centred = unit_rows(vectors - centre_of(vectors))
    return centred @ centred.T
