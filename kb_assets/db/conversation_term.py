"""How long conversations are kept: as the settings say, or else for the term that a new base was given.

That term is a row and no default in the code, so an upgrade deletes nothing and a backup carries it.
"""

from kb_assets.db.queries import Connection, queries
from kb_assets.settings import FOREVER, Settings

_SQL = queries("retention")
HOW_TO_SET = (
    "Conversations hold personal data, and this base has no retention period for them. "
    f"Set KB_CONVERSATION_DAYS, such as to 90, or to {FOREVER}."
)


def days(connection: Connection, settings: Settings) -> int | None:
    """Give the term in force, or None if conversations are kept for ever."""
    term = settings.conversations_last
    return connection.first(int, _SQL["own_term"]) if term is None else None if term == FOREVER else term


def is_unset(connection: Connection, settings: Settings) -> bool:
    """Whether they are kept for ever without anyone having chosen so."""
    return settings.conversations_last is None and not connection.one(bool, _SQL["has_own_term"])


def has_conversations(connection: Connection) -> bool:
    return connection.one(bool, _SQL["has_conversations"])


def note_settings(job: Connection, settings: Settings) -> None:
    """Suspend the base's own term while the job has a setting, so that a server without it deletes nothing."""
    job.execute(_SQL["suspend_own_term"], {"is_set": settings.conversations_last is not None})


def apply_own(service: Connection, settings: Settings) -> None:
    """Apply the base's own term, which must hold even where only the server runs."""
    if settings.conversations_last is None:
        service.execute(_SQL["apply_own_term"])
