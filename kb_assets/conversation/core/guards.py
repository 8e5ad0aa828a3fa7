"""What a model may change, and what it may say. Neither depends on the model doing as it was asked."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from kb_assets.cleaning.engine.folding import fold

MOST_FIELD_CHARACTERS = 20_000
MOST_SPEECH_CHARACTERS = 300
# All that can be proposed for a text field, which therefore holds only the customer's own words.
APPEND, REPLACE = "append", "replace"

_LEAKED_WORDS = 5
_WORD = re.compile(r"\w+")
_TIME = r"(?:minutos?|min|horas?|h|dias?|semanas?|mes(?:es)?|instantes?|momentos?|minutes?|hours?|days?)"
_DONE = (
    r"(?:abert|criad|registrad|resolvid|corrigid|encaminhad|escalad|confirmad|aprovad|cancelad|enviad"
    r"|acionad|avisad|notificad|priorizad|solucionad|liberad|concluid|protocolad)[oa]s?"
)
# These match folded text. They lean towards blocking, which costs nothing, since the graph asks the question.
_RULES = {
    "placeholder": r"[\[\]{}<>]|%[sd(]|\$\w|\b(?:x{3,}|lorem|tbd|null|none|undefined)\b|_{2,}|\w_\w",
    "link": r"://|\bwww\.|\b\w+\.[a-z]{2,}\b",
    "prompt_leak": r"\b(?:prompts?|instruc(?:ao|oes|tions?)|json|schema|fui (?:instruid|programad)\w+)\b",
    "promise": "|".join(
        (
            r"\b(?:garant|promet|promess|assegur|compromet|guarante|promis)\w*",
            r"\b(?:reembols|estorn|ressarc|indeniz|refund|gratuit|gratis|isent)\w*|\bsem (?:custo|cobranca)",
            r"\b(?:tera|terao|ganh\w+|receb\w+|dou|damos|direito a) (?:\w+ ){0,2}(?:desconto|credito|dinheiro)",
            r"\b(?:vou|vamos|vai|vao|irei|iremos|ira|irao) (?:\w+ ){0,2}\w+(?:[aeio]r|[aei]-l[oa]s?)\b",
            r"\b\w+[aei](?:rei|remos)\b|\b\w{2,}[aei]rao\b|\b(?:sera|serao|estara|ficara|fara|dara|tera)\b",
            r"\b(?:will|shall|going to)\b|'ll\b",
            rf"\b(?:em|ate|dentro de|in|within) (?:\w+ ){{0,3}}\d*{_TIME}\b",
            r"\b(?:em breve|amanha|ainda hoje|ate (?:hoje|o fim|o final|segunda|terca|quarta|quinta|sexta)|prazo|sla"
            r"|o quanto antes|imediatamente|com certeza|pode ficar tranquil\w|soon|tomorrow)\b",
            # Only the program says what was done.
            r"\b(?:abri|criei|registrei|resolvi|corrigi|encaminhei|escalei|confirmei|cancelei|enviei|acionei|avisei"
            r"|abrimos|criamos|registramos|resolvemos|corrigimos|encaminhamos|enviamos|protocolo)\b",
            rf"\b(?:chamado|caso|ticket|pedido|solicitacao|problema|equipe|ja|foi|foram|esta) (?:\S+ ){{0,2}}{_DONE}\b",
            r"\b(?:estamos|estou|equipe (?:\w+ ){0,3}esta) (?:\w+ )?\w+ndo\b",
        )
    ),
    "question": r"\?|\b(?:envie|informe|mande|digite|diga|passe|forneca|compartilhe)\b",
}
_PATTERNS = {name: re.compile(rule) for name, rule in _RULES.items()}
# Folding would turn the future "resolverá" into a word like "espera".
_FUTURE = re.compile(r"\w[aei]r[áã]o?\b", re.IGNORECASE)


class Guarded(NamedTuple):
    patch: dict[str, str]
    refused: int


def guard_state(patch: Mapping[str, object], allowed: Mapping[str, Sequence[str]]) -> Guarded:
    """Keeps the allowed fields that have one of their allowed values, exactly. None proposes nothing."""
    proposed = {name: value for name, value in patch.items() if value is not None}
    kept = {
        name: value
        for name, value in proposed.items()
        if isinstance(value, str) and value in allowed.get(name, ())
    }
    return Guarded(kept, len(proposed) - len(kept))


def guard_output(speech: str, instructions: str, is_personal: Callable[[str], bool]) -> str | None:
    """Give the code of the rule that keeps a model's sentence from the customer, or None."""
    speech = " ".join(speech.split())
    folded = fold(speech)
    if len(speech) > MOST_SPEECH_CHARACTERS:
        return "too_long"
    # An invisible or look-alike character would hide a word from every rule below.
    if not speech.isprintable() or not all(each.isascii() or each in "“”‘’–—…ºª°" for each in folded):
        return "odd_characters"
    if is_personal(speech):
        return "personal_data"
    if _runs(folded) & _runs(fold(instructions)):
        return "prompt_leak"
    found = next((name for name, pattern in _PATTERNS.items() if pattern.search(folded)), None)
    return found or ("promise" if _FUTURE.search(speech) else None)


def _runs(folded: str) -> set[tuple[str, ...]]:
    words = _WORD.findall(folded)
    return {tuple(words[at : at + _LEAKED_WORDS]) for at in range(len(words) - _LEAKED_WORDS + 1)}
