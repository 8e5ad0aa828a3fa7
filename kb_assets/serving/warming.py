"""Loads what a first search would: spaCy, the word lists, the embedder, and each connection's catalogue."""

from contextlib import ExitStack

from kb_assets.db.queries import queries
from kb_assets.models.embedders import Model, ModelRow
from kb_assets.search.question import Question
from kb_assets.serving.keys import SERVER
from kb_assets.serving.pool import SearcherPool

_MODELS = queries("search")["models"]
# The person's name makes spaCy load, and the slip of a finger the speller.
_QUESTION = Question(text="O relatório que Clara Valente Rocha pediu ao Bento sai em branco ao imprimri.")


def warm(searchers: SearcherPool) -> None:
    """Search once with each of the pool's searchers. Nothing is stored, and nothing is sent."""
    with ExitStack() as held:
        for _ in range(searchers.sizes.searches):
            searcher = held.enter_context(searchers.searcher(SERVER))
            searcher.gate.objects_to((cleaned := searcher.clean(_QUESTION)).text)
            models = map(Model.of, searcher.reader.all(ModelRow, _MODELS, {"models": None}))
            if not any(model.destination for model in models):
                searcher.answer(cleaned)
