"""Tells whether a run of words stands in a person's place in its sentence, whatever the words are."""

import re
from enum import IntEnum

from kb_assets.cleaning.engine.spans import any_of, word_set
from kb_assets.cleaning.lang import name_words as words
from kb_assets.cleaning.lang.lexicon import LISTED, frequency
from kb_assets.cleaning.names.runs import Doc, Run

NAME_MARKERS = ("CLIENTE", "ATENDENTE", "PESSOA")
_ROLE = any_of(" ".join(words.ROLES - {"seu", "re"}))
_DETAILS_FOLLOW = re.compile(
    r"""[ ,(<:|"-]{1,4} (?: (?:(?:portador|inscrit)\w+[ ]\w\w[ ])? (?:cpf|rg|matricula|nascid[oa]|oab|crm)\b
    | \[(?:EMAIL|CPF|TELEFONE|RG)\] | \d\d?[ ]anos\b | brasileir[oa], )""",
    re.VERBOSE,
)
# These two patterns match what is said only of a person, before the name and after it.
_LEADS_TO_PERSON = re.compile(
    rf"""(?: \bquem[ ] [^.,?!\n]{{2,50}} [ ](?:e|eh|era|foi)[ ][oa]
      | \b{any_of(" ".join(words.ADDRESSING))} [ ] (?: (?:com|pra|para|por|c/)(?:[ ][oa])? | ao | pro )
      | \b(?:procur|cham|avis)(?:ar|e|ei|em)[ ][oa] | \bprocurar
      | \b(?:acesso|login|senha|cpf|rg|ferias|salario|atestado|prontuario|{_ROLE}) [ ]d[aeo] (?P<owned>)
      | \bcontato: | \d\d:\d\d (?:[, ]{{1,2}}[\d/]{{5,10}})? (?:\]|[ ]-) (?P<chat>) ) [ ] \Z
      | \[TELEFONE\][ ]\( \Z""",
    re.VERBOSE,
)
# The search above is slow, and can only succeed after one of these or after a chat's time.
_LAST_OF_LEADS = word_set("o a ao pro com pra para por c de da do procurar contato TELEFONE")
_DESCRIBED_AS_PERSON = re.compile(
    rf"""(?: ,[ ] (?:que[ ]e[ ])? (?:[oa][ ])? (?:noss[oa]|meu|minha)[ ] (?:{_ROLE}|ti) | [ ]\({_ROLE}(?=\))
      | [ ](?:e|eh|era)[ ] (?:[oa][ ])? (?:noss[oa]|meu|minha|nov[oa])[ ] {_ROLE}
      | [ ](?:esta|ta|saiu|entrou|voltou)[ ]de[ ](?:ferias|licenca|atestado|folga)
      | [ ]foi[ ](?:demitid|desligad|admitid|internad|atendid|reprovad|matriculad|intimad)[oa] ) \b""",
    re.VERBOSE,
)
_WORKS_AT = re.compile(rf",?[ ](?:la[ ]|aqui[ ])?d[aeo][ ]{any_of(' '.join(words.DEPARTMENTS))}\b")


class Cue(IntEnum):
    """How strongly the words around a run announce a person."""

    NONE = 0
    HINT = 1
    ARTICLE = 2
    ROLE = 3
    TITLE = 4


def cue_for(doc: Doc, run: Run, last_named: int | None, portuguese: bool) -> Cue:
    first, last = run[0], run[-1]
    before, gap = doc.word(first - 1), doc.gaps[first].strip(" ")
    if not portuguese:
        if before in words.ENGLISH_TITLES and gap in ("", "."):
            return Cue.TITLE
        return Cue.ARTICLE if before in words.ENGLISH_CUES and gap in ("", ",", ",\n") else Cue.NONE
    cue = _announced(doc, run)
    if cue < Cue.ROLE and (doc.is_capitalised(first) or doc.kinds[first] & LISTED):
        cue = max(cue, _by_sentence(doc, run))
    is_described = _DETAILS_FOLLOW.match(doc.page.folded, doc.end(last)) or (
        doc.word(last + 1) in words.PERSON_VERBS and doc.gaps[last + 1] == " "
    )
    if is_described and (doc.kinds[first] & LISTED or not doc.written(first).islower()):
        return max(cue, Cue.ROLE)

    def is_named(index: int) -> bool:
        return index == last_named or doc.word(index) in NAME_MARKERS

    # The run may be the next in a list of people.
    if before in words.ARTICLES and doc.word(first - 2) == "e" and is_named(first - 3):
        return Cue.ROLE if not frequency(doc.words[first]) else cue
    previous = first - 2 if before == "e" else first - 1
    if is_named(previous) and (before == "e" or "," in gap):
        return max(cue, Cue.ROLE if len(run) > 1 else Cue.ARTICLE if before == "e" else Cue.NONE)
    return cue


def _by_sentence(doc: Doc, run: Run) -> Cue:
    """Give the cue of a verb or a description that applies to a person."""
    folded, start, end = doc.page.folded, doc.starts[run[0]], doc.end(run[-1])
    if _DESCRIBED_AS_PERSON.match(folded, end):
        return Cue.ROLE
    may_be_led = doc.word(run[0] - 1) in _LAST_OF_LEADS or doc.gaps[run[0]].endswith(("] ", "- "))
    lead = _LEADS_TO_PERSON.search(folded, max(0, start - 70), start) if may_be_led else None
    if lead and lead["chat"] is not None:
        return Cue.ROLE if folded.startswith(":", end) and doc.is_capitalised(run[0]) else Cue.NONE
    if lead and lead[0].endswith("(") and len(run) > 1:
        return Cue.NONE  # After a phone, this is more often the town that the number serves.
    # A program has a password too, and a printer may be "do caixa".
    if lead and lead["owned"] is None:
        return Cue.ROLE
    return Cue.ARTICLE if lead or _WORKS_AT.match(folded, end) else Cue.NONE


def _announced(doc: Doc, run: Run) -> Cue:
    first = doc.first_initial(run[0])
    before, gap = doc.word(first - 1), doc.gaps[first].strip(" ")
    if before == "a" and doc.gaps[first - 1] == "(":  # Forms write "Sr(a)." and "aluno(a)".
        before, gap = doc.word(first - 2), gap.lstrip(") ")
    if before in words.FOREIGN_PARTICLES and doc.is_capitalised(first - 1) and not gap:
        return Cue.ROLE
    if before in words.TITLES and (gap in ("", ":") or (gap in (".", ".:") and len(before) < 6)):
        return Cue.TITLE
    is_field = before in words.NAME_FIELDS or doc.word(first - 3) == "nome"
    if is_field and gap.strip("\"' ") in (":", ">", "=", "|"):
        return Cue.ROLE
    if before in words.ROLES and gap in ("", ":", "(", "-", '"', ","):
        return Cue.ARTICLE if before in ("seu", "re") or gap == "," else Cue.ROLE
    if (doc.word(first - 2), before) in words.INTRODUCTIONS and gap in ("", ":"):
        return Cue.ROLE
    if before in words.SIGN_OFFS and not gap.strip(",.!-\n "):
        after = doc.gaps[run[-1] + 1]
        is_signature = "\n" in gap or "\n" in after or run[-1] == len(doc.words) - 1
        return Cue.ROLE if is_signature else Cue.ARTICLE
    if before in words.ARTICLES and not gap:
        pair = (doc.word(first - 3), doc.word(first - 2))
        is_introduced = before in ("o", "a") and (
            pair in words.INTRODUCTIONS
            or pair[1] == "sou"
            or (pair[0] in words.ROLES and doc.written(first - 2) in ("é", "É", "foi"))
        )
        return Cue.ROLE if is_introduced else Cue.ARTICLE
    if before in words.GREETINGS and gap in ("", ","):
        return Cue.ARTICLE
    return Cue.HINT if before in words.WEAK_CUES and gap in ("", ":") else Cue.NONE
