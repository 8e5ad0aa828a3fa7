"""`bruto/pessoa`: the people directory. A change in it sends back only the tickets that hold the name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.names.directory import Directory, Person, Term, words_of
from kb_assets.db.base import read_base
from kb_assets.db.queries import Connection, copy_rows, queries
from kb_assets.hashing import hash64
from kb_assets.pipeline.bruto.extraction import PersonRow, as_person, person_id
from kb_assets.pipeline.step import Counts, Step, StepContext

_SQL = queries("people")
_CONTROL = queries("control")
_ARTICLES = queries("articles")
_COLUMNS = "nome papel login email"


def stage(job: Connection, people: set[PersonRow], whole: bool) -> str:
    """Keep the people that a pass over the source met, and give the digest of who they are and whose."""
    if not whole:
        people = people | _rows(job, "staged")
    job.execute(_SQL["clear_staged"])
    rows = sorted(people, key=repr)
    copy_rows(job, "bruto.entrada_pessoa", _COLUMNS, rows)
    return str(hash64(repr((rows, _customers(job)))))


def write_people(context: StepContext) -> Counts:
    """Replace the directory, and the names that clean a question."""
    job = context.job
    with job.transaction():
        before, people = _rows(job, "directory"), _rows(job, "staged")
        people |= _still_named(job, before - people, people)
        differences = {term for term, _ in _entries(before) ^ _entries(people)}
        affected = {ticket for ticket, _ in _holders(job, differences)}
        again = job.one(int, _CONTROL["mask_again"], {"ids": list(affected)})
        articles = {article for article, _ in _holders(job, differences, _ARTICLES["texts"])}
        job.execute(_ARTICLES["clean_again"], {"ids": list(articles)})
        _replace_directory(job, people)
        job.execute(_SQL["mark_written"])
    return {"people": len(people), "tickets_affected": again}


def everyone(job: Connection) -> set[PersonRow]:
    return _rows(job, "directory") | _rows(job, "staged")


def remove(job: Connection, people: set[PersonRow]) -> None:
    if people:
        _replace_directory(job, _rows(job, "directory") - people)
        stage(job, _rows(job, "staged") - people, whole=True)


def _replace_directory(job: Connection, people: set[PersonRow]) -> None:
    names = _names(job, people)
    job.execute(_SQL["clear_directory"])
    copy_rows(job, "bruto.pessoa", _COLUMNS, sorted(people, key=repr))
    copy_rows(job, "servico.nome", "nome papel cliente", sorted(names, key=repr))


def _names(job: Connection, people: set[PersonRow]) -> set[tuple[str, str, str | None]]:
    """Each name and role for the whole directory, and again for each customer that the person belongs to."""
    named = {person_id(row): (fold(row[0]), row[1] or "") for row in people if row[0]}
    present = set(named.values())
    own = {(*named[author], client) for author, client in _customers(job) if author in named}
    if job.one(bool, _SQL["any_expired"]):  # Who wrote in an expired ticket can no longer be read.
        own |= {row for row in job.all(tuple[str, str, str], _SQL["names"]) if row[:2] in present}
    return {(*name, None) for name in present} | {row for row in own if row[1] != "agent"}


def _customers(job: Connection) -> list[tuple[int, str]]:
    return job.all(tuple[int, str], _SQL["customers"])


def directory(job: Connection) -> list[Person]:
    return [as_person(row) for row in job.all(tuple, _SQL["directory"])]


def _rows(job: Connection, statement: str) -> set[PersonRow]:
    return set(job.all(tuple, _SQL[statement]))


def _entries(people: Iterable[PersonRow]) -> set[tuple[Term, str]]:
    return Directory(map(as_person, people)).entries()


def _still_named(job: Connection, departed: set[PersonRow], present: set[PersonRow]) -> set[PersonRow]:
    """The people whom the source has dropped but a ticket still names. They stay, or they would be unmasked."""
    if not departed:
        return set()
    known = {term for term, _ in _entries(present)}
    theirs = {person: {term for term, _ in _entries([person])} - known for person in departed}
    if job.one(bool, _SQL["any_expired"]):  # Whom an expired ticket names can no longer be read.
        return {person for person, terms in theirs.items() if terms}
    held = {term for _, term in _holders(job, set().union(*theirs.values()))}
    return {person for person, terms in theirs.items() if terms & held}


def _holders(job: Connection, terms: set[Term], texts: str = _SQL["texts"]) -> Iterator[tuple[object, Term]]:
    """The id of each ticket, or of each row of `texts`, with a text that holds every word of a term."""
    if not terms or not job.one(bool, _SQL["any_masked"]):
        return
    by_word = defaultdict(list)
    for term in terms:
        by_word[max(term, key=len)].append(term)
    wanted = frozenset(by_word)
    for ticket, text in job.stream(tuple[object, str], texts):
        words = words_of(text)
        if found := wanted.intersection(words):
            present = set(words)
            yield from ((ticket, term) for word in found for term in by_word[word] if term <= present)


def _has_changed(job: Connection, rules: int) -> bool:
    base = read_base(job)
    return bool(base and base.pessoas_lidas != base.pessoas_gravadas)


STEP = Step(
    "bruto/pessoa",
    "The people directory, from which names are masked with their role.",
    inputs=("bruto/entrada",),
    run=write_people,
    by_rules=False,
    is_due=_has_changed,
)
