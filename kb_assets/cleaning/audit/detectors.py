"""The audit's scan: every detector over one cleaned text, with overlaps settled."""

from collections.abc import Iterable
from dataclasses import dataclass

from kb_assets.cleaning.audit.contacts import find_contacts
from kb_assets.cleaning.audit.credentials import find_credentials
from kb_assets.cleaning.audit.directory import Directory, Listed
from kb_assets.cleaning.audit.machines import find_machines
from kb_assets.cleaning.audit.names import find_names
from kb_assets.cleaning.audit.numbers import find_numbers
from kb_assets.cleaning.audit.passage import Passage
from kb_assets.settings import Language

_FINDS_SECRETS = frozenset(
    {"announced_secret", "url_password", "private_key", "known_key", "random_token", "remote_access_id"}
)


@dataclass(frozen=True)
class Finding:
    """Where a text seems to leak, and which routine should have caught it. It holds none of the text."""

    detector: str
    routine: str  # "secrets" or "personal_data"
    start: int
    end: int


class Auditor:
    """Scans cleaned texts of one base. Build it once: it indexes the directory."""

    def __init__(self, language: Language, people: Iterable[Listed]) -> None:
        self._brazilian = language == "portuguese"
        self._directory = Directory(people)

    def scan(self, text: str) -> list[Finding]:
        """Give the findings in the order of the text. Of two that overlap, the first and then the longest stays."""
        passage = Passage(text)
        hits = [
            *find_credentials(passage),
            *find_contacts(passage),
            *find_machines(passage),
            *find_numbers(passage, brazilian=self._brazilian),
            *self._directory.find(passage),
            *find_names(passage, brazilian=self._brazilian),
        ]
        findings: list[Finding] = []
        for detector, start, end in sorted(hits, key=lambda hit: (hit.start, -hit.end)):
            if not findings or start >= findings[-1].end:
                routine = "secrets" if detector in _FINDS_SECRETS else "personal_data"
                findings.append(Finding(detector, routine, start, end))
        return findings
