"""How a finding is recorded: by its form, never by its value."""

import re

_LONGEST_SHAPE = 48
_MOST_WORDS = 4
_NAME = re.compile(r"[^\W\d_]{1,30}+(?>(?: [^\W\d_]{1,30}+)*)")
# Other punctuation could be a password's own character.
_SEPARATORS = " .-/(),"
_PUBLIC_SUFFIXES = (".com.br", ".gov.br", ".org.br", ".net.br", ".example", ".com", ".org", ".net", ".br")


def shape(value: str) -> str:
    """Give the form of a value: `Nome(5) Sobrenome(7)`, `999.999.999-99`, `a***@d***.com.br` or `Aaaaa#99`."""
    if "@" in value and "." in (domain := value.rpartition("@")[2].lower()):
        return "a***@d***" + next(filter(domain.endswith, _PUBLIC_SUFFIXES), "")
    if _NAME.fullmatch(value) and (" " in value or value.istitle()):
        words = value.split()
        parts = [
            f"{in_case_of(word, 'Sobrenome' if place else 'Nome')}({len(word)})"
            for place, word in enumerate(words[:_MOST_WORDS])
        ]
        return " ".join(parts) + ("…" if len(words) > _MOST_WORDS else "")
    return mask_of(value) + ("…" if len(value) > _LONGEST_SHAPE else "")


def in_case_of(model: str, word: str) -> str:
    return word.upper() if model.isupper() else word.lower() if model.islower() else word


def mask_of(value: str) -> str:
    def kind(letter: str) -> str:
        if letter.isalpha():
            return "A" if letter.isupper() else "a"
        return "9" if letter.isdigit() else letter if letter in _SEPARATORS else "#"

    return "".join(map(kind, value[:_LONGEST_SHAPE]))
