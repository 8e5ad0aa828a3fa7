"""The checks on a draft's citations and placeholders. They need no database and no model."""

import re
from collections.abc import Mapping, Sequence

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.verdict import MARKER
from kb_assets.cleaning.threads.citations import references
from kb_assets.search.material import ServedCase

_PLAIN_KEY = re.compile(r"[A-Za-z][A-Za-z0-9]{1,9}-\d{1,12}|\d{1,15}")
# This is broader than the cleaner's citations, since here a doubt only refuses a draft.
_POINTED_AT = re.compile(
    r"(?:(?<![\w&])#|\b(?:chamados?|tickets?|casos?|cases?|protocolos?|atendimentos?)[ :]{1,3}(?:n[.o°º]{0,2} ?)?#?)"
    r"(-?(?:\d{1,3}(?:\.\d{3})+|\d+))(?!\w)"
)
_PLACEHOLDER = re.compile(r"\[[^\[\]\n]{1,60}\]|\{[^{}\n]{1,60}\}|<[^\W\d][^<>\n]{0,60}>")


def labels_of(cases: Sequence[ServedCase]) -> dict[str, int]:
    """Give the tickets by the label that a draft cites: the key, or the id if any key is odd or repeated."""
    keys = [(case.chave or str(case.chamado)).upper() for case in cases]
    are_fit = len(set(keys)) == len(keys) and all(map(_PLAIN_KEY.fullmatch, keys))
    return {
        key if are_fit else str(case.chamado): case.chamado for key, case in zip(keys, cases, strict=True)
    }


def mentioned(text: str, labels: Mapping[str, int]) -> set[str]:
    """Find each number that the prose gives as a ticket's, and each word that looks like a key."""
    prose = re.sub(r"[`*]", "", text)  # The cleaner's citations pass over code.
    folded = fold(prose)
    found = {str(reference.target) for reference in references(prose, folded)}
    found |= {number.replace(".", "") for number in _POINTED_AT.findall(folded)}
    keys = (label for label in labels if label[0].isalpha())
    return found | {key for key in keys if re.search(rf"(?<![\w-]){key}(?![\w-])", prose, re.IGNORECASE)}


def citation_fault(cited: set[str], in_prose: set[str], labels: Mapping[str, int]) -> str | None:
    if (cited | in_prose) - labels.keys():
        return "foreign_citation"
    if not cited or not in_prose:
        return "no_citation"
    return None if cited == in_prose else "citations_differ"


def has_placeholder(text: str, source: str) -> bool:
    """Tell whether a text has a marker, or a gap such as "[seu nome]" that is not quoted from `source`."""
    return bool(MARKER.search(text.upper())) or any(each not in source for each in _PLACEHOLDER.findall(text))
