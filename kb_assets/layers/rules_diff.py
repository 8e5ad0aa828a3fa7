"""`kb rules diff`: a sample goes through the real cleaning under other rules, in a transaction that is rolled back."""

from collections import Counter, defaultdict
from typing import Any

from kb_assets.cleaning.operator_rules import OperatorRules
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.layers import limpo, masking
from kb_assets.layers.steps import Step, Task
from kb_assets.layers.templates import noise_templates
from kb_assets.layers.work import Work

_SQL = queries("limpo")
_NO_VERSION = 0
_AFTER_EVERY_RUN = 2**62
_BATCH = 100


def preview(database: Database, rules: OperatorRules, size: int, seed: int) -> dict[str, Any]:
    """How the stored cleaning of a sample would change, in counts alone."""
    with database.connect(Role.JOB) as job, holding(job, Lock.BASE), job.transaction(force_rollback=True):
        sample = job.execute(_SQL["cleaned_sample"], {"size": size, "seed": seed}).fetchall()
        if not sample:
            raise KbError(
                "nothing_cleaned", "No ticket is cleaned, so there is nothing to compare. Run `kb load`."
            )
        ids = [row.id for row in sample]
        before = _outcomes(job, ids)
        work = Work(database, job, Task(Step.MASK, None, _NO_VERSION), rules, _AFTER_EVERY_RUN)
        cleaner, templates = masking.cleaner_of(work), noise_templates(job)
        for start in range(0, len(ids), _BATCH):
            masking.mask(work, cleaner, ids[start : start + _BATCH])
            limpo.clean(work, templates, ids[start : start + _BATCH])
        after = _outcomes(job, ids)

    changed = {place: (before[place], new) for place, new in after.items() if before.get(place, new) != new}
    reasons: dict[str, Counter[str]] = defaultdict(lambda: Counter(gained=0, lost=0))
    for old, new in changed.values():
        for direction, codes in (
            ("gained", {*new.motivos} - {*old.motivos}),
            ("lost", {*old.motivos} - {*new.motivos}),
        ):
            for code in codes:
                reasons[code][direction] += 1
    tickets = len({ticket for ticket, _, _ in changed})
    return {
        "sampled_tickets": len(ids),
        "sampled_texts": len(after),
        "tickets_changed": tickets,
        "texts_changed": len(changed),
        "tickets_expected": round(tickets * sample[0].among / len(ids)),
        "reasons": dict(sorted(reasons.items())),
        "same_reasons": sum({*old.motivos} == {*new.motivos} for old, new in changed.values()),
        "actions": Counter(
            f"{old.acao} to {new.acao}" for old, new in changed.values() if old.acao != new.acao
        ),
    }


def _outcomes(job: Connection, ids: list[int]) -> dict[tuple[int, str, int], Any]:
    return {row[:3]: row for row in job.execute(_SQL["latest_history"], {"ids": ids})}
