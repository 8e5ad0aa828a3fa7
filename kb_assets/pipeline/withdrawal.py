"""Takes tickets out of the base. Call these inside the transaction that learns of the need."""

from kb_assets.db.queries import Connection, queries

_SQL = queries("withdrawal")


def withdraw(job: Connection, ids: list[int]) -> None:
    """Stop serving tickets that will be cleaned again, or that the audit holds."""
    job.execute(_SQL["keep_vectors"], {"ids": ids})
    job.execute(_SQL["stop_serving"], {"ids": ids})


def remove(job: Connection, ids: list[int]) -> None:
    """Delete tickets from every layer."""
    job.execute(_SQL["stop_serving"], {"ids": ids})
    job.execute(_SQL["delete_upstream"], {"ids": ids})


def withdraw_outdated(job: Connection, id_range: str | None) -> None:
    """Stop serving what a new rule or name has masked, in a range that cannot publish its new text."""
    with job.transaction():
        withdraw(job, job.all(int, _SQL["outdated"], {"range": id_range}))
