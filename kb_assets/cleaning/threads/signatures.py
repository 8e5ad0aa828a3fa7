"""Routine 6, the end of a message: the closing words and the signature under them.

Only lines that look like a signature are cut, so a postscript or an error pasted below one stays.
"""

import re
from itertools import takewhile

from kb_assets.cleaning.engine.memory import remembered
from kb_assets.cleaning.lang.phrases import NAME, in_any_language, words_in_any_language
from kb_assets.cleaning.threads.courtesy import end_of_closing

_FIRM_ENDINGS = words_in_any_language("FIRM_ENDINGS")
_JOBS_AND_FIRMS = words_in_any_language("JOBS_AND_FIRMS", "FIRM_ENDINGS")
_LABELS = words_in_any_language("CONTACT_LABELS")
_TROUBLE = words_in_any_language("TROUBLE_WORDS")
_SMALL_WORDS = words_in_any_language("FUNCTION_WORDS") | _LABELS
_NAMES = re.compile(rf"(?:\b{in_any_language('TITLES')} ?)?{NAME}")
_SIGNER = re.compile(rf"[-–—~* ]{{0,4}}{_NAMES.pattern}")
_CONTACT = re.compile(
    r"""
      (?:https?://[\w./]{1,40})?\[(?:email|telefone|endereco|cep|cnpj|documento)\]
    | (?:https?://)?www\.[\w.-]{1,80}/?(?!\S)
    | \b(?:ramal|ext|oab|crm|crc|crea|cro|coren)\b[-/:.\ ]{0,3}(?:[a-z]{2}\b[-/:.\ ]{0,3})?
      (?:\d[\d.]*|\[documento\])
    """,
    re.VERBOSE,
)
_WORD = re.compile(r"[^\W_]+")
_NOT_IN_A_SIGNATURE = re.compile(r"[\[\]{}<>=_\\?;#$%\"]|\d\d|\d\.\d|://|\w\(|:.|!")
_LIKE_A_CODE = re.compile(r"\d|[a-z][A-Z]|\.\w|\.$")
_AROUND_CONTACTS = str.maketrans(":<>", "   ")
_RULER = re.compile(r"[-_=*]{2,}")
_SENTENCE_START = re.compile(r"[.!?] +")
_MOST_LINES = 24
_LONGEST_LINE = 160


def cut_signature(text: str, folded: str) -> tuple[str, str | None]:
    """Cut the closing and the signature from a text, and give the reason code if anything was cut."""
    lines, plain = text.rsplit("\n", _MOST_LINES), [line.strip() for line in folded.rsplit("\n", _MOST_LINES)]
    for at, line in enumerate(plain):
        if not line or len(line) > _LONGEST_LINE:
            continue
        closes = _is_closing(lines[at].strip(), line)
        if not closes and not (at and (line == "--" or _SIGNER.match(line))):
            continue
        before = next((earlier for earlier in reversed(plain[:at]) if earlier), "")
        if before.endswith(":"):
            continue
        # Under the closing of a text comes a name, even one that masking missed.
        end = _end_of_block(lines, plain, at + 1, signed=bool((closes and before) or _NAMES.search(line)))
        signed = any(_NAMES.search(part) or _CONTACT.search(part) for part in plain[at:end])
        last = not any(plain[end:])
        if (signed or last) if closes else (signed and last and _stands_alone(lines, plain, at)):
            while at and (not plain[at - 1] or _RULER.fullmatch(plain[at - 1])):
                at -= 1
            return "\n".join(lines[:at] + lines[end:]).strip(), "signature" if signed else "closing"
    return _cut_last_sentences(text, folded)


def _cut_last_sentences(text: str, folded: str) -> tuple[str, str | None]:
    """Cut a closing that is on the same line as the content: "… como faço? Obrigada, [CLIENTE]"."""
    start = max(len(text) - _LONGEST_LINE, folded.rfind("\n"), 0)
    for stop in _SENTENCE_START.finditer(folded, start):
        if _is_closing(text[stop.end() :], folded[stop.end() :]):
            return text[: stop.start() + 1], "closing"
    return text, None


def _is_closing(line: str, plain: str) -> bool:
    """Whether a line is only closing words, perhaps with a name and a job: "Att, [CLIENTE] - Compras"."""
    end = end_of_closing(plain)
    if end in (0, len(plain)):
        return end > 0
    signed = _NAMES.search(plain, 0, end) and plain[:end].rstrip()[-1] in "-–—|/,("
    return bool(signed) and _is_signature_line(line[end:], plain[end:], under_a_name=False)


def _stands_alone(lines: list[str], plain: list[str], at: int) -> bool:
    """Whether a name with no closing starts a signature: it must follow a finished text and may be the writer's."""
    if plain[at] == "--":
        return True
    finished = not plain[at - 1] or plain[at - 1].endswith((".", "!", "?")) or _RULER.fullmatch(plain[at - 1])
    # A stranger's name with details right under the text is more likely the record that it talks about.
    set_apart = not plain[at - 1] and any(map(_CONTACT.search, plain[at:]))
    writer = "[pessoa]" not in plain[at] or not any(plain[at + 1 :]) or set_apart
    return bool(finished and writer) and _is_signature_line(lines[at].strip(), plain[at], under_a_name=False)


def _end_of_block(lines: list[str], plain: list[str], start: int, *, signed: bool) -> int:
    end = start
    for at in range(start, len(plain)):
        line = plain[at]
        if not line:
            continue
        if len(line) > _LONGEST_LINE:
            break
        # A line in title case is the firm's name only while it touches the block or contacts follow.
        inside = signed and (at == end or any(map(_CONTACT.search, plain[at + 1 : at + 5])))
        shown = lines[at].strip()
        belongs = _is_closing(shown, line) or _is_signature_line(shown, line, under_a_name=inside)
        if not (belongs or (inside and at == end and _is_enclosed(plain[at : at + 4]))):
            break
        signed = signed or bool(_NAMES.search(line) or _JOBS_AND_FIRMS.intersection(line.split()))
        end = at + 1
    return end


def _is_enclosed(plain: list[str]) -> bool:
    """Whether the first line is a few words in any case, with the block's contacts just below."""
    words = _WORD.findall(plain[0])
    if len(words) > 5 or not _TROUBLE.isdisjoint(words) or _NOT_IN_A_SIGNATURE.search(plain[0]):
        return False
    below = [line for line in takewhile(bool, plain[1:]) if len(line) <= _LONGEST_LINE]
    return any(_CONTACT.search(line) and _is_signature_line(line, line, under_a_name=False) for line in below)


@remembered
def _is_signature_line(line: str, plain: str, *, under_a_name: bool) -> bool:
    personal = [found.span() for pattern in (_NAMES, _CONTACT) for found in pattern.finditer(plain)]
    for start, end in personal:
        gap = " " * (end - start)
        line, plain = line[:start] + gap + line[end:], plain[:start] + gap + plain[end:]
    words = _WORD.findall(plain)
    if _LABELS.issuperset(words):
        return bool(personal or _RULER.fullmatch(plain))
    if len(words) > 10 or not _TROUBLE.isdisjoint(words):
        return False
    if _NOT_IN_A_SIGNATURE.search(line.translate(_AROUND_CONTACTS) if personal else line):
        return False
    # Capitals mark a proper name, except where a whole sentence is shouted.
    shouted = line.isupper() and len(words) > 2
    common = [word[0] for word in _WORD.finditer(plain) if shouted or line[word.start()].islower()]
    prose = any(word not in _SMALL_WORDS and word not in _JOBS_AND_FIRMS for word in common)
    if _JOBS_AND_FIRMS.isdisjoint(words):
        return under_a_name and not prose and bool(personal or not _LIKE_A_CODE.search(line))
    titled = words[0] in _JOBS_AND_FIRMS or words[-1] in _FIRM_ENDINGS
    return not prose or (under_a_name and titled and len(words) <= 4)
