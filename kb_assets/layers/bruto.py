"""`bruto`: the tickets in scope and the people directory, as the intake staged them."""

from functools import partial

from kb_assets.cleaning.folding import fold
from kb_assets.cleaning.people import Person
from kb_assets.db.queries import Connection, copy_rows, queries
from kb_assets.layers.steps import Counts, Stage
from kb_assets.layers.work import Work

_SQL = queries("bruto")


def write_people(work: Work) -> Counts:
    """Replace the directory, and the names that clean a question."""
    with work.job.transaction():
        work.job.execute(_SQL["replace_people"])
        people = directory(work.job)
        names = dict.fromkeys((fold(person.name), person.role) for person in people if person.name)
        copy_rows(work.job, "servico.nome", "nome papel", names)
    return {"people": len(people)}


def directory(job: Connection) -> list[Person]:
    return [Person(row.nome, row.papel, row.email, row.login) for row in job.execute(_SQL["people"])]


def write_tickets(work: Work) -> Counts:
    extracted = work.carry(Stage.READ, Stage.EXTRACTED, partial(promote, work.job))
    return {"extracted": extracted, **work.totals(_SQL["totals"])}


def promote(job: Connection, ids: list[int]) -> None:
    for statement in ("delete_tickets", "promote_tickets", "promote_messages"):
        job.execute(_SQL[statement], {"ids": ids})
