"""The skills for a question about the platform."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import chain, pairwise

from kb_assets.investigation.core.protocols import Precedent, Skill
from kb_assets.investigation.core.trail import Criterion, Evidence, Hypothesis, Investigation, Observation
from kb_assets.investigation.platform import changes, triage
from kb_assets.investigation.platform.changes import ARRIVALS, MODEL, PEOPLE, RANKER, REMOVALS, RULES
from kb_assets.investigation.platform.facts import Records
from kb_assets.investigation.platform.symptoms import AUDIT, RETRIEVAL, SLOW, Symptom, fell, score, symptom_of

CAUSE = "platform"
NO_INDEX, SCANS_OFF, BLOAT, MEMORY = "index_missing", "index_scans_off", "table_bloat", "memory_too_small"
LOADING, PATTERN = "load_running", "unmasked_pattern"
_STATES = 5  # The causes of slowness that are a state, and no run.
_CHECKS, _PLANS = "checks", "query_plans"
_SOME_ROWS = 1000
_SHOWN = 20
_MB = 1024 * 1024
# The ranking that a change must have hurt, and the one that it cannot have.
_HURTS = {MODEL: ("vectors", "bm25"), **dict.fromkeys((RULES, ARRIVALS, REMOVALS), ("bm25", None))}


class PlatformScope:
    def __init__(
        self, investigation: Investigation, records: Records, approved: Sequence[Precedent] = ()
    ) -> None:
        self._investigation, self._records, self._approved = investigation, records, approved
        subject = investigation.subject
        self._name = SLOW if subject.kind == "slow" else subject.check or ""
        self.triage: dict[str, Callable[[], Observation]] = {
            "check_state": lambda: triage.look(records, self._name, self._symptom)
        }
        self.skills = {
            "runs": Skill(
                partial(self._changes, ARRIVALS, REMOVALS, PEOPLE),
                "What the loads brought, and one under way.",
            ),
            "rules_changes": Skill(partial(self._changes, RULES), "A new version of the cleaning rules."),
            "model_changes": Skill(partial(self._changes, MODEL, RANKER), "A new embedding model or ranker."),
            "quarantine": Skill(self._quarantine, "Lines of the source that were refused."),
            "earlier_episodes": Skill(self._episodes, "The same cause before.", Criterion.PRECEDENT, 0.5),
        }
        if self._name == AUDIT:
            self.skills["held_tickets"] = Skill(self._held, "What the audit found in the held tickets.")
        if self._name in (AUDIT, RETRIEVAL):
            about = "Whether the check's own figures fit it."
            self.skills[_CHECKS] = Skill(self._fits, about, Criterion.UNCONTRADICTED)
        if self._name == SLOW:
            self.skills |= {
                "index_state": Skill(self._index_state, "A missing index, or tables full of dead rows."),
                "memory_settings": Skill(self._memory, "Whether the indexes fit in memory."),
                _PLANS: Skill(self._plan, "Whether a search's plan shows it.", Criterion.UNCONTRADICTED),
            }

    @cached_property
    def _symptom(self) -> Symptom:
        return symptom_of(self._records, self._name)

    def _draw(self, cause: str, source: str, is_timed: bool, share: float = 1) -> list[Evidence]:
        challenge = _PLANS if self._name == SLOW else _CHECKS
        hypothesis = Hypothesis(factors={CAUSE: cause}, must_survive=[challenge], share=share)
        name = self._investigation.draw(hypothesis)
        timing = [Evidence(hypothesis=name, kind="correlation")] * is_timed
        return [Evidence(hypothesis=name, kind="support", sources=[source]), *timing]

    def _found(self, code: str, drawn: list[list[Evidence]], **facts: object) -> Observation:
        names, evidence = [each[0].hypothesis for each in drawn], list(chain.from_iterable(drawn))
        return Observation(code=code, facts={"drawn": names, **facts}, evidence=evidence)

    def _nothing(self, code: str, **facts: object) -> Observation:
        return Observation(code=code, facts=facts, narrows=self._symptom.bad is not None)

    def _changes(self, *kinds: str) -> Observation:
        runs, changed = self._records.runs, changes.before(self._records.runs, self._symptom)
        drawn = [
            self._draw(
                kind,
                f"run {changed[kind].id}",
                changes.correlates(runs, self._symptom, kind),
                1 / len(changed),
            )
            for kind in kinds
            if kind in changed
        ]
        if ARRIVALS in kinds and self._name == SLOW and self._records.is_loading():
            drawn.append(self._draw(LOADING, "locks", is_timed=False, share=0.5))
        return self._found("changed", drawn) if drawn else self._nothing("no_change")

    def _quarantine(self) -> Observation:
        lines = sum(self._records.quarantine().values())
        removals = [
            name for name in self._investigation.hypotheses if lines and self._cause(name) == REMOVALS
        ]
        evidence = [Evidence(hypothesis=name, kind="support", sources=["quarantine"]) for name in removals]
        return Observation(code="quarantined", facts={"lines": lines}, evidence=evidence)

    def _held(self) -> Observation:
        held = self._records.held(self._symptom.bad and self._symptom.bad.id_range, None)
        tickets = sorted({each.ticket for each in held})
        for detector, count in Counter(d for _, d, _ in set(held)).most_common(1):
            if count >= 0.7 * len(tickets):
                # Where a change is known, that is the cause and this is how it shows.
                share = 0.2 if self._symptom.good else 1
                drawn = [self._draw(f"{PATTERN}:{detector}", "suspicions", False, share)]
                found = self._found("one_detector", drawn, detector=detector, count=count, held=len(tickets))
                return found.model_copy(update={"tickets": tickets[:_SHOWN]})
        return self._nothing("many_detectors", held=len(tickets))

    def _fits(self, name: str) -> Observation:
        cause, good, bad = self._cause(name), self._symptom.good, self._symptom.bad
        if cause.startswith(PATTERN):
            return _tested("no_rival", name, _CHECKS, True, source=None)
        if not (good and bad):
            return Observation(code="passing")
        if self._name == AUDIT:
            earlier = {each.ticket: each.earlier for each in self._records.held(bad.id_range, good.at)}
            old = max(sum(map(bool, earlier.values())) - good.counts["held"], 0)
            new = sum(not each for each in earlier.values())
            # A ticket that passed before and is held now was changed by something; a new one brought its own.
            fits = (new >= old or not self._is_rivalled(cause)) if cause == ARRIVALS else old > new
            return _tested("held_when", name, _CHECKS, fits, "held tickets", old=old, new=new)
        fallen = {ranking for ranking in ("bm25", "vectors") if fell(good, bad, ranking) <= 0.05}
        hurt, spared = _HURTS.get(cause, (None, None))
        fits = hurt in fallen and spared not in fallen if hurt else not fallen
        scores = {
            f"{ranking}_{when}": score(run, ranking, "hit@5")
            for ranking in ("bm25", "vectors")
            for when, run in (("before", good), ("after", bad))
        }
        if not fallen and hurt and not self._is_rivalled(cause):  # The fall is too small to tell either way.
            return Observation(code="rankings_unclear", facts=scores)
        return _tested("rankings", name, _CHECKS, fits, "rankings", **scores)

    def _is_rivalled(self, cause: str) -> bool:
        return bool(changes.before(self._records.runs, self._symptom).keys() - {cause})

    def _index_state(self) -> Observation:
        indexes, drawn = self._records.indexes(), []
        # Each load leaves the index built and usable, so either fault is newer than a fast measurement.
        is_timed = changes.is_real(self._symptom, _STATES)
        if not indexes.has_hnsw and self._records.plan():
            drawn.append(self._draw(NO_INDEX, "catalog", is_timed))
        if not indexes.index_scans:
            drawn.append(self._draw(SCANS_OFF, "settings", is_timed))
        tables = self._records.tables()
        if any(
            t.live + t.dead > _SOME_ROWS and (t.never_analysed or max(t.dead, t.changed) > t.live / 2)
            for t in tables
        ):
            drawn.append(self._draw(BLOAT, "table statistics", is_timed=False, share=0.5))
        return self._found("found", drawn) if drawn else self._nothing("indexes_sound")

    def _memory(self) -> Observation:
        sizes = self._records.indexes()
        facts = {"index_mb": sizes.index_bytes // _MB, "buffer_mb": sizes.buffer_bytes // _MB}
        facts["work_mb"] = sizes.work_bytes // _MB
        if sizes.index_bytes <= sizes.buffer_bytes:
            return self._nothing("memory_fits", **facts)
        drawn = self._draw(MEMORY, "settings", is_timed=False, share=0.5)
        return self._found("memory_short", [drawn], **facts)

    def _plan(self, name: str) -> Observation:
        cause, plan = self._cause(name), self._records.plan()
        if not plan:
            return Observation(code="no_plan")
        facts = {"vectors": plan.vectors, "ms": plan.ms, "read": plan.read, "cached": plan.cached}
        code = "plan_index" if plan.uses_index else "plan_scan"
        if cause in (NO_INDEX, SCANS_OFF):
            return _tested(code, name, _PLANS, not plan.uses_index, "plan", **facts)
        if cause == MEMORY:
            return _tested(code, name, _PLANS, plan.read > 0.1 * (plan.read + plan.cached), "plan", **facts)
        # The plan cannot show the other causes. It can only show that a plainer one is at work.
        sound = self._records.indexes()
        return _tested(code, name, _PLANS, sound.has_hnsw and sound.index_scans, None, **facts)

    def _episodes(self, name: str) -> Observation:
        cause, symptom = self._cause(name), self._symptom
        precedent = [Evidence(hypothesis=name, kind="precedent")]
        for earlier in self._approved:
            if earlier.cause.factors == {CAUSE: cause}:
                facts: dict[str, object] = {"investigation": earlier.investigation}
                return Observation(code="approved_before", facts=facts, evidence=precedent)
        verdict = {AUDIT: "barred", RETRIEVAL: "regressed"}.get(self._name)
        if verdict and symptom.good and cause in changes.SUSPECTS[self._name]:
            for good, bad in pairwise(run for run in symptom.runs if run.id <= symptom.good.id):
                began = bad.counts[verdict] and not good.counts[verdict]
                if began and changes.between(self._records.runs, cause, good, bad):
                    facts = {"start": bad.at.date()}
                    return Observation(code="failed_before", facts=facts, evidence=precedent)
        return Observation(code="no_precedent")

    def _cause(self, name: str) -> str:
        return self._investigation.hypotheses[name].factors[CAUSE]


def _tested(code: str, name: str, skill: str, fits: bool, source: str | None, **facts: object) -> Observation:
    """Record a test's result. Give `source` if it could show the cause at work, and not only fail to refute it."""
    evidence = [Evidence(hypothesis=name, kind="survived" if fits else "contradiction", sources=[skill])]
    if fits and source:
        evidence.append(Evidence(hypothesis=name, kind="support", sources=[source]))
    return Observation(code=code, facts=facts, evidence=evidence)
