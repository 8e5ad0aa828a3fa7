"""`bruto.uso`: how the history uses each word, as evidence on names. It is counted once for a rules version.

The count stays fixed while tickets come and go, so that one text is masked alike throughout a version. It never
overrules the directory. Questions and conversations are cleaned without it, so that no customer learns what others
write.
"""

import secrets
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.spans import WORD
from kb_assets.cleaning.engine.views import views
from kb_assets.cleaning.names.runs import SPLIT
from kb_assets.cleaning.names.usage import usage_of
from kb_assets.cleaning.suppression import keyed
from kb_assets.db.queries import Connection, queries

_SQL = queries("word_usage")
_SAMPLED_TICKETS = 5000
# A history that has grown this many times, to at least so many tickets, is no longer the one that was counted.
_GROWTH, _FEWEST_TICKETS = 5, 200
_USAGES = ("lower", "impersonal")


class _Row(NamedTuple):
    sal: bytes
    minusculas: list[int]
    impessoais: list[int]

    def by_hash(self) -> dict[int, str]:
        return dict.fromkeys(self.minusculas, "lower") | dict.fromkeys(self.impessoais, "impersonal")


def sample(job: Connection) -> list[int]:
    return job.all(int, _SQL["sample"], {"size": _SAMPLED_TICKETS})


def count(job: Connection, ids: list[int]) -> dict[str, str]:
    with job.transaction():
        return usage_of(job.stream(list[str], _SQL["texts"], {"ids": ids}))


def usage_under(job: Connection, version: int | None) -> Callable[[str], str]:
    """Give a rules version's evidence. Rules that are only tried have no version, and get today's count."""
    if version is None:
        usage = count(job, sample(job))
        return lambda word: usage.get(word, "")
    row = _counted(job, version)
    by_hash = row.by_hash()
    return lambda word: by_hash.get(keyed(row.sal, word), "")


def recounted_since(job: Connection, earlier: int, version: int) -> Callable[[Iterable[str]], bool] | None:
    """Give a test for texts with a word that the two versions count otherwise, or None if there is no such word."""
    now, before = _counted(job, version), job.first(_Row, _SQL["stored"], {"rules": earlier})
    if not before:
        return lambda texts: True
    differing = {each for each, _ in now.by_hash().items() ^ before.by_hash().items()}
    differs = lru_cache(1 << 17)(lambda word: keyed(now.sal, word) in differing)

    def holds_one(texts: Iterable[str]) -> bool:
        whole = " ".join(views(text)[-1].text for text in set(texts))
        return any(differs(word) for piece in set(fold(whole).split()) for word in SPLIT.findall(piece))

    return holds_one if differing else None


def _counted(job: Connection, version: int) -> _Row:
    return job.first(_Row, _SQL["stored"], {"rules": version}) or _freeze(job, version)


def _freeze(job: Connection, version: int) -> _Row:
    """The first run to come counts, and those beside it wait for its row."""
    rules = {"rules": version}
    with job.transaction():
        job.execute(_SQL["wait_for_other_runs"], rules)
        if not job.first(_Row, _SQL["stored"], rules):
            # The erasure key would not do: a base that has erased nobody is restored without one.
            # An earlier count's salt is kept, so that the two can be compared.
            ids, salt = sample(job), job.first(bytes, _SQL["salts"]) or secrets.token_bytes(32)
            usage = count(job, ids)
            hashes = {
                kind: sorted(keyed(salt, word) for word in usage if usage[word] == kind) for kind in _USAGES
            }
            job.execute(_SQL["store"], {**rules, **hashes, "tickets": len(ids), "salt": salt})
        return job.one(_Row, _SQL["stored"], rules)


def is_outgrown(job: Connection, version: int) -> bool:
    limits = {"size": _SAMPLED_TICKETS, "growth": _GROWTH, "fewest": _FEWEST_TICKETS}
    return job.one(bool, _SQL["is_outgrown"], {**limits, "rules": version})


def drop_unused(job: Connection) -> None:
    job.execute(_SQL["drop_unused"])


def forget(job: Connection, erased: Iterable[str]) -> None:
    """Drop an erased name that passed for impersonal. A word that is mostly in lower case tells of nobody."""
    words = set(WORD.findall(fold(" ".join(erased))))
    hashes = [keyed(salt, word) for salt in job.all(bytes, _SQL["salts"]) for word in words]
    job.execute(_SQL["drop_impersonal"], {"hashes": hashes})
