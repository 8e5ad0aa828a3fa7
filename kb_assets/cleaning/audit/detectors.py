"""The audit's scan: every detector over each view of one cleaned text, with overlaps settled."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kb_assets.cleaning.audit.contacts import find_contacts, find_machines
from kb_assets.cleaning.audit.credentials import find_credentials
from kb_assets.cleaning.audit.directory import Directory, Listed
from kb_assets.cleaning.audit.names import find_names
from kb_assets.cleaning.audit.numbers import find_numbers
from kb_assets.cleaning.audit.passage import Passage
from kb_assets.cleaning.engine.spans import Span, word_set
from kb_assets.cleaning.engine.views import views
from kb_assets.settings import Language

_FINDS_SECRETS = word_set("announced_secret url_password private_key known_key random_token remote_access_id")


class Finding(NamedTuple):
    """Where a text seems to leak, and which routine should have caught it. It holds none of the text."""

    detector: str
    routine: str
    start: int
    end: int


class Auditor:
    """Scans cleaned texts of one base. Build it once: it indexes the directory."""

    def __init__(self, language: Language, people: Iterable[Listed]) -> None:
        self._brazilian = language == "portuguese"
        self._directory = Directory(people)

    def scan(self, text: str) -> list[Finding]:
        """Give the findings in the order of the text. Of two that overlap, the first and then the longest stays."""
        findings: list[Finding] = []
        for start, end, detector, _ in sorted(self._hits(text), key=lambda hit: (hit.start, -hit.end)):
            if not findings or start >= findings[-1].end:
                routine = "secrets" if detector in _FINDS_SECRETS else "personal_data"
                findings.append(Finding(detector, routine, start, end))
        return findings

    def _hits(self, text: str) -> Iterator[Span]:
        readings = views(text)
        for at, view in enumerate(readings):
            passage = Passage(view.text)
            hits = [*find_contacts(passage), *find_numbers(passage, brazilian=self._brazilian)]
            # Only splitting makes a view no shorter. It would make a label of each `newPassword` in pasted code.
            if not (at and len(view.text) >= len(readings[at - 1].text) and "\xa0" in view.text):
                hits += *find_credentials(passage), *find_machines(passage)
            hits += self._directory.find(passage)
            # Only the words around a name tell a person from a school, and the last view reads them best.
            if view is readings[-1]:
                hits += find_names(passage, brazilian=self._brazilian)
            yield from (view.original(Span(start, end, detector)) for detector, start, end in hits)
