"""When two investigations have found one cause, and which tickets a cause covers."""

from datetime import timedelta

import pytest

from kb_assets.investigation.causes import WITHDRAWN, Finding, same_cause, same_occasion
from kb_assets.investigation.core.trail import Hypothesis, Subject
from kb_assets.investigation.tickets.reports import Report
from kb_assets_tests.investigation.weeks import UNTIL

WEEK = [
    *(Report(n, UNTIL, ("acme", "bravo")[n % 2], "folha", "10.2", text="Erro ZX-4471") for n in range(10)),
    *(Report(n, UNTIL, "cedro", "fiscal", "10.2", text="Erro NF-539") for n in range(10, 22)),
    *(Report(n, UNTIL, "cedro", "folha", "10.1", text="Dúvida") for n in range(22, 25)),
]
WHOLE = {"module": "folha", "term": "ZX-4471", "version": "10.2"}


def found(factors, *scope, topic=None):
    within = [each for each in WEEK if not scope or each.customer in scope]
    reports = [each for each in within if all(each.has(*factor) for factor in factors.items())]
    return Finding(factors, topic, frozenset(scope) or None, frozenset(each.id for each in reports), reports)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (found(WHOLE), found({"term": "zx-4471"}), True),
        (found(WHOLE), found({"module": "Folha"}), True),
        (found(WHOLE), found({"term": "ZX-4471"}, "acme"), True),
        (found(WHOLE, "acme"), found(WHOLE, "bravo"), False),
        (found(WHOLE), found({"version": "10.2"}), False),
        (found(WHOLE), found({"term": "NF-539", "version": "10.2"}), False),
        (found({"term": "NF-539"}), found({"customer": "cedro"}), False),
        (found({"term": "ZX-4471", "customer": "bravo"}), found({"term": "ZX-4471"}, "acme"), False),
        (found({"term": WITHDRAWN}), found({"term": WITHDRAWN}), False),
    ],
)
def test_twins_are_known_by_their_factors_or_their_tickets(one, other, same):
    assert same_cause(one, other) == same_cause(other, one) == same


@pytest.mark.parametrize(
    ("factors", "ticket", "fits"),
    [
        (WHOLE, {"text": "deu zx-4471 de novo"}, True),
        (WHOLE, {"text": "ZX-4471", "module": "fiscal"}, False),
        (WHOLE, {"text": "ZX-44710", "module": "folha", "version": "10.2"}, False),
        ({"module": "folha"}, {"module": "FOLHA"}, True),
        ({"module": "folha"}, {"text": "folha"}, False),
        ({"term": "ZX-4471", "customer": "acme"}, {"text": "ZX-4471"}, False),
    ],
)
def test_a_ticket_with_the_term_may_lack_a_label_but_not_have_another(factors, ticket, fits):
    assert found(factors).fits(Report(99, UNTIL, **ticket)) == fits


def test_a_version_blamed_for_one_topic_covers_no_other():
    cause = found({"version": "10.2"}, topic=Hypothesis(factors={"module": "folha"}))
    assert [cause.fits(WEEK[n]) for n in (0, 10)] == [True, False]


def test_an_occasion_is_overlapping_weeks_or_one_event_of_the_platform():
    week = Subject(kind="spike", until=UNTIL)
    later = [Subject(kind="ticket", until=UNTIL + timedelta(days=n)) for n in (-7, -6, 1, 7)]
    assert [same_occasion(week, each) for each in later] == [False, True, True, False]
    checks = [Subject(kind="check", check="leak_audit", run=n) for n in (4, 5)]
    assert [same_occasion(checks[0], each) for each in (*checks, week)] == [True, False, False]
