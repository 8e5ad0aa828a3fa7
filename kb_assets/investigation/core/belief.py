"""Confidence, computed from the evidence in a trail and from nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

from kb_assets.investigation.core.trail import Criterion, Hypothesis, Investigation, Standard

_EXACTNESS = 0.2  # Of two causes as sure, one that says more may explain this much less and still lead.


@dataclass
class Standing:
    name: str
    hypothesis: Hypothesis
    standard: Standard
    kinds: set[str] = field(default_factory=set)
    supports: list[frozenset[str]] = field(default_factory=list)
    survived: set[str] = field(default_factory=set)

    @property
    def is_backed(self) -> bool:
        return bool(self.kinds & {"correlation", "support"})

    @property
    def is_promising(self) -> bool:
        return self.is_alive and self.is_backed and "undecidable" not in self.kinds

    @property
    def met(self) -> list[Criterion]:
        holds = {
            Criterion.TEMPORAL: "correlation" in self.kinds,
            Criterion.INDEPENDENT: any(a.isdisjoint(b) for a, b in combinations(self.supports, 2)),
            # Neither of these says that a thing is happening now, so they add to evidence and are none alone.
            Criterion.PRECEDENT: self.is_backed and "precedent" in self.kinds,
            # This is earned by surviving probes, or the loop would reach its threshold before it had looked.
            Criterion.UNCONTRADICTED: self.is_backed
            and "contradiction" not in self.kinds
            and self.survived >= set(self.hypothesis.must_survive),
        }
        return [criterion for criterion in Criterion if holds[criterion]]

    @property
    def missing(self) -> list[Criterion]:
        return [criterion for criterion in Criterion if criterion not in self.met]

    @property
    def confidence(self) -> float:
        return min(1.0, round(sum((self.standard.weights[criterion] for criterion in self.met), 0.0), 6))

    @property
    def is_alive(self) -> bool:
        return not self.kinds & {"contradiction", "superseded"}


Belief = dict[str, Standing]


def belief_of(investigation: Investigation, steps: int | None = None) -> Belief:
    """Weigh each hypothesis by the evidence of the first `steps` steps, or of all of them."""
    belief = {
        name: Standing(name, hypothesis, investigation.standard)
        for name, hypothesis in investigation.hypotheses.items()
    }
    for step in investigation.steps[:steps]:
        for evidence in step.observation.evidence:
            standing = belief[evidence.hypothesis]
            standing.kinds.add(evidence.kind)
            if evidence.kind == "support" and evidence.sources:
                standing.supports.append(frozenset(evidence.sources))
            if evidence.kind == "survived":
                standing.survived.update(evidence.sources)
    return belief


def contenders(belief: Belief) -> Sequence[Standing]:
    """Rank the hypotheses that have evidence, the best first. A refuted one is out, whatever it had scored."""
    alive = [each for each in belief.values() if each.is_alive and each.confidence > 0]
    return sorted(
        alive, key=lambda s: (-s.confidence, -s.hypothesis.share - _EXACTNESS * len(s.hypothesis.factors))
    )


def leader(belief: Belief) -> Standing | None:
    return next(iter(contenders(belief)), None)


def confidence_of(belief: Belief) -> float:
    best = leader(belief)
    return best.confidence if best else 0.0
