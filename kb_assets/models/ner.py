"""spaCy's Portuguese model, as the second opinion on names that the rules only suspect."""

import threading
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.language import Language as Pipeline

    from kb_assets.cleaning.names.finder import NameFinder
    from kb_assets.settings import Language

_MODEL = "pt_core_news_md"
# The entity recogniser has its own embedding layer and needs none of these.
_UNUSED = ("tok2vec", "morphologizer", "parser", "lemmatizer", "attribute_ruler", "senter")
_ONE_AT_A_TIME = threading.Lock()  # The end of a memory zone frees the words of every thread.


def name_finder(language: "Language") -> "NameFinder | None":
    """Loading takes seconds, so it waits for the first text that needs the model."""
    return _find_people if language == "portuguese" else None


def fetch_model() -> Path:
    """Give the model's folder: the installed package's if there is one, else the cache's, fetched if need be."""
    if (installed := find_spec(_MODEL)) and installed.origin:
        package = Path(installed.origin).parent
    else:
        from kb_assets.db.packages import unpacked

        package = unpacked(f"{_MODEL}-3.8", f"spacy-model-{_MODEL} 3.8.*") / "site-packages" / _MODEL
    return max(package.glob(f"{_MODEL}-*"))


@cache
def _pipeline() -> "Pipeline":
    import spacy

    return spacy.load(fetch_model(), exclude=_UNUSED)


def _find_people(texts: Sequence[str]) -> list[list[tuple[int, int]]]:
    if not texts:
        return []
    # Outside a memory zone, spaCy keeps every new word for the life of the process.
    with _ONE_AT_A_TIME, (pipeline := _pipeline()).memory_zone():
        return [
            [(entity.start_char, entity.end_char) for entity in document.ents if entity.label_ == "PER"]
            for document in pipeline.pipe(texts, batch_size=128)
        ]
