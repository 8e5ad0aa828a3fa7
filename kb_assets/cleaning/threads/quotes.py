"""Routine 4: quoted replies and the headers of forwarded mail.

A quoted reply repeats what the ticket already holds, so it is cut. Forwarded mail is new to the ticket, so only
its header is cut. Lines that start with ">" are a quote only under "… wrote:"; logs start that way too.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.lang.phrases import NAME, in_any_language, words_in_any_language
from kb_assets.cleaning.threads.code_blocks import blank_code
from kb_assets.cleaning.threads.courtesy import end_of_greeting

_FROM = words_in_any_language("FROM_FIELDS")
_DATED = words_in_any_language("SENT_FIELDS", "DATE_FIELDS")
_ONLY_IN_MAIL = words_in_any_language("SENT_FIELDS", "SUBJECT_FIELDS")
_SUBJECT = words_in_any_language("SUBJECT_FIELDS")
_FIELDS = _FROM | _DATED | _SUBJECT | words_in_any_language("OTHER_FIELDS")
_FIELD = re.compile(r"\*?([a-z]{2,11})(?: em| a|-to)? ?:")
_FORWARD = re.compile(rf"[-_=#* ]{{0,40}}{in_any_language('FORWARD_RULERS')}(?: ?[-_=]{{2,40}}|:)")
_REPLY = re.compile(rf"[-_=#*][-_=#* ]{{1,40}}{in_any_language('REPLY_RULERS')}[-_=#* ]{{0,40}}")
_FORWARD_PREFIX = re.compile(rf"^\S+ {in_any_language('FORWARD_PREFIXES')}:")
_WROTE = re.compile(rf"\b{in_any_language('WROTE')} ?:$")
_WHEN = re.compile(r"(?:em|on|no dia|a[s]?) .{0,60}\d")
_BY_A_PROGRAM = re.compile(r"\d[:h]\d\d|\[email\]")
_ONLY_A_NAME = re.compile(rf"{NAME} \w+ ?:")
_POINTS_BELOW = re.compile(rf"\b{in_any_language('POINTS_BELOW')}")
# Most messages have no header at all, and one scan for these says so.
_SIGN_OF_A_HEADER = re.compile(rf": ?$|[-_=#*]{{2}}|^\*?(?:{'|'.join(sorted(_FROM))}) ?:", re.MULTILINE)
_LONGEST_HEADER_LINE = 400


@dataclass(frozen=True, slots=True)
class _Header:
    """The lines that introduce someone else's text."""

    start: int
    end: int
    forwarded: bool = False
    subject: int | None = None


def split_quotes(text: str, folded: str, *, keep_quoted: bool) -> tuple[list[str], str | None]:
    """Give the parts of a message that stay, one for each mail in it, and the reason code if anything was cut."""
    if "\n" not in text or not _SIGN_OF_A_HEADER.search(folded):
        return [text], None
    lines = text.split("\n")
    plain = [line.strip() for line in _as_lines(blank_code(folded), lines)]

    parts: list[str] = []
    reason, start = None, 0
    for header in _headers(plain):
        if header.start < start:
            continue
        own = "\n".join(lines[start : header.start]).strip()
        parts += [own] if own else []
        start = _end_of_marked_quote(plain, header.end)
        if start > header.end and not (keep_quoted or header.forwarded):
            reason = "quoted_reply"
            continue
        if parts and not (keep_quoted or header.forwarded or _only_introduces(fold(own))):
            return parts, "quoted_reply"
        keep_quoted = True  # The history inside a forwarded mail is new to the ticket too.
        reason, start = reason or "forwarded_header", header.end
        if header.subject is not None:
            parts.append(lines[header.subject].strip())
    if reason is None:
        return [text], None
    return [*parts, "\n".join(lines[start:]).strip()], reason


def _only_introduces(own: str) -> bool:
    """Whether the writer's own words only present what follows."""
    return bool(own) and (
        own[-1] == ":" or end_of_greeting(own) == len(own) or bool(_POINTS_BELOW.search(own))
    )


def _as_lines(blanked: str, lines: list[str]) -> Iterator[str]:
    """Split the blanked text at the original line ends, which blanking overwrote."""
    start = 0
    for line in lines:
        yield blanked[start : start + len(line)]
        start += len(line) + 1


def _headers(plain: list[str]) -> Iterator[_Header]:
    for at, line in enumerate(plain):
        if not line or len(line) > _LONGEST_HEADER_LINE or line[0] == ">":
            continue
        forwarded = bool(_FORWARD.fullmatch(line))
        if forwarded or _REPLY.fullmatch(line):
            fields = _fields(plain, at + 1) or _Header(at, at + 1)
            yield _Header(at, fields.end, forwarded or fields.forwarded, fields.subject)
        elif _field_name(line) in _FROM and (block := _fields(plain, at)):
            yield replace(block, start=at - 1) if at and plain[at - 1].startswith("____") else block
        elif line[-1] == ":" and (attribution := _attribution(plain, at)):
            yield attribution


def _field_name(line: str) -> str | None:
    field = _FIELD.match(line)
    return field[1] if field and field[1] in _FIELDS else None


def _fields(plain: list[str], start: int) -> _Header | None:
    """Read a block of mail fields. "De:" and "Para:" alone are a range or a change, not a mail."""
    found: dict[str, int] = {}
    for at, line in enumerate(plain[start : start + 16], start):
        name = _field_name(line)
        if name and name not in found and len(line) <= _LONGEST_HEADER_LINE:
            found[name] = at
        elif line:
            break
    if len(found) < 3 or _FROM.isdisjoint(found) or _ONLY_IN_MAIL.isdisjoint(found):
        return None
    subject = next((at for name, at in found.items() if name in _SUBJECT), None)
    forwarded = subject is not None and bool(_FORWARD_PREFIX.search(plain[subject]))
    # A mail program dates what it quotes; an undated header was pasted to show something.
    return _Header(start, max(found.values()) + 1, forwarded or _DATED.isdisjoint(found), subject)


def _attribution(plain: list[str], at: int) -> _Header | None:
    """Read a line like "Em 3 de março, 10:02, [CLIENTE] escreveu:", which mail programs may wrap over two lines."""
    if not _WROTE.search(plain[at]):
        return None
    wrapped = at > 0 and not _WHEN.match(plain[at]) and _WHEN.match(plain[at - 1]) and len(plain[at]) < 60
    start = at - 1 if wrapped and not plain[at - 1].endswith((".", "!", "?")) else at
    line = " ".join(plain[start : at + 1])
    marked = _end_of_marked_quote(plain, at + 1) > at + 1
    if _WHEN.match(line) and (marked or _BY_A_PROGRAM.search(line)):
        return _Header(start, at + 1)
    return _Header(at, at + 1) if marked and _ONLY_A_NAME.fullmatch(plain[at]) else None


def _end_of_marked_quote(plain: list[str], start: int) -> int:
    end = start
    for at in range(start, len(plain)):
        if plain[at].startswith(">"):
            end = at + 1
        elif plain[at]:
            break
    return end
