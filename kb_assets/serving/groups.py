"""What the groups of the company's sign-in may do: mapped by the job, read by the service."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple, TypeGuard

from kb_assets.db import activity, revocations
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.serving import keys
from kb_assets.serving.keys import Caller
from kb_assets.ticket import MAX_LABEL_CHARACTERS, tidy

ROLES = ("agent", "lead", "officer")
_SQL = queries("groups")


class Group(NamedTuple):
    name: str
    role: str
    customers: list[str] | None  # None is every customer.
    created_at: datetime


def add(
    database: Database, group: str, role: str, customers: Sequence[str] = (), *, replace: bool = False
) -> None:
    """Map a group to a role, for every customer or for those named. The same mapping again changes nothing."""
    _check(group := group.strip(), role, customers)
    with database.connect(Role.JOB) as job, job.transaction():
        job.execute(_SQL["lock"])
        stored = sorted(set(keys.names_to_store(job, database, customers))) or None
        if before := job.first(Group, _SQL["among"], {"groups": [group]}):
            if before.role == role and set(before.customers or ()) == set(stored or ()):
                return
            if not replace:  # A forgotten --client must not open every customer to a group that had a limit.
                raise KbError("group_exists", "That group has another mapping. To change it, add --replace.")
            _remove(job, group)
        job.execute(_SQL["add"], {"group": group, "role": role, "customers": stored})
        for client in stored or (None,):
            activity.record(job, activity.operator(), f"group.add_{role}", subject=group, client=client)
    if before:
        revocations.note_group(database.settings, group)


def remove(database: Database, group: str) -> None:
    with database.connect(Role.JOB) as job, job.transaction():
        if not (is_a_name(group := group.strip()) and _remove(job, group)):
            raise KbError("unknown_group", "No mapped group has exactly that name. See `kb groups list`.")
    revocations.note_group(database.settings, group)


def listing(database: Database) -> list[Group]:
    with database.connect(Role.SERVICE) as service:
        return service.all(Group, _SQL["among"], {"groups": None})


def caller_of(service: Connection, name: str, groups: Sequence[str]) -> Caller | None:
    """Give what a person in these groups may do, or None if none of them is mapped."""
    return combined(name, service.all(Group, _SQL["among"], {"groups": list(filter(is_a_name, groups))}))


def combined(name: str, groups: Sequence[Group]) -> Caller | None:
    """A person sees what any of their groups sees, and leads only if their lead groups cover all of that.

    Otherwise two groups together would give what neither does.
    """
    if not groups:
        return None
    if any(group.role == "officer" for group in groups):
        return Caller(name, is_officer=True)
    seen, led = _union(groups), _union(group for group in groups if group.role == "lead")
    return Caller(name, is_lead=led == seen, customers=seen)


def _union(groups: Iterable[Group]) -> tuple[str, ...] | None:
    customers = set[str]()
    for group in groups:
        if group.customers is None:
            return None
        customers.update(group.customers)
    return tuple(sorted(customers))


def _remove(job: Connection, group: str) -> bool:
    if removed := bool(job.execute(_SQL["remove"], {"group": group}).rowcount):
        activity.record(job, activity.operator(), "group.remove", subject=group)
    return removed


def is_a_name(group: object) -> TypeGuard[str]:
    """A name is never mended, since the mended one could be another group's."""
    return isinstance(group, str) and 0 < len(group) <= MAX_LABEL_CHARACTERS and group.isprintable()


def _check(group: str, role: str, customers: Sequence[str]) -> None:
    if not is_a_name(group):
        raise KbError(
            "bad_usage",
            "The group's name is empty, too long or has a control character. Write it as the provider sends it.",
        )
    if role not in ROLES:
        raise KbError("bad_usage", "A group has one role. Give one of --agent, --lead and --officer.")
    # An unset shell variable must not turn a limit into every customer.
    if not all(0 < len(tidy(each)) <= MAX_LABEL_CHARACTERS for each in customers):
        raise KbError("bad_usage", "--client is empty or too long. Give it a value.")
    if role == "officer" and customers:
        raise KbError("bad_usage", "The officer answers for the whole base. Leave out --client.")
