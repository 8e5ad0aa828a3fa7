"""What is written to a helpdesk, and how a note of ours is known again in any source.

A note is known by its heading and a random reference, not by its author or id: every source shows those, and a
crash cannot lose them.
"""

import re
from html import escape, unescape
from typing import NamedTuple

# No markup changes these characters, so every helpdesk and export gives them back as they are.
HEADING = "Casos resolvidos parecidos"
_OWN = re.compile(
    rf"(?>(?:[\s*_]|h\d\.|(?:<|&lt;|&#60;)/?(?!blockquote)\w.{{0,200}}?(?:>|&gt;|&#62;)){{0,20}})"
    rf"{HEADING}\W{{1,4}}kb(?P<reference>[0-9a-f]{{12}})\b",
    re.DOTALL,
)
_REMARK = (
    "Sugestão automática, para a equipe. Confira antes de usar; se um caso ajudou, cite-o ou vincule-o aqui."
)
_QUOTED = re.compile(
    rf"{HEADING}\W{{1,4}}kb[0-9a-f]{{12}}\b.*?"
    r"(?:(?P<remark>(?:cite-o[\s>]+ou[\s>]+vincule-o[\s>]+aqui|tica[\s>]+foi[\s>]+retirada)\.?)|\Z)",
    re.DOTALL,
)
_TAG = re.compile(r"<[^<>]*>")
_WORD = re.compile(r"[^\W_]+")


class Quoted(NamedTuple):
    name: str  # As people cite the ticket: #101 or SUP-12.
    title: str
    solution: str
    url: str


class Note(NamedTuple):
    """Only `heading` and `remark` are ours. All of a case is users' text, and must stay text in the markup."""

    reference: str
    cases: tuple[Quoted, ...] = ()  # None are left in a note that has been emptied.

    @property
    def heading(self) -> str:
        """The note's first words, with nothing but markup before or inside them."""
        return f"{HEADING}, kb{self.reference}"

    @property
    def remark(self) -> str:
        """The note's last words."""
        return _REMARK if self.cases else "Esta sugestão automática foi retirada."

    def html(self) -> str:
        cases = (
            f'<p><a href="{escape(case.url)}">{escape(case.name)}</a> <strong>{escape(case.title)}</strong></p>'
            f"<blockquote>{'<br>'.join(map(escape, case.solution.splitlines()))}</blockquote>"
            for case in self.cases
        )
        return f"<p><strong>{self.heading}</strong></p>{''.join(cases)}<p><em>{self.remark}</em></p>"


def reference_of(text: str) -> str | None:
    """Give the reference of a message that is a note of ours. A reply that quotes one is not."""
    found = _OWN.match(text[:2000])
    return found["reference"] if found else None


def is_emptied(text: str, reference: str) -> bool:
    """Whether a note of ours holds nothing but our own words, whatever markup the helpdesk gives it back in."""
    ours = f"{Note(reference).heading} {Note(reference).remark} {_REMARK}"
    return words_of(text) <= words_of(ours)


def words_of(markup: str) -> set[str]:
    return set(_WORD.findall(_TAG.sub(" ", unescape(markup))))


def without_quoted_notes(text: str) -> str:
    """Cut a note of ours out of a message. Where nothing shows the end of a part that was pasted, the rest goes."""

    def is_quote(line: str) -> bool:
        return line.lstrip().startswith(">")

    def what_stays(note: re.Match[str]) -> str:
        before, (_, *lines) = text[max(0, note.start() - 500) : note.start()], note[0].split("\n")
        if note["remark"] and not (lines and is_quote(lines[-1])):
            return ""
        if is_quote(before.rpartition("\n")[2]):
            return "".join(f"\n{line}" for line in lines if not is_quote(line))
        _, end, after = note[0].rpartition("</blockquote>")
        return end + after if end and "<blockquote" in before else ""

    return _QUOTED.sub(what_stays, text)


class NewTicket(NamedTuple):
    """A case that a customer confirmed in the chat. `title` and `text` are the customer's own plain text."""

    reference: str  # Twelve hexadecimal digits, by which the ticket is found again after a crash.
    client: str  # As the connector names the customers of the tickets that it reads.
    title: str
    text: str
    queue: str | None = None  # Where tickets are opened, on a helpdesk in which the customer does not tell.
