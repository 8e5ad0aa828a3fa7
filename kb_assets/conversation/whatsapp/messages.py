"""Lays a reply and its options out as Cloud API messages, each within Meta's limits.

WhatsApp formats text between `*`, `_` or `~`, and has no way to turn that off.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from more_itertools import chunked

Message = dict[str, Any]

_TEXT, _BODY = 4096, 1024
_BUTTONS, _BUTTON_TITLE = 3, 20
_ROWS, _ROW_TITLE, _ROW_DESCRIPTION = 10, 24, 72
# Where a text is best cut: after a paragraph, a line, a sentence or a word.
_BREAKS = [re.compile(each) for each in (r"\n\s*\n", r"\n", r"(?<=[.!?])\s", r"\s")]
_JOINER = "\u200d"


def messages_of(reply: str, options: Sequence[Mapping[str, str]]) -> list[Message]:
    """Give the messages in order, with no addressee. A click comes back with its option's `id`."""
    if not options:
        return _texts(reply)
    ids, labels = [each["id"] for each in options], [" ".join(each["label"].split()) for each in options]
    lead, question = _question_apart(reply.strip() or "Escolha uma opção.")
    if len(labels) <= _BUTTONS and _are_distinct(labels) and max(map(_size, labels)) <= _BUTTON_TITLE:
        buttons = [
            {"type": "reply", "reply": {"id": id, "title": title}}
            for id, title in zip(ids, labels, strict=True)
        ]
        return [*_texts(lead), _interactive("button", question, {"buttons": buttons})]
    rows, legend = _rows(ids, labels)
    messages = _texts(f"{lead}\n\n{legend}")
    for page, some in enumerate(chunked(rows, _ROWS)):
        body = f"Mais opções (lista {page + 1} de {-(-len(rows) // _ROWS)}):" if page else question
        action = {"button": "Ver mais opções" if page else "Ver opções", "sections": [{"rows": some}]}
        messages.append(_interactive("list", body, action))
    return messages


def addressed(message: Message, phone: str | None, user_id: str | None) -> Message:
    addressee = {"to": phone} if phone else {"recipient": user_id}
    return {"messaging_product": "whatsapp", "recipient_type": "individual", **addressee, **message}


def _rows(ids: list[str], labels: list[str]) -> tuple[list[dict[str, str]], str]:
    """Give a row for each option, and a text with the labels that are too long for a row.

    The rows are numbered when their titles alone would not tell them apart, or when that text refers to them.
    """
    titles = [_shortened(label, _ROW_TITLE) for label in labels]
    too_long = {number: label for number, label in enumerate(labels, 1) if _size(label) > _ROW_DESCRIPTION}
    if too_long or not _are_distinct(titles):
        titles = [
            _shortened(f"{number}. {label}", _ROW_TITLE).strip() for number, label in enumerate(labels, 1)
        ]
    rows = [
        {"id": id, "title": title}
        | ({} if title.endswith(label) else {"description": _shortened(label, _ROW_DESCRIPTION)})
        for id, title, label in zip(ids, titles, labels, strict=True)
    ]
    return rows, "\n".join(f"{number}. {label}" for number, label in too_long.items())


def _are_distinct(titles: list[str]) -> bool:
    return all(titles) and len({unicodedata.normalize("NFC", each).casefold() for each in titles}) == len(
        titles
    )


def _question_apart(reply: str) -> tuple[str, str]:
    """Split off the end that goes with the options: all that fits, or else the last paragraph, line or sentence."""
    if _size(reply) <= _BODY:
        return "", reply
    for pattern in _BREAKS[:-1]:
        start = max((found.end() for found in pattern.finditer(reply)), default=0)
        if _size(reply[start:]) <= _BODY:
            return reply[:start], reply[start:].strip()
    *_, last = _pieces(reply, _BODY)
    return reply.removesuffix(last), last


def _pieces(text: str, limit: int) -> Iterator[str]:
    while text := text.strip():
        end = _fitting(text, limit)
        if end < len(text):
            breaks = ([found.start() for found in each.finditer(text, 0, end + 1)] for each in _BREAKS)
            end = next(filter(None, breaks), [end])[-1]
        yield text[:end].rstrip()
        text = text[end:]


def _shortened(label: str, limit: int) -> str:
    if _size(label) <= limit:
        return label
    end = _fitting(label, limit - 1)
    space = label.rfind(" ", limit // 2, end + 1)
    return label[: end if space < 0 else space].rstrip(" ,;:") + "…"


def _fitting(text: str, limit: int) -> int:
    """Count the characters that fit, without parting a letter from its accent or an emoji from its rest."""
    most = len(text[:limit].encode("utf-16-le")[: 2 * limit].decode("utf-16-le", "ignore"))
    return next((end for end in range(most, 0, -1) if end == len(text) or not _is_inside(text, end)), most)


def _is_inside(text: str, place: int) -> bool:
    is_skin_tone = "\U0001f3fb" <= text[place] <= "\U0001f3ff"
    return (
        is_skin_tone or unicodedata.category(text[place])[0] == "M" or _JOINER in text[place - 1 : place + 1]
    )


def _size(text: str) -> int:
    """Meta does not say what a character is. UTF-16 units, two for most emoji, are the safe count."""
    return len(text.encode("utf-16-le")) // 2


def _texts(text: str) -> list[Message]:
    return [{"type": "text", "text": {"body": each, "preview_url": False}} for each in _pieces(text, _TEXT)]


def _interactive(kind: str, body: str, action: dict[str, Any]) -> Message:
    return {"type": "interactive", "interactive": {"type": kind, "body": {"text": body}, "action": action}}
