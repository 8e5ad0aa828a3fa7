"""Makes a read's extractor, and shares the lines out among workers in batches, so that any history streams."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice

from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.db import erasure_list
from kb_assets.db.queries import Connection, queries
from kb_assets.pipeline.bruto import reporters
from kb_assets.pipeline.bruto.attachments import Attachments
from kb_assets.pipeline.bruto.extraction import Batch, Extractor
from kb_assets.pipeline.bruto.own_notes import Posted
from kb_assets.pipeline.bruto.scope import Scope
from kb_assets.settings import Settings
from kb_assets.sources.registry import DEMO
from kb_assets.sources.source import Line, Source
from kb_assets.workers import map_in_order, worker_pool

_BATCH_BYTES = 1_000_000
_BATCH_LINES = 2000
_BATCHES_WORTH_A_POOL = 4
_BYTES_OF_A_FILE = 100_000  # What an attachment counts for, so that OCR is shared out too.

_extractor_of_worker: Extractor


def extractor_for(
    job: Connection,
    settings: Settings,
    rules: OperatorRules,
    version: int,
    reader: Source,
    scope: Scope,
    is_dry_run: bool = False,
) -> Extractor:
    return Extractor(
        scope,
        rules,
        version,
        frozenset(job.all(bytes, queries("intake")["known_digests"])),
        erasure_list.with_the_homes(job, settings, reader.location == DEMO),
        Attachments.of(settings, not is_dry_run, reader),
        reader.column_map(),
        Posted.read(job),
        reporters.key(job),
    )


def read_batches(extractor: Extractor, lines: Iterable[Line], workers: int) -> Iterator[Batch]:
    batches = _batches(lines, bool(extractor.attachments.folder))
    head = list(islice(batches, _BATCHES_WORTH_A_POOL))
    if workers == 1 or len(head) < _BATCHES_WORTH_A_POOL:
        yield from map(extractor.read, chain(head, batches))
        return
    with worker_pool(workers, partial(_adopt, extractor)) as pool:
        yield from map_in_order(pool, _read_in_worker, chain(head, batches), ahead=2 * workers)


def _adopt(extractor: Extractor) -> None:
    global _extractor_of_worker
    _extractor_of_worker = extractor


def _read_in_worker(lines: list[Line]) -> Batch:
    return _extractor_of_worker.read(lines)


def _batches(lines: Iterable[Line], opens_files: bool) -> Iterator[list[Line]]:
    batch: list[Line] = []
    size = 0
    for number, line in lines:
        batch.append((number, line))
        size += len(line) if isinstance(line, bytes) else 0
        if opens_files and isinstance(line, bytes):
            size += line.count(b'"path"') * _BYTES_OF_A_FILE
        if size >= _BATCH_BYTES or len(batch) >= _BATCH_LINES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
