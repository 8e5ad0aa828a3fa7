"""Agents' verdicts as examples for the ranker. They only teach: no evaluation reads them."""

from collections.abc import Container

import numpy as np

from kb_assets.db.queries import queries
from kb_assets.layers.work import Work
from kb_assets.models.port import Purpose
from kb_assets.quality.examples import Example
from kb_assets.search.features import gather
from kb_assets.search.question import Question
from kb_assets.search.searcher import open_searcher

_SQL = queries("feedback")
_MOST_QUESTIONS = 500


def examples_from_verdicts(work: Work, model: str, held_out: Container[int]) -> list[Example]:
    """Only what was shown competes: nobody judged the rest. `held_out` are tickets that will test the fit."""
    examples = []
    with open_searcher(work.database) as searcher:
        for row in work.job.execute(_SQL["judged"], {"latest": _MOST_QUESTIONS}).fetchall():
            if row.aberto in held_out:
                continue
            question = Question(title=row.titulo, text=row.texto, before=row.feita_em)
            with searcher.query(question, model, row.aberto, Purpose.EVALUATION) as query:
                candidates = gather(query)
            shown = np.isin(candidates.ids, row.sugeridos)
            ids = np.array(candidates.ids)[shown]
            # With no helpful one, all that is known is that those turned down belong below the others.
            right = np.isin(ids, row.ajudaram) if row.ajudaram else ~np.isin(ids, row.nao_ajudaram)
            if right.any() and not right.all():
                features = {name: column[shown] for name, column in candidates.features.items()}
                examples.append(Example(row.feita_em, features, right))
    return examples
