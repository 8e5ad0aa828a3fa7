"""Shares a source's lines out among workers, in parcels, so that a history of any length streams."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice

from kb_assets.layers.extraction import Extractor, Parcel
from kb_assets.sources.port import Line
from kb_assets.workers import map_in_order, worker_pool

_PARCEL_BYTES = 1_000_000
_PARCEL_LINES = 2000
_PARCELS_WORTH_A_POOL = 4
_BYTES_OF_A_FILE = 100_000  # What an attachment counts for, so that OCR is shared out too.

_extractor_of_worker: Extractor


def read_parcels(extractor: Extractor, lines: Iterable[Line], workers: int) -> Iterator[Parcel]:
    parcels = _parcels(lines, bool(extractor.attachments.folder))
    head = list(islice(parcels, _PARCELS_WORTH_A_POOL))
    if workers == 1 or len(head) < _PARCELS_WORTH_A_POOL:
        yield from map(extractor.read, chain(head, parcels))
        return
    with worker_pool(workers, partial(_adopt, extractor)) as pool:
        yield from map_in_order(pool, _read_in_worker, chain(head, parcels), ahead=2 * workers)


def _adopt(extractor: Extractor) -> None:
    global _extractor_of_worker
    _extractor_of_worker = extractor


def _read_in_worker(lines: list[Line]) -> Parcel:
    return _extractor_of_worker.read(lines)


def _parcels(lines: Iterable[Line], opens_files: bool) -> Iterator[list[Line]]:
    parcel: list[Line] = []
    size = 0
    for number, line in lines:
        parcel.append((number, line))
        size += len(line) if isinstance(line, bytes) else 0
        if opens_files and isinstance(line, bytes):
            size += line.count(b'"path"') * _BYTES_OF_A_FILE
        if size >= _PARCEL_BYTES or len(parcel) >= _PARCEL_LINES:
            yield parcel
            parcel, size = [], 0
    if parcel:
        yield parcel
