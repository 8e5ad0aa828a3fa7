"""The life of the HNSW indexes, and the guards that keep an old pgvector from damaging them.

Before 0.8.4, a vacuum that cleans such an index can corrupt it. There no vacuum is let near one: when dead rows
have piled up, the indexes are dropped, the table is cleaned, and they are built again.
"""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from psycopg import errors, sql
from pydantic import AwareDatetime, BaseModel, ValidationError

from kb_assets.db.queries import Connection, queries
from kb_assets.db.requirements import pgvector_build

_SQL = queries("index")
_SOUND_PARALLEL_BUILD = (0, 8, 2)
_SOUND_VACUUM = (0, 8, 4)
_MOST_GROWTH = 1.2  # Of an index's bytes for each live vector. Autovacuum, too, waits for a fifth.
_SLACK_BYTES = 4 * 8192  # An index grows by whole pages.
_REDO_AFTER = timedelta(hours=6)  # So that a stuck transaction does not cost a build at every run.


class Vectors(NamedTuple):
    """The rows of `pronto.vetor` that one index covers."""

    model: str
    dimensions: int
    form: str


class _Build(BaseModel):
    """An index's comment. An index without one is built again."""

    bytes_per_vector: float
    # Set when an open transaction could still see deleted rows, so that they were indexed.
    redo_at: AwareDatetime | None = None


class _Index(NamedTuple):
    name: str
    comment: str | None
    size: int


def guard(job: Connection) -> None:
    """Set or lift the table's guards, by the server's pgvector. They bind autovacuum and an operator's commands too."""
    build, options = pgvector_build(job), job.all(str, _SQL["table_options"])
    for name, option, is_needed in (
        ("vacuum", "vacuum_index_cleanup=off", build < _SOUND_VACUUM),
        ("build", "parallel_workers=0", build < _SOUND_PARALLEL_BUILD),
    ):
        if is_needed != (option in options):
            job.execute(_SQL[f"{'guard' if is_needed else 'unguard'}_{name}"])


def is_guarded(connection: Connection) -> bool:
    return "vacuum_index_cleanup=off" in connection.all(str, _SQL["table_options"])


def condemn(job: Connection) -> None:
    """Have the next `maintain` build every index again, so that no deleted vector stays in its file."""
    for index in job.all(_Index, _SQL["hnsw_indexes"]):
        _comment(job, index.name, None)


def maintain(job: Connection, wanted: Iterable[Vectors]) -> None:
    """Build the missing indexes, after dropping them all if one is due. Meanwhile searches compare exactly."""
    guard(job)
    indexes = job.all(_Index, _SQL["hnsw_indexes"])
    present = {index.name for index in indexes}
    if _are_due(job, indexes):
        for name in present:
            drop(job, name)
        present.clear()
        job.execute(_SQL["vacuum_with_indexes"])
    for vectors in wanted:
        if _name(vectors.model) not in present:
            _build(job, vectors)


def drop(job: Connection, index: str) -> None:
    job.execute(sql.SQL(_SQL["drop_index"]).format(sql.Identifier("pronto", index)))


def _are_due(job: Connection, indexes: list[_Index]) -> bool:
    builds = {index: build for index in indexes if (build := _build_of(index))}
    if len(builds) < len(indexes):
        return True
    if times := [build.redo_at for build in builds.values() if build.redo_at]:
        return min(times) <= datetime.now(UTC)
    if not is_guarded(job):
        return False
    live = {_name(model): rows for model, rows in job.all(tuple[str, int], _SQL["vectors_by_model"])}
    is_worn = any(
        index.size > live.get(index.name, 0) * build.bytes_per_vector * _MOST_GROWTH + _SLACK_BYTES
        for index, build in builds.items()
    )
    # A replaced model takes its index with it, but its rows leave their pointers and their primary keys.
    return is_worn or job.one(int, _SQL["dead_rows"]) > 2 * sum(live.values())


def _build_of(index: _Index) -> _Build | None:
    with suppress(ValidationError):
        return _Build.model_validate_json(index.comment or "")
    return None


def _build(job: Connection, vectors: Vectors) -> None:
    """Build the index once, after the vectors: adding them one by one to a live graph is many times slower."""
    name = _name(vectors.model)
    statement = sql.SQL(_SQL["build_hnsw"]).format(index=sql.Identifier(name), **vectors._asdict())
    with job.transaction():
        job.execute(_SQL["make_room_for_hnsw"], vectors._asdict())
        try:
            with job.transaction():
                job.execute(statement)
        except (errors.DiskFull, errors.OutOfMemory):
            # A parallel build needs shared memory, which a container often lacks.
            job.execute(_SQL["build_alone"])
            job.execute(statement)
        size, has_deleted = job.one(
            tuple[float, bool], _SQL["built"], {"index": name, "model": vectors.model}
        )
        redo_at = datetime.now(UTC) + _REDO_AFTER if has_deleted else None
        _comment(job, name, _Build(bytes_per_vector=size, redo_at=redo_at).model_dump_json(exclude_none=True))


def _comment(job: Connection, index: str, comment: str | None) -> None:
    job.execute(sql.SQL(_SQL["comment_index"]).format(sql.Identifier("pronto", index), comment))


def _name(model: str) -> str:
    return f"vetor_hnsw_{model}"
