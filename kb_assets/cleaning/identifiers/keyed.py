"""Routine 3: personal data that is known by its key or its column."""

import re
from collections.abc import Iterator
from functools import lru_cache

from kb_assets.cleaning.engine.spans import Page, Span, word_set
from kb_assets.cleaning.engine.structure import fields
from kb_assets.cleaning.lang.name_words import SHARED_ACCOUNTS
from kb_assets.cleaning.lang.password_words import DESCRIBES

_NUMBER = r"(?!0x)(?=(?:\D{0,3}\d){4})[\w .()/+-]{4,24}"
_PEOPLE = "paciente|alun[oa]|funcionari[oa]|colaboradora?|mae|pai|titular|dependente|conjuge|beneficiari[oa]"
# Each marker has a pattern for the words of the key, and one that the value must fit.
_KINDS = {
    "NASCIMENTO": (
        r"(?:dt|data|d)?nasc(?:to|imento)?|dn|dob|birth(?:day|date)?|aniversario",
        r"\d[\w ./:-]{4,28}",
    ),
    "TELEFONE": (r"(?:tele)?fone|tel|cel(?:ular)?|whats(?:app)?|(?:tele|cell)?phone|mobile|ramal", _NUMBER),
    **{kind: (rf"(?:nr|num?)?{kind.lower()}", _NUMBER) for kind in ("CPF", "CNPJ", "CNS", "CNH")},
    "CEP": ("cep|zip(?: ?code)?|postal code", _NUMBER),
    "PIS": ("pis|pasep|nis|nit", _NUMBER),
    "RG": ("rg|identidade", _NUMBER),
    "DOCUMENTO": (
        "matricula|matr|^(?:mat|chapa|ra|re)$|siape|cracha|prontuario|passaporte|ctps|crm|oab|eleitor|carteirinha",
        _NUMBER,
    ),
    "CONTA": ("agencia|ag|conta corrente|c c", _NUMBER),
    "PLACA": ("placa", r"[a-z]{3}[ -]?\d\w\d\d"),
    "PIX": ("pix", r"(?=.*[\d@])\S{8,}"),
    "ENDERECO": ("endereco|logradouro", r"[a-z.]+ .+"),
    "LOGIN": (r"(?:login|usuario|user ?name|^user)$", r"[a-z][\w.\\-]{2,40}"),
    "PESSOA": (
        rf"(?:nome|nm)? ?(?:{_PEOPLE}|nome (?:completo|social)|sobrenome|(?:first|last|full) ?name)(?: nome)?$",
        r"[a-z][a-z'. +-]{2,80}",
    ),
}
_KEY = re.compile("|".join(rf"\b(?P<{marker}>{key})\b" for marker, (key, _) in _KINDS.items()))
_ABOUT_A_DATUM = word_set(
    "id cod codigo tipo type status situacao qtd total valor emissao validade perfil erro"
)


@lru_cache(maxsize=10_000)
def _marker_of(key: str) -> str | None:
    kind = _KEY.search(key)
    return kind.lastgroup if kind and _ABOUT_A_DATUM.isdisjoint(key.split()) else None


def find_keyed(page: Page) -> Iterator[Span]:
    """A label in a sentence, as in "RG: 123", is left to the recognisers of each kind."""
    for key, start, end, form in fields(page, labels=False):
        if marker := _marker_of(key):
            value = page.folded[start:end]
            is_remark = value.partition(" ")[0] in DESCRIBES or value in SHARED_ACCOUNTS
            is_variable = form in ("setting", "directive", "flag") and marker in ("PESSOA", "LOGIN")
            if re.fullmatch(_KINDS[marker][1], value) and not (is_remark or is_variable):
                yield Span(start, end, marker, f"{marker}.key")
