"""The default planner: the probe that is expected to move the belief most. It needs no model."""

from collections.abc import Mapping, Sequence

from kb_assets.investigation.core.belief import Belief, belief_of
from kb_assets.investigation.core.protocols import Choice, Skill
from kb_assets.investigation.core.trail import Criterion, Investigation, Probe

_UNKNOWN_LEAD = 0.1
_NEVER_ALL_EXPLAINED = 0.05
_WITHOUT_EVIDENCE = 0.02  # The weight of a hypothesis that nothing backs, or that cannot be decided.
_FOR_THE_READER = 0.1  # A test of a criterion that is already met can still show a person something.


class MostInformative:
    name = "default"

    def choose(
        self, investigation: Investigation, skills: Mapping[str, Skill], probes: Sequence[Probe], tokens: int
    ) -> Choice:
        belief = belief_of(investigation)
        leads: dict[str, float] = {}
        for step in investigation.steps:
            leads |= step.observation.leads
        return Choice(max(probes, key=lambda probe: worth(probe, skills[probe.skill], belief, leads)))


def worth(probe: Probe, skill: Skill, belief: Belief, leads: Mapping[str, float]) -> float:
    """The chance that the probe tells something, times the confidence at stake, times the symptom's share."""
    if not (probe.hypothesis and skill.tests):
        explained = max((each.hypothesis.share for each in belief.values() if each.is_promising), default=0.0)
        # The rest is squared, because the smaller it is, the likelier it is to be noise.
        return leads.get(probe.skill, _UNKNOWN_LEAD) * max((1 - explained) ** 2, _NEVER_ALL_EXPLAINED)
    standing = belief[probe.hypothesis]
    stake = standing.standard.weights[skill.tests]
    if skill.tests in standing.met:
        stake *= _FOR_THE_READER
    elif skill.tests is Criterion.UNCONTRADICTED:
        stake += standing.confidence  # A refutation would take all of that away.
    weight = 1 if standing.is_promising else _WITHOUT_EVIDENCE
    return skill.odds * stake * standing.hypothesis.share * weight
