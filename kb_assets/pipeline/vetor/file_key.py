"""Makes an answer key of the desk's own questions: their tickets looked up, and their text cleaned."""

from datetime import UTC, datetime
from pathlib import Path

from kb_assets.db.database import Database
from kb_assets.db.queries import queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.hashing import hash64
from kb_assets.pipeline.vetor.questions_file import BadFile, Written, read_questions
from kb_assets.search.searcher import open_searcher
from kb_assets.search.training.answer_key import Pair, unserved
from kb_assets.search.training.keys import Key
from kb_assets.ticket import id_of

_SQL = queries("evaluation")


def key_of_file(database: Database, path: Path, most: int | None = None) -> Key:
    """Check the whole file, and give up to `most` of its questions."""
    written = read_questions(path, database.settings.timezone)
    with open_searcher(database) as searcher:
        answers = _answers(database, path, written)
        # A hash draws much the same sample after lines are added or moved.
        sample = sorted(
            (each for each in written if each.line in answers),
            key=lambda each: hash64(each.question.title + each.question.text),
        )
        pairs = {}
        for line, question, _ in sorted(sample[:most]):
            try:
                pairs[line] = Pair(None, datetime.now(UTC), searcher.clean(question), None, answers[line])
            except KbError as error:
                raise BadFile(path, error.code, line) from None
    skipped = [each.line for each in written if each.line not in answers]
    return Key("file", list(pairs.values()), list(pairs), skipped)


def _answers(database: Database, path: Path, written: list[Written]) -> dict[int, frozenset[int]]:
    """Give each line's right tickets. A line is left out when search may return none of those that it names."""
    names = {name for each in written for name in each.tickets}
    with database.connect(Role.AUDITOR) as auditor:
        keys = {"keys": [str(name).upper() for name in names]}
        by_key = dict(auditor.all(tuple[str, int], _SQL["ids_of_keys"], keys))
    ids = {name: id_of(name) if isinstance(name, str) else name for name in names}
    with database.connect(Role.INSPECTOR) as inspector:
        asked = {"ids": [*ids.values(), *by_key.values()]}
        in_scope = dict(inspector.all(tuple[int, bool], _SQL["known_tickets"], asked))
    ids |= {
        name: by_key[key]
        for name in names
        if ids[name] not in in_scope and (key := str(name).upper()) in by_key
    }
    left_out, answers = unserved(database), {}
    for line, _, tickets in written:
        right = {ids[name] for name in tickets}
        if not right <= in_scope.keys():
            raise BadFile(path, "unknown_ticket", line)
        if (served := frozenset(filter(in_scope.get, right - left_out))) or not right:
            answers[line] = served
    return answers
