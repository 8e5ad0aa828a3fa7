"""The skills for a question about tickets."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from kb_assets.investigation.core import rates
from kb_assets.investigation.core.protocols import Precedent, Skill
from kb_assets.investigation.core.trail import Criterion, Evidence, Investigation, Observation, Stop
from kb_assets.investigation.tickets import checks, rivals, survey
from kb_assets.investigation.tickets.correlation import is_spreading, judge, movers, without
from kb_assets.investigation.tickets.episodes import Past
from kb_assets.investigation.tickets.reports import (
    CUSTOMER,
    MODULE,
    TERM,
    VERSION,
    Desk,
    Factors,
    Report,
    is_code,
    key_of,
)
from kb_assets.investigation.tickets.survey import RIVALS, TIMELINE
from kb_assets.investigation.tickets.weeks import BASELINE_WEEKS, WEEK, Weeks

_SIMILAR = "similar_cases"
_SHOWN = 20
_SEARCHED = 3
_LESSER_HALF = 0.2  # With less on one side, it is one source and a few strays.


class TicketScope:
    def __init__(
        self,
        investigation: Investigation,
        desk: Desk,
        approved: Sequence[Precedent] = (),
        ticket: Report | None = None,
    ) -> None:
        """With a `ticket`, a cause must be one that the ticket has."""
        self._investigation, self._desk, self._approved, self._ticket = investigation, desk, approved, ticket
        self._pasts: dict[str, Past] = {}
        self.triage: dict[str, Callable[[], Observation]] = {
            **({"search": self._search} if ticket else {}),
            "volume": self._volume,
        }
        self.skills = {
            "new_terms": Skill(partial(self._split, TERM), "Words and error codes that rose this week."),
            "split_by_module": Skill(partial(self._split, MODULE), "Modules whose tickets rose."),
            "split_by_version": Skill(partial(self._split, VERSION), "Versions whose tickets rose."),
            "split_by_customer": Skill(partial(self._split, CUSTOMER), "Customers whose tickets rose."),
            RIVALS: Skill(
                self._rivals, "Whether something else explains the same tickets.", Criterion.UNCONTRADICTED
            ),
            TIMELINE: Skill(
                self._timeline, "Whether it rises so every month or year.", Criterion.UNCONTRADICTED, 0.7
            ),
            "spread": Skill(
                self._spread, "Whether separate customers or days each show it.", Criterion.INDEPENDENT, 0.9
            ),
            "earlier_episodes": Skill(
                self._episodes, "Approved causes and earlier weeks like it.", Criterion.PRECEDENT, 0.8
            ),
            "links": Skill(self._links, "Earlier tickets that its tickets cite.", Criterion.INDEPENDENT, 0.2),
            _SIMILAR: Skill(self._similar, "Solved cases like its tickets.", Criterion.INDEPENDENT, 0.25),
        }
        for name, skill in self.skills.items():
            if skill.tests and name != _SIMILAR:
                self.skills[name] = skill._replace(run=partial(self._unless_one_reporter, skill.run))

    @cached_property
    def _asked(self) -> Weeks:
        until = self._investigation.subject.until
        assert until
        reports = self._desk.between(until - (BASELINE_WEEKS + 1) * WEEK, until)
        return Weeks(reports, until, self._investigation.topic)

    @cached_property
    def weeks(self) -> Weeks:
        return self._asked.widened() if survey.is_part_of_a_wider_rise(self._asked) else self._asked

    def _volume(self) -> Observation:
        weeks = self._asked
        is_empty = not (weeks.now & weeks.topic).any()
        if not is_empty and weeks.baseline >= rates.FEWEST_WEEKS:
            return survey.volume(self._investigation, weeks, self._ticket)
        read = weeks.until - (0 if is_empty else BASELINE_WEEKS + 1) * WEEK
        last = max(self._desk.daily_totals(read), default=None)
        if is_empty:
            code = "empty_week_since" if last else "empty_week"
            return Observation(code=code, facts={"last": last}, stop=Stop.NOTHING_TO_EXPLAIN)
        facts = {"weeks": weeks.baseline, "needed": rates.FEWEST_WEEKS, "last": last}
        return Observation(code="gap" if last else "short_history", facts=facts, stop=Stop.NO_HISTORY)

    def _search(self) -> Observation:
        assert self._ticket
        match = self._desk.similar(self._ticket)
        if match.is_confident:
            return Observation(code="confident_match", tickets=match.cases, stop=Stop.PLAYBOOK)
        return Observation(code="no_confident_match", tickets=match.cases)

    def _split(self, kind: str) -> Observation:
        return survey.split(self._investigation, self.weeks, kind, self._ticket)

    def _factors(self, name: str) -> Factors:
        return self._investigation.hypotheses[name].factors

    def _reports(self, name: str) -> list[Report]:
        return self.weeks.of(self.weeks.matching(self._factors(name)) & self.weeks.now & self.weeks.first)

    def _unless_one_reporter(self, test: Callable[[str], Observation], name: str) -> Observation:
        """One person's tickets are one observation, however they are divided and however often it has happened."""
        hypothesis = self._investigation.hypotheses[name]
        if not hypothesis.is_one_reporters:
            return test(name)
        observation = _verdict("one_reporter", name, "undecidable")
        observation.facts = {each: hypothesis.facts[each] for each in ("count", "by_one")}
        return observation

    def _rivals(self, name: str) -> Observation:
        weeks, factors = self.weeks, self._factors(name)
        if not rivals.passes_in_part(weeks, factors):
            return _verdict("within_chance", name, "contradiction")
        account = rivals.best_account(weeks, factors)
        if self._ticket and not survey.could_have(self._ticket, account):
            return _verdict("not_this_ticket", name, "contradiction")
        if account.keys() == {VERSION} and judge(weeks, account).displaces:
            moved = movers(weeks, account)
            if moved.p_stayers_rose < 0.02 and moved.p_more > 0.05:
                return _verdict("other_versions_rose", name, "contradiction")
            if checks.is_a_migration(weeks, account):
                return _verdict("migration", name, "undecidable")
        is_narrower = all(key_of(k, account.get(k, "")) == key_of(k, value) for k, value in factors.items())
        if is_narrower and len(account) == len(factors):
            return _verdict("no_rival", name, "survived", RIVALS)
        better = self._investigation.draw(survey.hypothesis_of(weeks, account))
        return Observation(
            code="narrowed" if is_narrower else "confounded",
            facts={"by": better},
            evidence=[
                Evidence(hypothesis=name, kind="superseded" if is_narrower else "contradiction"),
                Evidence(hypothesis=better, kind="correlation"),
                Evidence(hypothesis=better, kind="survived", sources=[RIVALS]),
            ],
        )

    def _past(self, name: str) -> Past:
        """Read a hypothesis's history without its version, since the same fault comes back under a later one."""
        if name not in self._pasts:
            factors, until = self._factors(name), self.weeks.until
            signature = without(factors, VERSION) or factors
            reports = self._desk.matching(signature, until)
            shared = {each.reporter for each in reports if each.id in self.weeks.reporters.shared_tickets}
            self._pasts[name] = Past(
                [replace(each, reporter=None) if each.reporter in shared else each for each in reports],
                self._desk.daily_totals(until),
                self.weeks.of(self.weeks.now)[-1].opened_at.date(),
                repeats=CUSTOMER in factors,
                by_words=self.weeks.has_customers,
            )
        return self._pasts[name]

    def _timeline(self, name: str) -> Observation:
        past = self._past(name)
        if season := past.season(fewest_years=1 if _may_be_seasonal(self._factors(name)) else 2):
            return _verdict(f"{season}_habit", name, "contradiction")
        if not past.can_rule_out_a_habit():
            return Observation(code="habit_untested")
        days = Counter(report.opened_at.date() for report in self._reports(name))
        observation = _verdict("no_habit", name, "survived", TIMELINE)
        observation.facts = {"days": len(days), "peak_day": max(days, key=days.__getitem__, default=None)}
        return observation

    def _spread(self, name: str) -> Observation:
        factors = self._factors(name)
        # Without this test, both halves would share the luck that drew the hypothesis.
        if not rivals.passes_in_part(self.weeks, factors):
            return _verdict("within_chance", name, "contradiction")
        if VERSION in factors and checks.is_a_migration(self.weeks, factors):
            return _verdict("migration", name, "undecidable")
        by, halves = checks.halves(self.weeks, factors)
        least = max(2, _LESSER_HALF * sum(len(tickets) for tickets, _ in halves))
        evidence = [
            Evidence(hypothesis=name, kind="support", sources=[f"ticket {each}" for each in tickets])
            for tickets, rise in halves
            if len(tickets) >= least and rise.p <= 0.05
        ]
        facts = {f"{side}_half": len(tickets) for side, (tickets, _) in zip("ab", halves, strict=True)}
        code = f"spread_over_{by}" if len(evidence) == len(halves) else "one_source"
        return Observation(code=code, facts=facts, evidence=evidence)

    def _episodes(self, name: str) -> Observation:
        hypothesis = self._investigation.hypotheses[name]
        precedent = [Evidence(hypothesis=name, kind="precedent")]
        for earlier in self._approved:
            if checks.same_signature(hypothesis, earlier.cause):
                facts = {"investigation": earlier.investigation}
                return Observation(code="approved_before", facts=facts, evidence=precedent)
        factors, size = hypothesis.factors, hypothesis.facts
        several = CUSTOMER not in factors and len(self.weeks.values_in(self.weeks.now, CUSTOMER)) > 1
        # A version's own release is no earlier episode of it, and a flood of repeats is like no real rise.
        has_none = 2 * size["repeats"] > size["count"] and CUSTOMER in factors
        has_none |= factors.keys() == {VERSION} and is_spreading(self.weeks, factors[VERSION])
        now, seasonal = self._reports(name), _may_be_seasonal(factors)
        if has_none or not (found := self._past(name).episodes(1 + several, now, seasonal)):
            return Observation(code="no_precedent")
        start, expected, tickets = found[0]
        episode = {"episodes": len(found), "start": start, "count": len(tickets), "expected": expected}
        return Observation(code="episode", facts=episode, tickets=tickets[:_SHOWN], evidence=precedent)

    def _links(self, name: str) -> Observation:
        reports = {report.id: report for report in self._reports(name)}
        citing: dict[int, list[int]] = defaultdict(list)
        for ticket, target in self._desk.links(list(reports)):
            if target not in reports:
                citing[target].append(ticket)
        shared = {
            target: tickets
            for target, tickets in citing.items()
            if len({reports[each].customer or each for each in tickets}) >= 2
        }
        if not shared:
            return Observation(code="no_links")
        tickets = sorted({each for citers in shared.values() for each in citers})
        # It rests on the tickets that cite, so it is not independent of a count that has them too.
        support = Evidence(hypothesis=name, kind="support", sources=[f"ticket {each}" for each in tickets])
        facts = {"citing": len(tickets)}
        return Observation(code="links", facts=facts, tickets=sorted(shared)[:_SHOWN], evidence=[support])

    def _similar(self, name: str) -> Observation:
        """Look for a fix to try. That is no evidence, since search finds something like almost any ticket."""
        own = set(self._investigation.hypotheses[name].tickets)
        found = (
            case for report in self._reports(name)[-_SEARCHED:] for case in self._desk.similar(report).cases
        )
        cases = [case for case, n in Counter(found).most_common(_SEARCHED) if n > 1 and case not in own]
        return Observation(code="similar" if cases else "nothing_similar", tickets=cases)


def _may_be_seasonal(factors: Factors) -> bool:
    """Whether a like week a year ago may mean a season. For a version or an error code it is a precedent."""
    return VERSION not in factors and not is_code(factors.get(TERM, ""))


def _verdict(code: str, name: str, kind: str, *sources: str) -> Observation:
    evidence = Evidence.model_validate({"hypothesis": name, "kind": kind, "sources": sources})
    return Observation(code=code, evidence=[evidence])
