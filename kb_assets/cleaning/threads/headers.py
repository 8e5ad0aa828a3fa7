"""Routine 4: finds the headers with which mail programs introduce someone else's text.

A program writes them in its own language, so all are read at once. Capitals are kept, because only they show
where a header starts once its line breaks are lost.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb_assets.cleaning.engine.cues import Cues
from kb_assets.cleaning.threads.code_blocks import blank_code

_FLAGS = re.VERBOSE | re.IGNORECASE | re.MULTILINE
_FIELDS = {
    "sender": "de|from|von|remetente",
    "sent": r"enviad[oa]s?(?:\ e[ml]|\ a)?|sent|gesendet|envoyé",
    "date": "dat[ae]|fecha",
    "subject": "ass?unto|subject|betreff|objet",
    "other": r"para|to|an|à|b?cco?|c.pia|responder\ (?:a|para)|reply-to|prioridade|import.nc\w+|anexos",
}
_START = r"(?:^\ {0,9}|(?=(?-i:[A-ZÀ])))"
_LABEL = rf"\*{{0,2}}{_START}(?:{'|'.join(_FIELDS.values())})\*{{0,2}}\ ?:"
_NAMED = "|".join(f"(?P<{name}>{words})" for name, words in _FIELDS.items())
# A list of addresses may wrap, and a field may be all on one line with the next.
_FIELD = re.compile(
    rf"""\s{{0,12}}(?P<label>\**(?:{_NAMED}))\**\ ?:[*|\ ]*+(?:\n(?!{_LABEL}))?
    (?P<value>(?>(?:(?!{_LABEL}).){{0,600}})(?:\n(?>(?:\W{{0,9}}\[[A-Z]+\])+)[\]>;,\ ]*$){{0,9}})""",
    _FLAGS,
)
_ADDRESSES = re.compile(r"(?:\W{0,9}\[[A-Z]+\]>?|[\w ]{1,30}<\[EMAIL\]>)*")
_WROTE = r"escreveu|wrote|escribi[oó]|(?<=ATENDENTE\]\ )(?:comentou|respondeu)"
_WHEN = rf"""{_START}(?:em|on|el|no\ dia|[àa]s)\ (?:[\w-]{{3,13}}[.,\ ]{{1,3}}){{0,2}}
    \d{{1,4}}(?:[-/.:h]\d|(?:th)?,?\ (?:de\ )?(?:\w{{3,9}}[.,]*\ (?:de\ )?)?\d)"""
_MAIL = "(?:mensa[gj]em?|e-?mail)"
_RULE = r"[-_=#*~—–]"
_ABOVE = r"(?:a?cima|above|encima|abaixo|below)\ (?:de\ ?)?(?:e?s[st]a|this|the)\ l.n(?:ha|ea?)"
_HEADER = re.compile(
    rf"""
      (?:(?<!{_RULE}){_RULE}{{2,200}}+\s{{0,4}})?
      (?: (?P<line>(?<={_RULE}{_RULE})[^.:"\n]{{0,70}}?{_ABOVE}[\w\ ,.]{{0,50}}(?={_RULE})
            | (?:^|(?<=[.!?]\ ))[^\w\n"“]{{0,20}}(?:\w+,?\ ){{0,3}}(?:resp|escr|digit|repl|type|write)[^.:"\n]{{0,50}}?
              {_ABOVE}(?:\ (?:para|to)\ [\w\ ]{{1,50}})?[^\w\n"”?]*$ )
        | (?P<ruler> (?:^\ *|(?<={_RULE})|(?<={_RULE}\ )|(?=(?-i:[BI])))(?:in.cio\ d[ae]l?\ |begin\ )?
            (?: (?P<sent_on>{_MAIL}\ (?:re)?en(?:caminh|vi)ad[oa]|forwarded\ message)
              | {_MAIL}\ (?:original|de\ (?:origem|\[EMAIL\])|anterior(?=\ ?-)) | (?:original|reply)\ message )
            (?:\ ?{_RULE}{{2,99}}|:|(?=\s+(?:de|from):)) )
        | (?P<dated>{_WHEN}) (?:(?!{_WHEN}|[.!?]\n|\n\n)[\s\S]){{0,180}}?
            (?:{_WROTE})(?:\ o\ seguinte)?\ ?(?::|{_RULE}{{2,9}}|$)
        | (?P<named> (?-i:Citando|Quoting|Mensagem\ citada)\ .{{1,90}}?(?:\n?<?\[EMAIL\]>:|:$)
            | ^(?=.{{0,40}}\d{{4}}).{{1,60}}\d:\d\d.{{0,70}}(?-i:[A-Z])\S*\ <\[EMAIL\]>(?:\ \w+){{0,2}}\ ?:$
            | ^.{{1,70}}\d:\d\d.{{0,6}}>>>$ | ^\[ATENDENTE\](?:\ \(.{{1,40}}\))?[,\n].{{1,30}}\d:\d\d\ (?:BRT|GMT\S*)$
            | ^\ *(?-i:[^\sa-z]\S{{0,40}}+\ |d[aeo]s?\ ){{1,8}}(?:{_WROTE})
              (?:\ (?:no\ dia|em|on)\ .{{1,50}}?)?\ ?(?::$|{_RULE}{{2,9}}) )
        | (?=\*{{0,2}}{_START}(?:{_FIELDS["sender"]}|^\ *(?:date|subject))\**\ ?:)
      )""",
    _FLAGS,
)
# Most messages have no header at all, and a look for these says so.
_SIGNS = (
    *("sunto", "subject", "sent:", "enviad", "original", "de origem", "forwarded", "encaminhad", "l]>"),
    *("escreveu", "escribi", "wrote", "citand", "quoting", "sta lin", "ssa lin", "this line"),
    *(">>>", " brt", " gmt", "comentou:", "respondeu:", "anterior -", "reply message"),
)
_CUES = Cues(_SIGNS)
_BY_A_PROGRAM = re.compile(r"(?!.*\b[oa] [a-z]+ escreveu).*(?:\d[:h]\d\d|\[EMAIL\]|--|\d{4},)", re.DOTALL)
MARKS = re.compile(r"^(?: {0,3}>)+ ?", re.MULTILINE)
_MARKED = re.compile(r"\s*>")


class Header(NamedTuple):
    start: int
    end: int
    kind: str  # It is "forward", "pasted", "line" for "reply above this line", or else "reply".
    sender: str
    subject: str = ""


def find_headers(text: str, folded: str) -> Iterator[Header]:
    if not _CUES.show_in(folded):
        return
    view = MARKS.sub(lambda marks: " " * len(marks[0]), blank_code(text))
    at = 0
    while at < len(view) and (found := _HEADER.search(view, at)):
        header: Header | None = Header(*found.span(), "line" if found["line"] else "reply", found[0])
        if not (found["line"] or found["dated"] or found["named"]):
            header = _with_fields(text, view, found)
        elif not (found["line"] or _BY_A_PROGRAM.match(found[0]) or _MARKED.match(text, found.end())):
            header = None
        if header:
            yield header
        at = header.end if header else found.end() + 1


def _with_fields(text: str, view: str, found: re.Match[str]) -> Header | None:
    """Read a ruler and the fields under it. Without one, "De:" and "Para:" alone are a range or a change."""
    fields: dict[str, str] = {}
    end = at = found.end()
    while field := _FIELD.match(view, at):
        name = next((name for name in _FIELDS if field[name] and name != "other"), field["label"])
        if name in fields:
            break
        start, end = field.start("label"), field.end()
        fields[name], glued, at = text[start:end], fields and "\n" not in view[at:start], end
        if glued and (addresses := _ADDRESSES.match(view, field.start("value"))):  # The body runs on too.
            end = start if name == "subject" else addresses.end()
    sender = fields.get("sender", "")
    in_mail = sender and ("sent" in fields or "subject" in fields or "[EMAIL]" in sender)
    if not (found["ruler"] or (in_mail and len(fields) >= 3)):
        return None
    # A mail program dates what it quotes; an undated header was pasted to show something.
    pasted = not found["ruler"] and fields.keys().isdisjoint({"sent", "date"})
    kind = "pasted" if pasted else "forward" if found["sent_on"] else "reply"
    return Header(found.start(), end, kind, sender, fields.get("subject", ""))
