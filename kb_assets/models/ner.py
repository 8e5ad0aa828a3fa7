"""spaCy's Portuguese model, whose opinion the cleaner's judge hears on doubtful names."""

import re
import threading
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from kb_assets.db.packages import unpacked
from kb_assets.db.supply import conda
from kb_assets.db.supply.manifest import Item, Part, Target

if TYPE_CHECKING:
    from spacy.language import Language as Pipeline

    from kb_assets.cleaning.names.guess import NameFinder
    from kb_assets.settings import Language

_MODEL = "pt_core_news_md"
# The entity recogniser has its own embedding layer and needs none of these.
_UNUSED = ("tok2vec", "morphologizer", "parser", "lemmatizer", "attribute_ruler", "senter")
_CAPITALISED = re.compile(r"[A-ZÀ-Þ][^\W\d_]+")
_ONE_AT_A_TIME = threading.Lock()  # The end of a memory zone frees the words of every thread.


def name_finder(language: "Language") -> "NameFinder | None":
    """Loading takes seconds, so it waits for the first text that needs the model."""
    return _find_entities if language == "portuguese" else None


def _newest(_: Target | None) -> list[Item]:
    # The package says MIT, which is spaCy's licence. The model's own meta.json says this one.
    return [conda.newest_alone(f"spacy-model-{_MODEL} 3.8.*").model_copy(update={"licence": "CC-BY-SA-4.0"})]


PART = Part(f"{_MODEL}-3.8", _newest)


def fetch_model() -> Path:
    """Give the model's folder: the installed package's if there is one, else the cache's, fetched if need be."""
    if (installed := find_spec(_MODEL)) and installed.origin:
        package = Path(installed.origin).parent
    else:
        package = unpacked(PART) / "site-packages" / _MODEL
    return max(package.glob(f"{_MODEL}-*"))


@cache
def _pipeline() -> "Pipeline":
    import spacy

    return spacy.load(fetch_model(), exclude=_UNUSED)


def _find_entities(texts: Sequence[str]) -> list[list[tuple[int, int, str]]]:
    """Give each text's entities, then what the model's vocabulary tells of each capitalised word."""
    if not texts:
        return []
    from kb_assets.models.word_likeness import likeness

    # Outside a memory zone, spaCy keeps every new word for the life of the process.
    with _ONE_AT_A_TIME, (pipeline := _pipeline()).memory_zone():
        return [
            [(entity.start_char, entity.end_char, entity.label_) for entity in document.ents]
            + [
                (*word.span(), like)
                for word in _CAPITALISED.finditer(document.text)
                for like in likeness(pipeline, word[0])
            ]
            for document in pipeline.pipe(texts, batch_size=128)
        ]
