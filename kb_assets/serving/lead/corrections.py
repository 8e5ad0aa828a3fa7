"""A lead's corrections of a case's solution: each change is a version, and the newest is in force at once."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, NamedTuple

from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.cleaning.sensitive.detector import categories
from kb_assets.cleaning.threads.shown import to_show
from kb_assets.db import activity
from kb_assets.db.queries import queries
from kb_assets.errors import KbError
from kb_assets.outbound.passage import Passage
from kb_assets.search.searcher import Searcher
from kb_assets.serving.cases import Case, read_case
from kb_assets.serving.keys import Caller

Kind = Literal["written", "chosen", "source"]

MAX_CHARACTERS = 20_000
_MOST_FLAGGED = 200
_SQL = queries("corrections")
_ACTIONS = {"written": "solution.edit", "chosen": "solution.choose", "source": "solution.revert"}
_REFUSALS = {
    "not_found": "There is no such ticket in the base.",
    "solution_changed": "The solution has another version now, so nothing was saved. Read the case again.",
    "thread_changed": "The thread has changed since it was read, so nothing was saved. Read the case again.",
    "text_sensitive": "The text speaks of sensitive personal data, and this case is not for staff only, "
    "so nothing was saved. Reword it.",
}


@dataclass(frozen=True)
class Version:
    version: int
    kind: Kind
    text: str | None  # None for the source's solution, and for a chosen message that has gone.
    message: int | None
    by: str
    at: datetime
    flag: str | None  # source_changed, message_gone, suspect, reported or sensitive


@dataclass(frozen=True)
class Flagged(Version):
    ticket: int
    key: str | None
    title: str
    held: bool  # The case shows no solution meanwhile.


class _Change(NamedTuple):
    kind: Kind
    text: str | None = None
    message: int | None = None
    thread: str | None = None  # The version of the thread in which `message` is a place.


class Editor:
    """One lead's change to one case. With `expected`, it is refused unless that version is still the newest."""

    def __init__(self, staff: Searcher, lead: Caller, ticket: int, expected: int | None = None) -> None:
        self._staff, self._lead, self._expected = staff, lead, expected
        self._case = read_case(staff, ticket)
        self._versions = _versions(staff, ticket)

    def write(self, text: str) -> Case:
        return self._save(self._written(text))

    def choose(self, place: int, thread: str | None) -> Case:
        if thread not in (None, self._case.thread_version):
            raise KbError("thread_changed", _REFUSALS["thread_changed"])
        return self._save(self._chosen(place))

    def revert(self) -> Case:
        return self._save(_Change("source")) if self._versions else self._case

    def restore(self, number: int) -> Case:
        if not (version := next((each for each in self._versions if each.version == number), None)):
            raise KbError("not_found", "That solution has no such version.")
        return self._save(self._again(version))

    def confirm(self) -> Case:
        """Keep the correction in force as it reads now, which clears its flag."""
        if not self._versions:
            raise KbError("not_found", "That case has no correction to confirm.")
        if self._expected is None:  # A newer version is not this one's to overwrite.
            self._expected = self._versions[0].version
        return self._save(self._again(self._versions[0]), "solution.confirm")

    def _written(self, text: str) -> _Change:
        (cleaned,) = self._staff.cleaner.clean_written(text)
        if not any(map(str.isalnum, without_markers(cleaned))):
            raise KbError("empty_solution", "The text has no words once it is cleaned. Write the solution.")
        return _Change("written", cleaned)

    def _chosen(self, place: int) -> _Change:
        if place >= len(messages := self._case.messages):
            raise KbError("invalid_request", f"message: the thread has {len(messages)}, counted from zero.")
        text = to_show(messages[place].text, messages[place].role, self._staff.cleaner.language)
        return _Change("chosen", text, place, self._case.thread_version)

    def _again(self, version: Version) -> _Change:
        if version.kind == "source":
            return _Change("source")
        if version.text is None:
            raise KbError("version_gone", "That version's text is no longer in the base. Write the solution.")
        return self._written(version.text) if version.message is None else self._chosen(version.message)

    def _is_in_force(self, change: _Change) -> bool:
        """A request that is sent twice makes one version."""
        if not self._versions or (newest := self._versions[0]).flag or self._case.revision == "held":
            return False
        return (newest.kind, newest.text, newest.message) == change[:3]

    def _is_sensitive(self, text: str) -> bool:
        with suppress(KbError):  # Without the pretrained model, the pipeline asks it later.
            if self._staff.gate.screen([Passage(text)]) == ["sensitive"]:
                return True
        return bool(categories(text, self._staff.cleaner.language))

    def _save(self, change: _Change, action: str | None = None) -> Case:
        service, ticket = self._staff.service, self._case.ticket
        if self._is_in_force(change):
            return self._case
        is_sensitive = change.kind == "written" and self._is_sensitive(change.text or "")
        facts = {"id": ticket, "sensitive": is_sensitive, "by": self._lead.name, "expected": self._expected}
        with service.transaction():
            if refusal := service.first(str, _SQL["add"], {**change._asdict(), **facts}):
                raise KbError(refusal, _REFUSALS[refusal])
            if not self._staff.cleaner.is_current():  # An erasure may have ended while this waited.
                raise KbError("cleaning_changed", "The cleaning changed while a solution was being saved.")
            activity.record(service, self._lead, action or _ACTIONS[change.kind], [ticket])
        return read_case(self._staff, ticket)


def history(staff: Searcher, ticket: int) -> list[Version]:
    """Give a served case's versions, newest first. Those of a case that is held or withdrawn stay out of sight."""
    is_held = read_case(staff, ticket).revision == "held"
    found = _versions(staff, ticket)
    return [_explained(found[0], is_held), *found[1:]] if found else []


def flagged(staff: Searcher) -> list[Flagged]:
    wanted = {"ids": staff.service.all(int, _SQL["outrun"]), "limit": _MOST_FLAGGED}
    cases = staff.reader.all(tuple[int, str | None, str, bool], _SQL["flagged"], wanted)
    return [
        Flagged(**vars(_explained(newest, held)), ticket=ticket, key=key, title=title, held=held)
        for ticket, key, title, held in cases
        for newest in _versions(staff, ticket)[:1]
    ]


def _versions(staff: Searcher, ticket: int) -> list[Version]:
    return staff.service.all(Version, _SQL["versions"], {"id": ticket})


def _explained(newest: Version, is_held: bool) -> Version:
    """A sensitive text has no flag of its own, since it is held only while its case is open to a customer."""
    is_sensitive = is_held and newest.flag in (None, "source_changed")
    return replace(newest, flag="sensitive") if is_sensitive else newest
