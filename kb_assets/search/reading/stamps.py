"""Takes from a pasted chat what the program wrote, and the emoji and laughter. A log's lines stay whole."""

import re

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.verdict import MARKER
from kb_assets.cleaning.lang.phrases import words_in_any_language
from kb_assets.search.reading.wording import phrases, words

# A date that starts with its year is a log's, as is a time with fractions of a second.
_DATE = r"(?:\d\d?[/.]\d\d?(?:[/.]\d{2,4})?|ontem|hoje|yesterday|today)"
_TIME = r"\d\d?:\d\d(?::\d\d)?(?:\s?[ap]\.?m\.?|\ da\ (?:manh[ãa]|tarde|noite))?"
_WHEN = rf"(?:(?:{_DATE},?\ (?:[àa]s\ )?)?{_TIME}(?:,?\ {_DATE})?)"
_WHO = r"(?P<who>[^\d\s:][^\d\n:]{0,49}?(?:\ \d\d?)?)"
_WHATSAPP = re.compile(rf"(?:\[{_WHEN}\]|(?<![^\n])(?={_DATE}){_WHEN}\ [-–])\ {_WHO}:(?!\S)", re.I)
_TELEGRAM = re.compile(rf"^{_WHO},\ \[{_WHEN}\]:?", re.I | re.M)
_TEAMS = [
    re.compile(shape, re.I | re.M)
    for shape in (rf"^\[{_WHEN}\]\ {_WHO}$", rf"^{_WHO}\ +[\[(]?{_WHEN}[\])]?(?::(?!\S)|$)")
]
_SECONDS = re.compile(r":\d\d:\d\d")
_WORD = re.compile(r"\w+")
_LOG_WORDS = words("LOG_WORDS") | words_in_any_language("TROUBLE_WORDS")
_JOBS = words_in_any_language("JOBS_AND_FIRMS")
_CODE = re.compile(r"[a-z][A-Z]|\w[._]\w|^[A-Z]+$")
_NOTE = re.compile(rf"<{phrases('ATTACHMENT_NOTES')}>|^ {{0,4}}{phrases('ATTACHMENT_NOTES')}\.?$", re.M)
_NOISE = re.compile(
    r"""
      [\U0001f000-\U0001faff\u2600-\u27bf\u2b50\ufe0f\u200d-\u200f]+
    | (?<!\S)(?: k{2,} | (?:rs){2,}r? | a?(?:h[aeu]{1,2}){2,}h? | lol | [:;]-?[()] )(?=[\s,.!?]|$)
    """,
    re.VERBOSE | re.I,
)


def without_stamps(text: str) -> str:
    text = _NOISE.sub(" ", text)
    for shape in (_WHATSAPP, _TELEGRAM):
        text = shape.sub(lambda stamp: "\n" if _may_be_a_speaker(stamp) else stamp[0], text)
    for shape in _TEAMS:
        text = shape.sub(lambda stamp: "\n" if _is_a_name(stamp["who"]) else stamp[0], text)
    kept, start = [], 0
    for note in _NOTE.finditer(fold(text)):
        kept.append(text[start : note.start()])
        start = note.end()
    return "".join([*kept, text[start:]])


def _may_be_a_speaker(stamp: re.Match[str]) -> bool:
    who = stamp["who"]
    said = _WORD.findall(fold(who))
    is_like_a_log = not MARKER.match(who) and (_SECONDS.search(stamp[0]) or _CODE.search(who))
    # With no date, "[10:30] Boleto vencido: ..." is as likely a note of the writer's own.
    is_like_a_note = _is_prose(who) and not re.search(_DATE, stamp[0], re.I)
    return _is_a_name(who) or (
        not (is_like_a_log or is_like_a_note) and len(said) <= 4 and _LOG_WORDS.isdisjoint(said)
    )


def _is_prose(who: str) -> bool:
    return any(word.islower() and len(word) > 3 for word in _WORD.findall(who))


def _is_a_name(who: str) -> bool:
    """Whether these words are a name or a job beyond doubt, as they must be where the shape says little."""
    said = _WORD.findall(fold(who))
    return (
        bool(MARKER.search(who) or _JOBS.intersection(said))
        and not _is_prose(who)
        and _LOG_WORDS.isdisjoint(said)
    )
