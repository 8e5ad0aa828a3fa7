"""Routine 4: what stays of the mail that a message quotes or forwards.

A thread keeps what is new to it. With no thread, a reply's quote goes and a forward's stays.
So with no thread, unannounced answers that differ from the quote only by colour or HTML bold go with it.
"""

import re
from collections.abc import Callable
from itertools import takewhile

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.lang.phrases import anywhere
from kb_assets.cleaning.threads.courtesy import end_of_closing, end_of_greeting
from kb_assets.cleaning.threads.earlier import Earlier
from kb_assets.cleaning.threads.headers import MARKS, Header
from kb_assets.cleaning.threads.statements import HEAD, sentences

_POINTS_BELOW = re.compile(anywhere("POINTS_BELOW").pattern + "|:$")
_HANDOVER = anywhere("HANDOVERS")
_ANSWERS_INSIDE = anywhere("ANSWERS_INSIDE")
_ADVICE = anywhere("REMEDIES", "EXPLANATIONS", "CHANGES")
_REACTION = anywhere("CONFIRMATIONS", "REFUSALS", "REQUESTS", "PROMISES", "REACTIONS")
_DESK = re.compile(r"\[atendente\]|s[uo]pp?ort|atendimento|desk|chamado|ticket")
_PREFIX = re.compile(r":\** (?:\[.{1,30}\] ?)?(?:(enc|fwd?|rv)|res?) ?:")
_TICKED = re.compile(r"[(\[] ?[xX] ?[)\]] ")
# This reads the last character of the line above, a line break and the line.
_STANDS_OUT = re.compile(
    r"""(?:\n\W{0,6}|[?:.]\ )(?i:r|resp|resposta|answer)\.?\ ?(?::|[-=]\ ) | (?:\n>?|[?.])\ ?(?:=+>|-->|→)
    | \?\s>?\ ?(?:[*_]+\w|\[\[|[A-ZÀ-Ú]{3}[^a-z\[]*$|->|\ \ ) | \n.*\?\ [a-z(] | \ -\ (?:OK|FEITO)\b""",
    re.VERBOSE,
)
_FEW_WORDS = 8
_WRAPPED = 60


class Quotes:
    """Sorts a message into the parts that it says, and the quoted parts that are new to its thread."""

    def __init__(self, text: str, headers: list[Header], cut: Callable[[str], str], earlier: Earlier | None):
        top = text[: headers[0].start].strip()
        self.said = [cut(top)]
        self.quoted: list[str] = []
        self._cut, self._earlier = cut, None if headers[0].kind == "pasted" else earlier
        cover, silent = fold(self.said[0][-HEAD:]), end_of_greeting(fold(top)) == len(top)
        ends = [*(header.start for header in headers[1:]), len(text)]
        mails = [(each, text[each.end : end].strip()) for each, end in zip(headers, ends, strict=True)]
        self._announced = bool(_ANSWERS_INSIDE.search(cover) or _TICKED.search(mails[0][1]))
        self._mails = list(takewhile(lambda mail: mail[0].kind != "line" or silent or self._announced, mails))
        bare = silent and not mails[0][1].startswith(">")
        self.forwards = bare or (not self._announced and _is_forward(headers[0], cover or fold(top)))

    def read_as_forward(self) -> None:
        for header, mail in self._mails:
            new = self._cut(MARKS.sub("", mail).strip() if mail[:1] == ">" else mail)
            new = self._earlier.new_in(new) if self._earlier else new
            parts = [new] if new.startswith(header.subject) else [header.subject, new]
            if not self._earlier:
                self.said += parts
            elif new:  # What an agent passes on may be the solution only if it is someone else's advice.
                advises = "[CLIENTE]" not in header.sender and _ADVICE.search(fold(new[:HEAD]))
                apart = not advises and (self.said[0] or self._earlier.by_agent)
                (self.quoted if apart else self.said).extend(parts)

    def read_as_reply(self) -> None:
        marked = True  # Once a mail is quoted without marks, all that follows belongs to it.
        for place, (header, mail) in enumerate(self._mails):
            marked = marked and mail[:1] in ">"
            answers, rest = self._split(mail, marked=marked, latest=not place)
            self.said.append(self._cut(answers))
            if self._earlier:
                by_desk = bool(_DESK.search(fold(header.sender + header.subject)))
                self.quoted.append(self._earlier.new_in_reply(self._cut(rest.strip()), by_desk=by_desk))

    def _split(self, mail: str, *, marked: bool, latest: bool) -> tuple[str, str]:
        """Give the answers written between or inside a mail's lines, with their questions, and the rest."""
        lines = [line for line in mail.split("\n") if line.strip("> ")]
        between = marked and not all(line.startswith(">") for line in lines)
        answers: list[str] = []
        rest: list[str] = []
        above, answered = "", False
        for line in lines:
            unquoted = between and _is_unquoted(line, above, answered=answered)
            own = unquoted or (latest and self._is_answer(line, above, between=between))
            if own and rest and not answered and _needs_question(line, above, between=between):
                answers.append(rest.pop())
            (answers if own else rest).append(line if unquoted else MARKS.sub("", line))
            above, answered = line, own
        return "\n".join(answers), "\n".join(rest)

    def _is_answer(self, line: str, above: str, *, between: bool) -> bool:
        if self._earlier and self._earlier.holds(line):
            return False
        asked = above if above.endswith("?") else line.partition("? ")[0]
        if self._earlier and " " in asked and self._earlier.holds(asked):
            return True
        return bool(_STANDS_OUT.search(f"{above[-1:]}\n{line}")) or (self._announced and not between)


def _is_forward(header: Header, cover: str) -> bool:
    """Tell by the header, and by whether the note above only hands the mail over."""
    subject = fold(header.subject)
    prefix = _PREFIX.search(subject)
    last = "".join(cover[span] for span in sentences(cover)[-2:])
    if header.kind in ("forward", "pasted") or (prefix and prefix[1]) or _POINTS_BELOW.search(last):
        return True
    if _DESK.search(fold(header.sender)):
        return False
    told = "".join(cover[span] for span in sentences(cover) if not _HANDOVER.search(cover[span]))
    if prefix or not subject or _DESK.search(subject):
        return bool(cover) and not told
    return not (_REACTION.search(told) or (_ADVICE.search(told) and "?" not in told))


def _is_unquoted(line: str, above: str, *, answered: bool) -> bool:
    if line.startswith(">"):  # The writer may be setting off a command.
        return answered and above.endswith(":")
    # A long quoted line loses its mark where it is wrapped again.
    return answered or not (len(above) > _WRAPPED and above[-1].isalnum() and line[0].islower())


def _needs_question(answer: str, above: str, *, between: bool) -> bool:
    brief = not between or len(answer.split()) <= _FEW_WORDS
    return above.endswith("?") and brief and not end_of_closing(fold(answer))
