"""After a change of the operator's rules, finds the tickets that it may alter, and carries the others forward.

A ticket is cleaned again if a rule that has come or gone may match in it, or if it holds a word whose use in the
history is now counted otherwise. A rule that has gone is no longer known, so masking notes each that may match.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache

from kb_assets.cleaning.engine.operator_rules import OperatorRules, Rule
from kb_assets.cleaning.engine.reach import Reach
from kb_assets.db.queries import Connection, queries
from kb_assets.pipeline import word_usage
from kb_assets.pipeline.rules_version import by_hash
from kb_assets.pipeline.step import Counts, StepContext

_SQL = queries("review")
_CONTROL = queries("control")


def rules_touching(job: Connection, rules: OperatorRules) -> Callable[[Iterable[str]], list[int] | None]:
    """Give what finds the ids of the rules that may match in a ticket's texts, or None if some rule has no id."""
    known, hashed = dict(job.all(tuple[int, int], _SQL["rule_ids"])), by_hash(rules)
    if not hashed.keys() <= known.keys():
        return lambda texts: None
    ids, reach = {rule: known[each] for each, rule in hashed.items()}, _reach(tuple(hashed.values()))
    return lambda texts: sorted(ids[rule] for rule in reach.rules_in(texts))


@lru_cache(maxsize=1)
def _reach(rules: tuple[Rule, ...]) -> Reach:
    return Reach(rules)


def carry_forward(context: StepContext) -> Counts:
    """Review the range if it is masked under an earlier version. It is one transaction, so a killed one starts anew."""
    job, version = context.job, context.task.rules
    if not (earlier := job.first(int, _SQL["masked_under"], context.scope)):
        return {}
    assert version
    hashed = by_hash(context.rules)
    added = [hashed[each] for each in job.all(int, _SQL["rules_since"], {"earlier": earlier})]
    recounted = word_usage.recounted_since(job, earlier, version)
    with job.transaction():
        tickets = job.all(tuple[int, bool], _SQL["tickets"], context.scope)
        carried = {ticket for ticket, in_doubt in tickets if not in_doubt}
        if added or recounted:
            reach = Reach(added)
            for ticket, texts in job.stream(tuple[int, list[str]], _SQL["texts"], {"ids": list(carried)}):
                if reach.rules_in(texts) or (recounted and recounted(texts)):
                    carried.remove(ticket)
        job.execute(
            _CONTROL["mask_again"], {"ids": [ticket for ticket, _ in tickets if ticket not in carried]}
        )
        job.execute(_SQL["carry"], {**context.scope, "ids": list(carried), "execution": context.execution})
    return {"carried": len(carried)}
