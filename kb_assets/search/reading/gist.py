"""Takes small talk out of a question, and tells whether a problem is left.

A clause goes when it holds nothing else. From any other clause only the edges go, since a courteous phrase in
the middle may be the subject: "o e-mail de bom dia não sai".
"""

import re

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.cleaning.lang.phrases import NAME, in_any_language, words_in_any_language
from kb_assets.cleaning.threads.body import body_of
from kb_assets.cleaning.threads.courtesy import is_only_courtesy
from kb_assets.search.reading.wording import phrases, words
from kb_assets.settings import Language

_POLITE = in_any_language("GREETINGS", "SIGN_OFFS", "CLOSINGS")
_COURTESY = re.compile(rf"\b(?:{phrases('PLEAS', 'CHATTER')}|{_POLITE})")
_OPENING = re.compile(rf" *(?:{in_any_language('GREETINGS')}|{phrases('PLEAS')}|urgente?:?)(?: +|$)")
_ENDING = re.compile(rf" {phrases('PLEAS', 'THANKS')}\W*$")
_INTRODUCTION = re.compile(rf"\b{phrases('INTRODUCTIONS')} {NAME}")
_FIRM = re.compile(
    r"(?:,? (?:d[aoe]|from|at)(?: (?:[A-ZÀ-Ý][\w&]*|\[[A-Z]+\]|d[aoe]s?(?= [A-Z]))){1,4}(?=[,.!\n]))?"
)
_SIGNED = re.compile(rf"(?<=\S )(?:atte?|atenciosamente|abs|abracos?|regards)[,.]? {NAME}[^\n]{{0,100}}$")
_SENTENCE = re.compile(r"((?<=[.!?]) +|\s*\n\s*)")
_CLAUSE = re.compile(r"(?<=[,;])(?= )|(?<= -)(?= )")
_SPACES = re.compile(r"[^\S\n]+")
_WORD = re.compile(r"[^\W_]+")
_FILLER = words("FILLER_WORDS") | words_in_any_language("FUNCTION_WORDS")
_VAGUE = words("VAGUE_WORDS") | _FILLER
_DESK_WORDS, _NEGATIONS = words("DESK_WORDS"), words("NEGATIONS")
_LABELS = words_in_any_language("CONTACT_LABELS")
_TROUBLE = words_in_any_language("TROUBLE_WORDS")
_MENTIONED_AFTER, _MENTIONED_BEFORE = words("MENTIONED_AFTER"), words("MENTIONED_BEFORE")
_LONGEST_ENDING = 80
_MOST_ENDINGS = 5


def gist(text: str, language: Language) -> str:
    """Give the text without its small talk, signature and markers."""
    text = _without_names(body_of(_SPACES.sub(" ", text), keep_quoted=True).text)
    parts = _SENTENCE.split(text)
    kept = (
        said + ("\n" if "\n" in gap else " ")
        for sentence, gap in zip(parts[::2], [*parts[1::2], ""], strict=True)
        if (said := _gist_of_sentence(sentence, language))
    )
    return "".join(kept).strip()


def is_vague(text: str) -> bool:
    """Whether a text says no more than that something is wrong."""
    said = set(_WORD.findall(_COURTESY.sub(" ", fold(text))))
    return said - _VAGUE <= (_DESK_WORDS if said.isdisjoint(_NEGATIONS) else set())


def _without_names(text: str) -> str:
    """Cut how the writer introduces and signs a message within a line, where the cleaning does not look."""
    folded = fold(text)
    if (signed := _SIGNED.search(folded)) and _TROUBLE.isdisjoint(_WORD.findall(signed[0])):
        text = text[: signed.start()]
    if (name := _INTRODUCTION.search(folded)) and (firm := _FIRM.match(text, name.end())):
        text = text[: name.start()] + text[firm.end() :]
    return text


def _gist_of_sentence(marked: str, language: Language) -> str:
    sentence = without_markers(marked)
    folded = fold(sentence)
    if sentence != marked and _LABELS.issuperset(_WORD.findall(folded)):
        return ""
    if is_only_courtesy(folded, language) or not _WORD.search(folded):
        return ""
    clauses = (_without_edges(each) for each in _CLAUSE.split(sentence) if not _is_chatter(each))
    return "".join(each for each in clauses if _WORD.search(each)).strip(" ,;").removesuffix(" -")


def _is_chatter(clause: str) -> bool:
    rest, found = _COURTESY.subn(" ", fold(clause))
    return bool(found) and '"' not in rest and _FILLER.issuperset(_WORD.findall(rest))


def _without_edges(clause: str) -> str:
    folded, start, end = fold(clause), 0, len(clause)
    while opening := _OPENING.match(folded, start):
        if (following := _WORD.match(folded, opening.end())) and following[0] in _MENTIONED_BEFORE:
            break
        start = opening.end()
    for _ in range(_MOST_ENDINGS):
        ending = _ENDING.search(folded, max(start, end - _LONGEST_ENDING), end)
        if not ending or folded[: ending.start()].rpartition(" ")[2] in _MENTIONED_AFTER:
            break
        end = ending.start()
    return " " * bool(start) + clause[start:end]
