"""Reads the base for proposals. Their values are shown to the operator, and neither stored nor logged."""

from collections.abc import Container, Iterator

from kb_assets.cleaning.audit.detectors import Auditor
from kb_assets.cleaning.engine.operator_rules import read_rules
from kb_assets.db import erasure_list
from kb_assets.db.base import loaded_base
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.pipeline import word_usage
from kb_assets.pipeline.bruto import people
from kb_assets.pipeline.bruto.extraction import as_person, person_id
from kb_assets.privacy.erasure.removal import is_demo
from kb_assets.privacy.keeps.contacts import find_contacts
from kb_assets.privacy.keeps.products import find_products
from kb_assets.privacy.keeps.proposal import Holder, Proposal
from kb_assets.privacy.keeps.vetting import Vetting

_SQL = queries("keeps")
_MOST_MESSAGES = 20_000


def suggest_keeps(database: Database, fewest_customers: int) -> list[Proposal]:
    rules = read_rules(database.settings.rules_file)
    with database.connect(Role.JOB) as job, job.transaction(force_rollback=True):
        language, rows = loaded_base(database, job).idioma, people.everyone(job)
        if not job.one(bool, _SQL["any_to_read"]):
            raise KbError(
                "nothing_cleaned",
                "No cleaned ticket is still in `bruto`, so there is nothing to read. Run `kb load`, "
                "and ask before KB_BRUTO_DAYS have passed.",
            )
        erased = erasure_list.with_the_homes(job, database.settings, is_demo(job))
        agents = {person_id(row) for row in rows if as_person(row).role == "agent"}
        sample = word_usage.sample(job)
        messages = _texts(job, "staff_messages", {"size": _MOST_MESSAGES}, agents)
        values = find_contacts(messages, Auditor(language, ()))
        usage = word_usage.count(job, sample)
        values += find_products(_texts(job, "texts_with_names", {"ids": sample}, agents), usage)
    vetting = Vetting([as_person(row) for row in rows], rules, erased)
    common = (vetting.vetted(value) for value in values if value.customers >= fewest_customers)
    proposals = (value.proposal() for value in common if value.customers >= fewest_customers)
    return sorted(proposals, key=lambda each: (-each.tickets, each.words))


def _texts(
    job: Connection, statement: str, parameters: dict[str, object], agents: Container[int]
) -> Iterator[tuple[Holder, str, str]]:
    rows = job.stream(tuple[int, str | None, list[int], str, str], _SQL[statement], parameters)
    for ticket, customer, authors, raw, masked in rows:
        yield Holder(ticket, customer, frozenset(each for each in authors if each in agents)), raw, masked
