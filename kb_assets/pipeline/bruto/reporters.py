"""Who opened each ticket, as a hash under the base's own key. Only the job reads either."""

from collections.abc import Iterable

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.names.directory import Person
from kb_assets.cleaning.suppression import keyed
from kb_assets.db.queries import Connection, queries

_SQL = queries("reporters")


def key(job: Connection) -> bytes:
    return job.one(bytes, _SQL["key"])


def hashed(secret: bytes, person: Person) -> int:
    return keyed(secret, f"reporter={fold(person.login or person.email or person.name)}")


def record(job: Connection) -> None:
    """Store the reporters of a pass. An unchanged ticket gets its own too, without being cleaned again."""
    job.execute(_SQL["record"])


def keep_only(job: Connection, people: Iterable[Person]) -> None:
    """Forget every reporter who is not one of these people."""
    secret = key(job)
    job.execute(_SQL["keep_only"], {"hashes": [hashed(secret, person) for person in people]})
