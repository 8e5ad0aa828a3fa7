"""Loads what a first search would: spaCy, the word lists, the embedder, and each connection's catalogue."""

from contextlib import ExitStack, suppress

from kb_assets.db.queries import queries
from kb_assets.errors import KbError
from kb_assets.models.embedders import Model, ModelRow
from kb_assets.models.ner import name_finder
from kb_assets.search.question import Question
from kb_assets.search.searcher import Searcher
from kb_assets.serving.keys import SERVER
from kb_assets.serving.pool import SearcherPool

_MODELS = queries("search")["models"]
_NAMED = "O relatório que Clara Valente Rocha pediu ao Bento sai em branco."
_QUESTION = Question(title="Erro ao imprimri o relatorio", text=_NAMED)  # The slip calls for the speller.


def warm(searchers: SearcherPool) -> None:
    """Search once with each of the pool's searchers. Nothing is stored, and nothing is sent."""
    with ExitStack() as held:
        for _ in range(searchers.sizes.searches):
            searcher = held.enter_context(searchers.searcher(SERVER))
            # A missing model, or a rule that holds this question back, must not keep the server from starting.
            with suppress(KbError):
                _search(searcher)


def _search(searcher: Searcher) -> None:
    cleaned = searcher.clean(_QUESTION)
    searcher.gate.objects_to(cleaned.text)
    models = map(Model.of, searcher.reader.all(ModelRow, _MODELS, {"models": None}))
    if not any(model.destination for model in models):
        searcher.answer(cleaned)
    # Whether the cleaning asks spaCy about a name depends on the base, so it is asked outright.
    if find_names := name_finder(searcher.cleaner.language):
        find_names([_NAMED])
