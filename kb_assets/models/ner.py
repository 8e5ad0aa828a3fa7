"""spaCy's Portuguese model, whose opinion the cleaner's judge hears on doubtful names."""

import hashlib
import re
import threading
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kb_assets.db.packages import unpacked
from kb_assets.db.supply import conda
from kb_assets.db.supply.manifest import Item, Part, Target

if TYPE_CHECKING:
    from spacy.language import Language as Pipeline

    from kb_assets.cleaning.names.guess import Entities, NameFinder
    from kb_assets.settings import Language

_MODEL = "pt_core_news_md"
# The entity recogniser has its own embedding layer and needs none of these.
_UNUSED = ("tok2vec", "morphologizer", "parser", "lemmatizer", "attribute_ruler", "senter")
# It reads only these attributes of a word. spaCy would compute twenty, anew in each memory zone.
_ATTRIBUTES = ("NORM", "PREFIX", "SUFFIX", "SHAPE", "IS_SPACE")
_CAPITALISED = re.compile(r"[A-ZÀ-Þ][^\W\d_]+")
_ONE_AT_A_TIME = threading.Lock()  # The end of a memory zone frees the words of every thread.
# A passage comes again in a text's next pass, and in a quote or a signature. Only its digest is kept.
_ANSWERS: dict[bytes, "Entities"] = {}
_MOST_ANSWERS = 20_000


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
    from spacy.attrs import IDS  # type: ignore[import-not-found]

    # The vectors are found by a word's hash, so the half million words themselves need not be read.
    pipeline = spacy.load(fetch_model(), exclude=(*_UNUSED, "strings"))
    vocab: Any = pipeline.vocab  # spaCy's stub leaves the getters out.
    vocab.lex_attr_getters = {IDS[name]: vocab.lex_attr_getters[IDS[name]] for name in _ATTRIBUTES}
    return pipeline


def _find_entities(texts: Sequence[str]) -> list["Entities"]:
    if not texts:
        return []
    digests = [
        hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest() for text in texts
    ]
    with _ONE_AT_A_TIME:
        if len(_ANSWERS) > _MOST_ANSWERS:
            _ANSWERS.clear()
        if new := {
            digest: text for digest, text in zip(digests, texts, strict=True) if digest not in _ANSWERS
        }:
            _ANSWERS.update(zip(new, _read(_pipeline(), list(new.values())), strict=True))
        return [_ANSWERS[digest] for digest in digests]


def _read(pipeline: "Pipeline", texts: Sequence[str]) -> list["Entities"]:
    """Give each text's entities, then what the model's vocabulary tells of each capitalised word."""
    from kb_assets.models.word_likeness import likeness

    # Outside a memory zone, spaCy keeps every new word for the life of the process.
    with pipeline.memory_zone():
        return [
            (
                *((entity.start_char, entity.end_char, entity.label_) for entity in document.ents),
                *(
                    (*word.span(), like)
                    for word in _CAPITALISED.finditer(text)
                    for like in likeness(pipeline, word[0])
                ),
            )
            for text, document in zip(texts, pipeline.pipe(texts, batch_size=128), strict=True)
        ]
