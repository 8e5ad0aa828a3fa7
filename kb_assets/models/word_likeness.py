"""What spaCy's word vectors tell of a capitalised word: how it is usually written, and what it is used like."""

import math
from functools import cache, lru_cache
from typing import Any

import numpy as np
from spacy.language import Language

_TYPICAL = {
    "given name": "Marcelo Fernanda Ricardo Juliana Cláudio Sandra Peter Susan Pierre Hans",
    "surname": "Oliveira Barbosa Teixeira Cavalcanti Siqueira Miller Schmidt Thompson Bianchi González",
    "celebrity": "Einstein Churchill Picasso Freud Beethoven Nietzsche Lenin Chaplin Pelé Drummond",
    "place": "Sorocaba Londrina Uberaba Aveiro Setúbal Marselha Hamburgo Itabira Pernambuco Hungria",
    "brand": "Samsung Bradesco Petrobras Oracle Linux Fiat Photoshop Unimed Skype Intel",
    "word": "Relatório Cadastro Gestão Compras Manutenção Resultado Configurações Mensal Anual Serviços",
}


@lru_cache(maxsize=50_000)
def likeness(model: Language, word: str) -> list[str]:
    """Give a few labels, each a coarse step, for the cleaner's judge."""
    title, lower, upper = (_rank(model, form) for form in (word.title(), word.lower(), word.upper()))
    if min(title, lower, upper) >= model.vocab.vectors.n_keys:
        return ["unknown word"]
    labels = [f"capital {round(math.log2(lower / title))}", *["acronym"] * (upper < min(title, lower))]
    if title < model.vocab.vectors.n_keys:
        cosines = dict(zip(_TYPICAL, (_centres(model) @ _vector(model, word.title())).tolist(), strict=True))
        labels += (f"like {kind} {min(4, max(0, int(cosine * 7)))}" for kind, cosine in cosines.items())
        labels.append(f"most like {max(cosines, key=cosines.__getitem__)}")
    return labels


def _rank(model: Language, word: str) -> int:
    """Give a spelling's place in the vocabulary, which runs from the commonest down."""
    keys, ranks = _sorted_keys(model)
    at = min(int(np.searchsorted(keys, key := np.uint64(model.vocab.strings[word]))), len(keys) - 1)
    return int(ranks[at]) + 1 if keys[at] == key else 2 * len(keys)


@cache
def _sorted_keys(model: Language) -> tuple[Any, Any]:
    keys = np.fromiter(model.vocab.vectors.key2row, np.uint64)
    ranks = keys.argsort()
    return keys[ranks], ranks


@cache
def _centres(model: Language) -> Any:
    sums = np.array([sum(_vector(model, word) for word in words.split()) for words in _TYPICAL.values()])
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def _vector(model: Language, word: str) -> Any:
    vector = np.asarray(model.vocab.vectors[model.vocab.strings[word]])
    return vector / np.linalg.norm(vector)
