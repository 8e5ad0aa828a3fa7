"""The marks by which helpdesks say that a ticket or a message is private, in a column or in a field."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache

from kb_assets.cleaning.engine.folding import fold
from kb_assets.errors import KbError
from kb_assets.vocabulary import key, keys, yes_or_no


class Mark(Enum):
    PRIVATE = auto()  # Yes means private.
    PUBLIC = auto()  # No means private, and so does nothing.
    VISIBILITY = auto()  # It names who may read.
    LEVEL = auto()  # Any value is a restriction, as in Jira.
    LABEL = auto()  # It serves other ends, but one of its values is "Interno", as in Movidesk.
    PHRASE = auto()  # The same, for any of its words: "Observação interna".

    @property
    def is_label(self) -> bool:
        return self in (Mark.LABEL, Mark.PHRASE)


_PRIVATE = (
    "private, confidential, internal, restricted, hidden, staff only, agents only, internal only, privado, privada, "
    "confidencial, sigiloso, sigilosa, sigilo, interno, interna, restrito, restrita, oculto, oculta"
)
_PUBLIC = "public, público, pública"
_NAMES = {
    Mark.PRIVATE: _PRIVATE,
    Mark.PUBLIC: f"{_PUBLIC}, jsd public, visible for customer, visible to customer, customer visible, "
    "visible to client, visível para o cliente, visível para cliente, visível ao cliente, customer facing",
    Mark.VISIBILITY: "visibility, visibilidade, privacy, privacidade, access level, nível de acesso, nível acesso, "
    "classificação da informação, classificação informação",
    Mark.LEVEL: "security, security level, issue security, issue security level, nível de segurança",
    Mark.LABEL: "type, kind, ticket type, classification, access, scope, tags, labels, tipo, tipo de ticket, "
    "tipo do ticket, tipo de chamado, tipo do chamado, classificação, acesso, escopo, segurança, marcadores, "
    "etiquetas, rótulos, categorias",
}
_MESSAGE_NAMES = {
    Mark.PRIVATE: "private notes, private note, internal note, properties.sd.public.comment, nota interna, "
    "nota privada, notas privadas",
    Mark.PHRASE: "type, kind, message type, comment type, article type, part type, element, channel, tipo, "
    "tipo de ação, tipo da ação, tipo de mensagem, tipo da mensagem, canal",
}
TICKET_MARKS = {name: mark for mark, names in _NAMES.items() for name in keys(names)}
MESSAGE_MARKS = TICKET_MARKS | {name: mark for mark, names in _MESSAGE_NAMES.items() for name in keys(names)}

_BETWEEN_WORDS = re.compile(r"[\W_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# What a helpdesk writes around a field's own name: "Custom field (Sigiloso)", "is_private", "Privado [flag]".
_AROUND_A_NAME = re.compile(r"^(?:(?:custom field|campo personalizado|cf|is|e|eh|flag) )+| (?:flag|list)$")
_AROUND_A_VALUE = re.compile(r"\b(?:ticket|chamado|note|nota|email|uso|somente|apenas)\b")
_IS_PRIVATE = {
    **dict.fromkeys(
        keys(f"{_PRIVATE}, secret, secreto, ultrassecreto, reservado, staff, work notes, whisper"), True
    ),
    **dict.fromkeys(keys(f"{_PUBLIC}, external, externo, externa, everyone, all, todos"), False),
}
_CAN_MEAN_NOTHING_ELSE = re.compile(r"\b(confiden[ct]ia(l|is)|sigilos[oa]s?)\b")
_NO_LEVEL = frozenset(keys("none, null, n/a, no security, no security level, nenhum, nenhuma, sem restrição"))

_SOUNDS_PRIVATE = re.compile(
    r"priva[dtc]|confiden[ct]ial|sigil|segredo|restri[tc]|secret[oa]?\b|visib|visivel|sensitiv|audience|"
    r"(securit\w+ (level|class|group)|(nivel|grau|grupo) (de )?seguranca)|"
    r"\b(exib|mostr|show|display|enviad)\w* .*\b(clien|customer|portal|solicitante|requester)|"
    r"sensivel|\b(intern[oa]?l?|public[oa]?|hidden|hide|ocult[oa]r?|reservad[oa])s?\b|"
    r"\b(staff|agents?) only|\b(somente|apenas|so) (a )?(equipe|agentes?|atendentes?)"
)
# Service levels, identifiers and contacts; Jira's inward links; GLPI's follow-ups and tasks, which are not read
# because an export mixes the public ones with the private.
_ONLY_SOUNDS_SO = re.compile(
    r"\b(tempo|internal time|count|quantidade)\b|^(acompanhamentos?|follow ?ups?|tarefas|tasks) |^link de item interno|"
    r"^(internal|public) (id|url|link|ip|key|ref|reference|code|number|name|agent|group)$|^private (ip|key)$|"
    r"^(id|url|link|ip|chave|referencia|codigo|numero|ramal|agente|grupo) (intern|public)[oa]$"
)


def _words(text: str) -> str:
    return _BETWEEN_WORDS.sub(" ", fold(_CAMEL_HUMP.sub(" ", text))).strip()


@lru_cache(maxsize=4096)
def mark_name(name: str) -> str:
    """Give the name under which a column or a field is listed among the marks."""
    return key(_AROUND_A_NAME.sub("", _words(name)))


@lru_cache(maxsize=4096)
def looks_like_a_mark(name: str) -> bool:
    words = _AROUND_A_NAME.sub("", _words(name))
    return bool(_SOUNDS_PRIVATE.search(words)) and not _ONLY_SOUNDS_SO.search(words)


class UnreadableMark(Exception):
    """Raised with the name of a mark whose value says neither yes nor no."""


def any_private(marks: Iterable[tuple[str, Mark, object]], is_message: bool) -> bool:
    """Whether any of a record's marks, each with its name and value, says that it is private."""
    answers, is_note = [], False
    for name, mark, value in marks:
        if (said := is_private(mark, value)) is None:
            raise UnreadableMark(name)
        if said or not mark.is_label:
            answers.append(said)
        else:
            is_note |= is_message and key(str(value)[:20]) in ("note", "nota", "n")
    # Help Scout, Intercom and osTicket call a private message a note. Where a note can be public, a flag says so.
    return any(answers) or (is_note and not answers)


def is_private(mark: Mark, written: object) -> bool | None:
    """Whether a mark's value says private, or None if that cannot be told."""
    if isinstance(written, list):
        each = [is_private(mark, part) for part in written]
        return any(each) or (None if None in each else False)
    if isinstance(written, dict):  # Jira names the role or the level in an object.
        named = is_private(
            mark, written.get("internal", written.get("name") or written.get("value") or "unnamed")
        )
        return named is not False
    if not (value := str(written).strip()):
        return mark is Mark.PUBLIC
    if mark.is_label:
        words = _words(value[:1000])
        parts = words.split() if mark is Mark.PHRASE else re.split(r"[,;|\n]", value[:1000])
        return bool(_CAN_MEAN_NOTHING_ELSE.search(words)) or any(map(says_private, (value, *parts)))
    said = yes_or_no(value)
    if mark is Mark.LEVEL:
        return not (said is False or says_private(value) is False or key(value) in _NO_LEVEL | {""})
    if said is None or mark is Mark.VISIBILITY:
        return says_private(value)
    return said == (mark is Mark.PRIVATE)


def says_private(value: str) -> bool | None:
    """Whether the whole value is a word for private or for public. "Erro interno" is neither."""
    return _IS_PRIVATE.get(key(_AROUND_A_VALUE.sub("", _words(value[:100]))))


def unknown_mark(code: str, place: str, name: str, section: str) -> KbError:
    field = "confidential" if section == "tickets" else "internal"
    return KbError(
        code,
        f'{place} "{name}" may mark what is private; nothing was loaded. In a --columns file, write '
        f'{field} = "{name}" under [{section}], or public = "{name}" if yes means public, or '
        f'ignore = ["{name}"] at the top.',
    )
