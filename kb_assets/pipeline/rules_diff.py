"""`kb rules diff`: a sample goes through the real cleaning under other rules, in a transaction that is rolled back."""

from collections import Counter, defaultdict
from typing import Any

from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.pipeline.limpo import masking, threads
from kb_assets.pipeline.limpo.templates import noise_templates
from kb_assets.pipeline.step import StepContext

_SQL = queries("limpo")
_NO_VERSION = 0
_AFTER_EVERY_RUN = 2**62
_BATCH = 100


def preview(database: Database, rules: OperatorRules, size: int, seed: int) -> dict[str, Any]:
    """How the stored cleaning of a sample would change, in counts alone."""
    with database.connect(Role.JOB) as job, holding(job, Lock.BASE), job.transaction(force_rollback=True):
        sample = dict(job.all(tuple[int, int], _SQL["cleaned_sample"], {"size": size, "seed": seed}))
        if not sample:
            raise KbError(
                "nothing_cleaned", "No ticket is cleaned, so there is nothing to compare. Run `kb load`."
            )
        ids = list(sample)
        before = threads.latest_outcomes(job, ids)
        context = StepContext(database, job, masking.STEP.task(None, _NO_VERSION), rules, _AFTER_EVERY_RUN)
        cleaner, templates = masking.cleaner_of(context), noise_templates(job)
        for start in range(0, len(ids), _BATCH):
            masking.mask(context, cleaner, ids[start : start + _BATCH])
            threads.clean(context, templates, ids[start : start + _BATCH])
        after = threads.latest_outcomes(job, ids)

    changed = {place: (before[place], new) for place, new in after.items() if before.get(place, new) != new}
    reasons: dict[str, Counter[str]] = defaultdict(lambda: Counter(gained=0, lost=0))
    actions, same_reasons = Counter[str](), 0
    for (old_action, old, _), (new_action, new, _) in changed.values():
        for code in {*old} ^ {*new}:
            reasons[code]["gained" if code in new else "lost"] += 1
        same_reasons += {*old} == {*new}
        if old_action != new_action:
            actions[f"{old_action} to {new_action}"] += 1
    tickets = len({ticket for ticket, _, _ in changed})
    return {
        "sampled_tickets": len(ids),
        "sampled_texts": len(after),
        "tickets_changed": tickets,
        "texts_changed": len(changed),
        "tickets_expected": round(tickets * sample[ids[0]] / len(ids)),
        "reasons": dict(sorted(reasons.items())),
        "same_reasons": same_reasons,
        "actions": actions,
    }
