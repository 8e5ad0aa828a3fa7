"""A ticket's attached files at extraction: what they add to its digest, and the text that may be stored.

Names and paths are never stored. They often hold a person's name or number, in a spelling that the rules miss.
Files are parsed again only when the ticket or one of them changes, even one that was broken or too slow. A file that is
gone loses its text at once, also if only the folder is unmounted, and getting it back costs the OCR again.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.cleaning.engine.verdict import Action, Cleaned
from kb_assets.cleaning.extraction import extract
from kb_assets.cleaning.ocr import extract_misread
from kb_assets.settings import Settings
from kb_assets.sources.api.helpdesk import Helpdesk
from kb_assets.sources.attachments.folder import File, Kind, read_file
from kb_assets.sources.attachments.outcomes import MOST_CHARACTERS, MOST_FILES, Outcome, Skipped
from kb_assets.sources.attachments.parsing import ocr_languages, text_of
from kb_assets.sources.source import Source
from kb_assets.ticket import Attachment

READING_NUMBER = 2  # Raise it whenever the same file would give another text: every file is read again.


class Attached(NamedTuple):
    attachment: Attachment
    outcome: Outcome
    text: Cleaned | None = None


@dataclass(frozen=True)
class Attachments:
    """Reads attached files from one folder, or from a helpdesk's API. With neither, nothing is opened."""

    folder: Path | None = None
    languages: str | None = None
    parses: bool = True  # A dry run only hashes the files.
    fetch: Callable[[str], File] | None = None

    @classmethod
    def of(cls, settings: Settings, parses: bool = True, source: Source | None = None) -> Self:
        if isinstance(source, Helpdesk):
            return cls(None, ocr_languages(), parses, source.file) if source.opens_files else cls()
        return cls(settings.attachments_dir, ocr_languages() if settings.attachments_dir else None, parses)

    def state(self, attachments: list[Attachment]) -> str:
        """A mark that changes whenever `read` could give something else. It hashes the files and parses none.

        Size and time would not do: copying the folder must not cost hours of OCR, and a replacement can keep both.
        """
        marks = [str(READING_NUMBER)]
        if self.fetch:  # The ticket's own digest has the paths, which change with the files.
            return f"{READING_NUMBER} fetched{'+ocr' if self.languages else ''}"
        for place, attachment in enumerate(attachments):
            try:
                file = self._open(place, attachment)
                marks.append(
                    _digest(file) + ("+ocr" if self.languages and file.kind is not Kind.TEXT else "")
                )
            except Skipped as skipped:
                marks.append(skipped.outcome)
        return " ".join(marks)

    def read(self, attachments: list[Attachment], rules: OperatorRules) -> list[Attached]:
        found = []
        # A mail signature's logo comes again with every reply.
        met: set[tuple[str, bool]] = set()
        for place, attachment in enumerate(attachments if self.parses else ()):
            try:
                file = self._open(place, attachment)
                if (same := (_digest(file), bool(attachment.internal))) in met:
                    raise Skipped(Outcome.REPEATED)
                met.add(same)
                found.append(Attached(attachment, *self._extract(file, rules)))
            except Skipped as skipped:
                found.append(Attached(attachment, skipped.outcome))
        return found

    def _open(self, place: int, attachment: Attachment) -> File:
        if not (read := self.fetch or (self.folder and partial(read_file, self.folder))):
            raise Skipped(Outcome.NO_FOLDER)
        if place >= MOST_FILES:
            raise Skipped(Outcome.TOO_MANY)
        return read(attachment.path or "")

    def _extract(self, file: File, rules: OperatorRules) -> tuple[Outcome, Cleaned]:
        raw, outcome = text_of(file, self.languages)
        # A PDF's text layer may be a scanner's OCR, and its labels may stand apart from their values.
        text = (extract if file.kind is Kind.TEXT else extract_misread)(raw, rules)
        if text.action is Action.KEPT and not text.text:
            raise Skipped(Outcome.NO_TEXT)
        # The text is cut only now, since half a secret is not recognised.
        if len(text.text) > MOST_CHARACTERS:
            return Outcome.SHORTENED, text.then(Cleaned(_both_ends(text.text)))
        return outcome, text


def _digest(file: File) -> str:
    return hashlib.blake2b(file.content, digest_size=16).hexdigest()


def _both_ends(text: str) -> str:
    """Keep the start and the end, where a log's error mostly is.

    Nothing marks the cut, so a table's last rows stay under its headings.
    """
    half = MOST_CHARACTERS // 2
    start, end = text[:half], text[-half:].partition("\n")[2]
    whole = start.rpartition("\n")[0] or start.rpartition(" ")[0] or start.rpartition("<")[0]
    return f"{whole}\n{end}".strip()
