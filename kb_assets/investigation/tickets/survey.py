"""The looks that draw hypotheses from a week: its volume, and its split by one kind of value."""

from kb_assets.investigation.core import rates
from kb_assets.investigation.core.belief import belief_of, contenders
from kb_assets.investigation.core.trail import Evidence, Hypothesis, Investigation, Observation
from kb_assets.investigation.tickets import rivals
from kb_assets.investigation.tickets.checks import is_one_reporters
from kb_assets.investigation.tickets.correlation import Verdict, excess, judge
from kb_assets.investigation.tickets.reports import (
    CUSTOMER,
    MODULE,
    TERM,
    VERSION,
    Factors,
    Report,
    is_code,
    is_everyday,
)
from kb_assets.investigation.tickets.weeks import Rise, Weeks

RIVALS, TIMELINE = "rivals", "volume_over_time"
_JUDGED = 30
_DRAWN = 3
_WORTH_A_THOUGHT = 0.05
_SPIKE, _BUSY = 0.01, 0.1
_KEPT_TICKETS = 200
_LEAST_SHARE = 0.15


def total_rise(weeks: Weeks) -> Rise:
    return weeks.rise(weeks.topic, weeks.first)


def is_a_spike(weeks: Weeks, alpha: float = _SPIKE) -> bool:
    """Tell whether the total rose, with or without repeats. A flood of them is a spike; one person's batch is not."""
    rises = (total_rise(weeks), weeks.rise(weeks.topic, weeks.unbatched))
    return any(rise.count >= rates.FEWEST_TICKETS and rise.p <= alpha for rise in rises)


def is_part_of_a_wider_rise(weeks: Weeks) -> bool:
    """Whether a subject rose because of something that rose in the whole desk, of which it shows only a slice."""
    if weeks.topic.all() or weeks.rise(weeks.topic, weeks.everything).p > _BUSY:
        return False
    wide = weeks.widened()
    return any(
        judge(wide, factors).passes and wide.bears_on_the_subject(factors)
        for kind in (TERM, MODULE, VERSION, CUSTOMER)
        for factors in _candidates(wide, kind, None)[:_JUDGED]
    )


def _candidates(weeks: Weeks, kind: str, ticket: Report | None) -> list[Factors]:
    values = [v for v in weeks.scan(kind).values if not ticket or ticket.has(kind, v)]
    return [{kind: value} for value in values if kind != TERM or not is_everyday(value)]


def volume(investigation: Investigation, weeks: Weeks, ticket: Report | None = None) -> Observation:
    week = weeks.now & weeks.topic
    rise = weeks.rise(weeks.topic, weeks.everything)
    busiest = [
        max(weeks.values_in(weeks.topic & (weeks.week == n), CUSTOMER).values(), default=0)
        for n in range(weeks.baseline + 1)
    ]
    repeats = weeks.series(weeks.topic & weeks.repeated)
    is_concentrated = busiest[-1] >= rates.FEWEST_TICKETS and any(
        series[-1] > 1.2 * sorted(series[:-1])[int(0.85 * weeks.baseline)] + 1
        for series in (busiest, repeats)
    )
    known = weeks.values_in(weeks.week < weeks.baseline - 1, VERSION)
    has_release = any(
        count >= rates.FEWEST_TICKETS and not known[version]
        for version, count in weeks.values_in(week, VERSION).items()
    )

    def filled(kind: str) -> float:
        """Rate how much a split by this label can find: it needs labelled tickets whose labels differ."""
        if len(weeks.values_in(weeks.topic, kind)) < 2 or (ticket and not ticket.label(kind)):
            return 0.0
        return 0.5 + 0.5 * float((weeks.labelled(kind) & week).sum() / week.sum())

    by_one = weeks.reporters.most_by_one(week)
    code = "spike" if is_a_spike(weeks) else "no_spike"
    if code == "no_spike" and rise.p <= _SPIKE and by_one >= rates.FEWEST_TICKETS:
        code = "batch"
    drawn = [investigation.draw(hypothesis_of(weeks, factors)) for factors in _batch(weeks, ticket)]
    return Observation(
        code=code,
        evidence=[each for name in drawn for each in correlation(investigation, name)],
        facts={
            "by_one": by_one,
            "count": rise.count,
            "expected": rise.expected,
            "p": rise.p,
            "open": sum(report.is_open for report in weeks.of(week)),
            "repeats": int(repeats[-1]),
            "busiest": busiest[-1],
            "weekly": weeks.series(weeks.topic).astype(int).tolist(),
        },
        leads={
            "new_terms": 0.6,
            "split_by_module": 0.5 * filled(MODULE),
            "split_by_version": (0.55 if has_release else 0.4) * filled(VERSION),
            "split_by_customer": (0.55 if is_concentrated else 0.15) * filled(CUSTOMER),
        },
    )


def _batch(weeks: Weeks, ticket: Report | None) -> list[Factors]:
    """Say what the busiest reporter's tickets are about, if that rose. No split would, as few of them count."""
    week = weeks.now & weeks.topic
    own = weeks.reporters.busiest(week) & week
    least = max(rates.FEWEST_TICKETS, own.sum() / 2)
    found = []
    for kind in (MODULE, CUSTOMER, TERM):
        for value, count in weeks.values_in(own, kind).items():
            if count < least or (kind == TERM and is_everyday(value)):
                continue
            rise = weeks.rise(weeks.matching({kind: value}), weeks.everything)
            has_risen = rise.is_sizeable and rise.p * weeks.scan(kind).tried <= rates.ALPHA
            if has_risen and (not ticket or ticket.has(kind, value)):
                found.append((not (kind == TERM and is_code(value)), rise.p, kind, value))
    best = ({kind: value} for *_, kind, value in sorted(found)[:1])
    return [factors for factors in best if is_one_reporters(weeks, factors)]


def correlation(investigation: Investigation, name: str) -> list[Evidence]:
    """Give what a rise earns. One reporter's cannot be told from planned work, so the search goes on."""
    rose = [Evidence(hypothesis=name, kind="correlation")]
    is_alone = investigation.hypotheses[name].is_one_reporters
    return [*rose, Evidence(hypothesis=name, kind="undecidable")] if is_alone else rose


def split(investigation: Investigation, weeks: Weeks, kind: str, ticket: Report | None) -> Observation:
    scan = weeks.scan(kind)
    candidates = list(filter(weeks.bears_on_the_subject, _candidates(weeks, kind, ticket)[:_JUDGED]))
    judged = [(factors, judge(weeks, factors)) for factors in candidates]
    if kind == VERSION and not any(verdict.passes for _, verdict in judged):
        judged += _within_modules(weeks, candidates[:_DRAWN], ticket)
    standing = [each for each in contenders(belief_of(investigation)) if RIVALS in each.survived]
    passing = [factors for factors, verdict in judged if verdict.passes]
    # Each pair is a cause that stands, and a rise that is only that cause seen from another side.
    known = [(each.name, f) for each in standing for f in passing if _explains(weeks, each.hypothesis, f)]
    explained = [factors for _, factors in known]
    judged = [
        (f, verdict) for f, verdict in judged if verdict.rise.p <= _WORTH_A_THOUGHT and f not in explained
    ]
    drawn: list[tuple[Factors, Verdict]] = []
    for factors, verdict in sorted(judged, key=lambda each: (not each[1].passes, each[1].rise.p)):
        if len(drawn) == _DRAWN:
            break
        # The words of one message rise together, and are one hypothesis.
        own = weeks.matching(factors) & weeks.now
        half = min(own.sum(), verdict.rise.excess) / 2
        if any((own & weeks.matching(other)).sum() >= half for other, _ in drawn):
            continue
        if kind == TERM and verdict.passes:
            quoted = {TERM: rivals.best_spelling(weeks, factors[TERM])}
            if not ticket or could_have(ticket, quoted):
                factors, verdict = quoted, judge(weeks, quoted)
        drawn.append((factors, verdict))

    names = [investigation.draw(hypothesis_of(weeks, factors)) for factors, _ in drawn]
    passed = [name for name, (_, verdict) in zip(names, drawn, strict=True) if verdict.passes]
    facts: dict[str, object] = {"tried": scan.tried if scan.values else 0}
    code = "nothing_rose"
    if drawn:
        best = drawn[0][1]
        facts = {"best": names[0], "count": best.rise.count, "expected": best.rise.expected}
        facts |= {"p": best.p, "tried": best.tried, "drawn": names}
        code = "rose" if best.passes else "only_moved" if best.displaces else "could_be_chance"
    if known and not passed:
        code, facts = "already_explained", {"by": known[0][0], "drawn": names}
    is_explained = any(each.hypothesis.share >= 0.5 for each in standing)
    return Observation(
        code=code,
        facts=facts,
        evidence=[each for name in passed for each in correlation(investigation, name)],
        narrows=not passed and not is_explained and is_a_spike(weeks, _BUSY),
    )


def _explains(weeks: Weeks, known: Hypothesis, factors: Factors) -> bool:
    """Whether a rise is mostly the tickets of a cause that already stands, seen from another side."""
    return excess(weeks, factors, ~weeks.matching(known.factors)) < excess(weeks, factors) / 2


def _within_modules(
    weeks: Weeks, versions: list[Factors], ticket: Report | None
) -> list[tuple[Factors, Verdict]]:
    """Find the modules that rose within one version, which the totals of either would hide."""
    cells = [
        {MODULE: module, **version}
        for version in versions
        for module, count in weeks.values_in(weeks.matching(version) & weeks.now, MODULE).most_common(_JUDGED)
        if count >= rates.FEWEST_TICKETS and (not ticket or ticket.has(MODULE, module))
    ]
    return [
        (cell, verdict)
        for cell in cells
        if (verdict := judge(weeks, cell)).passes
        and rivals.is_enriched(weeks, {MODULE: cell[MODULE]}, VERSION, cell[VERSION])
    ]


def hypothesis_of(weeks: Weeks, factors: Factors) -> Hypothesis:
    group = weeks.matching(factors)
    reports, verdict, total = weeks.of(group & weeks.now), judge(weeks, factors), total_rise(weeks)
    added = min(excess(weeks, factors), weeks.rise(group, ~weeks.repeated).excess)
    # Where the total has not surely risen, there is nothing else to explain; unless this one is all repeats.
    whole = total.excess if total.p <= rates.ALPHA else verdict.rise.excess if CUSTOMER in factors else added
    week, is_alone = group & weeks.now, is_one_reporters(weeks, factors)
    expected = (weeks.rise(group, weeks.everything) if is_alone else verdict.rise).expected
    return Hypothesis(
        factors={kind: weeks.written(kind, value) for kind, value in factors.items()},
        terms=rivals.companions(weeks, factors) if verdict.rise.is_sizeable else [],
        tickets=[report.id for report in reports][-_KEPT_TICKETS:],
        share=round(min(1.0, max(_LEAST_SHARE, added / max(whole, 1))), 3),
        facts={
            "count": len(reports),
            "expected": round(expected, 1),
            "open": sum(report.is_open for report in reports),
            "repeats": int((group & weeks.now & weeks.repeated).sum()),
            "customers": len({report.customer for report in reports} - {None}),
            "reporters": weeks.reporters.count(week),
            "by_one": weeks.reporters.most_by_one(week),
            "shared": sum(report.id in weeks.reporters.shared_tickets for report in reports),
            "one_reporter": is_alone,
            "weekly": weeks.series(group & weeks.asked).astype(int).tolist(),
        },
        must_survive=[RIVALS, TIMELINE],
    )


def could_have(ticket: Report, factors: Factors) -> bool:
    return all(
        ticket.has(kind, value) or (kind != TERM and not ticket.label(kind))
        for kind, value in factors.items()
    )
