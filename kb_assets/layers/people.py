"""`bruto.pessoa`: the people directory. A change in it sends back only the tickets that hold the name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from kb_assets.cleaning.folding import fold
from kb_assets.cleaning.people import Directory, Person, Term, words_of
from kb_assets.cleaning.suppression import Suppression
from kb_assets.db.queries import Connection, copy_rows, one, queries
from kb_assets.hashing import hash64
from kb_assets.layers.extraction import PersonRow, as_person, person_id
from kb_assets.layers.steps import Counts
from kb_assets.layers.work import Work

_SQL = queries("people")
_CONTROL = queries("control")
_COLUMNS = "nome papel login email"


def stage(job: Connection, people: set[PersonRow], whole: bool) -> str:
    """Keep the people that a pass over the source met, and give the digest of who they are and whose."""
    if not whole:
        people = people | _rows(job, "staged")
    job.execute(_SQL["clear_staged"])
    rows = sorted(people, key=repr)
    copy_rows(job, "bruto.entrada_pessoa", _COLUMNS, rows)
    return str(hash64(repr((rows, _customers(job)))))


def write_people(work: Work) -> Counts:
    """Replace the directory, and the names that clean a question."""
    job = work.job
    with job.transaction():
        before, people = _rows(job, "directory"), _rows(job, "staged")
        people |= _still_named(job, before - people, people)
        differences = {term for term, _ in _entries(before) ^ _entries(people)}
        affected = {ticket for ticket, _ in _holders(job, differences)}
        again = one(job, _CONTROL["mask_again"], {"ids": list(affected)}).tickets
        _replace_directory(job, people)
        job.execute(_SQL["mark_written"])
    return {"people": len(people), "tickets_affected": again}


def everyone(job: Connection) -> set[PersonRow]:
    return _rows(job, "directory") | _rows(job, "staged")


def remove(job: Connection, suppression: Suppression) -> list[int]:
    """Drop the rows of erased people, and give their `person_id`s."""
    erased = {row for row in everyone(job) if suppression.receipts_of(as_person(row))}
    if erased:
        _replace_directory(job, _rows(job, "directory") - erased)
        stage(job, _rows(job, "staged") - erased, whole=True)
    return [person_id(row) for row in erased]


def _replace_directory(job: Connection, people: set[PersonRow]) -> None:
    names = _names(job, people)
    job.execute(_SQL["clear_directory"])
    copy_rows(job, "bruto.pessoa", _COLUMNS, sorted(people, key=repr))
    copy_rows(job, "servico.nome", "nome papel cliente", sorted(names, key=repr))


def _names(job: Connection, people: set[PersonRow]) -> set[tuple[str, str, str | None]]:
    """Each name and role, with no customer and again with each whose own it is. An agent is everyone's."""
    named = {person_id(row): (fold(row[0]), row[1] or "") for row in people if row[0]}
    present = set(named.values())
    own = {(*named[author], client) for author, client in _customers(job) if author in named}
    if one(job, _SQL["any_expired"]).found:  # Who wrote in an expired ticket can no longer be read.
        own |= {tuple(row) for row in job.execute(_SQL["names"]) if row[:2] in present}
    return {(*name, None) for name in present} | {row for row in own if row[1] != "agent"}


def _customers(job: Connection) -> list[tuple[int, str]]:
    return [(row.autor, row.cliente) for row in job.execute(_SQL["customers"])]


def directory(job: Connection) -> list[Person]:
    return [as_person(row) for row in job.execute(_SQL["directory"])]


def _rows(job: Connection, statement: str) -> set[PersonRow]:
    return {(row.nome, row.papel, row.login, row.email) for row in job.execute(_SQL[statement])}


def _entries(people: Iterable[PersonRow]) -> set[tuple[Term, str]]:
    return Directory(map(as_person, people)).entries()


def _still_named(job: Connection, departed: set[PersonRow], present: set[PersonRow]) -> set[PersonRow]:
    """Someone whom the source has dropped stays while a ticket holds the name, or it would come unmasked."""
    if not departed:
        return set()
    known = {term for term, _ in _entries(present)}
    theirs = {person: {term for term, _ in _entries([person])} - known for person in departed}
    if one(job, _SQL["any_expired"]).found:  # Whom an expired ticket names can no longer be read.
        return {person for person, terms in theirs.items() if terms}
    held = {term for _, term in _holders(job, set().union(*theirs.values()))}
    return {person for person, terms in theirs.items() if terms & held}


def _holders(job: Connection, terms: set[Term]) -> Iterator[tuple[int, Term]]:
    """Each ticket with a text that holds every word of a term."""
    if not terms or not one(job, _SQL["any_masked"]).found:
        return
    by_word = defaultdict(list)
    for term in terms:
        by_word[max(term, key=len)].append(term)
    wanted = frozenset(by_word)
    with job.cursor("texts") as texts:
        texts.itersize = 2000
        for ticket, text in texts.execute(_SQL["texts"]):
            words = words_of(text)
            if found := wanted.intersection(words):
                present = set(words)
                yield from ((ticket, term) for word in found for term in by_word[word] if term <= present)
