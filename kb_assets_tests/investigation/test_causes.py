"""What the ticket skills blame, and what they must not."""

from datetime import datetime

import numpy as np
import pytest
from scipy import stats

from kb_assets.investigation.core import rates
from kb_assets.investigation.core.belief import belief_of, leader
from kb_assets.investigation.core.protocols import Precedent
from kb_assets.investigation.core.trail import Hypothesis, Stop
from kb_assets.investigation.tickets.reports import Report, is_code, not_repeated
from kb_assets_tests.investigation.memory import MemoryDesk, examine
from kb_assets_tests.investigation.weeks import ERROR, UNTIL, filed, history, incident

PAST = history(26, 24)
FOLHA = {"module": "folha", "term": "ZX-4471"}


def verdict(*tickets, past=PAST, approved=()):
    found = examine(MemoryDesk([*past, *(each for some in tickets for each in some)]), UNTIL, approved)
    best = leader(belief_of(found))
    return (best.hypothesis.factors, best.confidence) if best else ({}, 0)


def flood(how_many, **fields):
    told = {"title": "Impressora parada", "description": f"A impressora do caixa parou. {ERROR}"}
    return filed(how_many, client="acme", module="fiscal", **told, **fields)


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (incident(), FOLHA),
        (filed(15, says=ERROR), {"term": "ZX-4471"}),
        (filed(30, seed=1, module="estoque"), {"module": "estoque"}),
        (filed(20, seed=1, client="delta"), {"customer": "delta"}),
        (filed(30, seed=1, version="10.2"), {"version": "10.2"}),
        (incident(version="10.2"), FOLHA | {"version": "10.2"}),
        (incident(version=None, module=None), {"term": "ZX-4471"}),
        (incident() + flood(40), FOLHA),
    ],
)
def test_the_planted_cause_leads_and_tops_out_without_a_precedent(extra, cause):
    assert verdict(filed(24), extra) == (cause, 0.8)


def test_a_version_that_everyone_has_just_moved_to_is_not_blamed():
    assert verdict(filed(24, version="10.2")) == ({}, 0)
    assert verdict(filed(24, version="10.2"), incident(version="10.2")) == (FOLHA, 0.8)
    assert verdict(filed(60, version="10.2"))[1] < 0.65


@pytest.mark.parametrize("week", [filed(24), filed(70), filed(6), filed(24, says="Enviado pelo aplicativo.")])
def test_an_ordinary_busy_calm_or_reworded_week_has_no_cause(week):
    assert verdict(week) == ({}, 0)


def test_one_customers_repeats_are_one_observation():
    assert verdict(filed(24), flood(40)) == ({"customer": "acme"}, 0.5)


@pytest.mark.parametrize("client", [None, "acme"])
def test_like_reports_are_no_repeats_where_customers_cannot_be_told_apart(client):
    past, week = ([each | {"client": client} for each in some] for some in (PAST, filed(24) + flood(40)))
    factors, confidence = verdict(week, past=past)
    assert (factors["term"], confidence) == ("ZX-4471", 0.8)


def test_the_desks_duplicate_links_are_repeats_from_either_end():
    reports = [
        Report(n, UNTIL, title="Caixa parado", duplicates={1: [2], 4: [3]}.get(n, ())) for n in range(5)
    ]
    assert not_repeated(reports, [0] * 5, by_words=False) == [True, True, False, True, False]


def test_a_precedent_is_an_episode_or_an_approval_with_the_same_signature():
    week = filed(24), incident(version="10.2")
    assert verdict(*week, incident(ago=15))[1] == 1.0
    assert verdict(*week, filed(14, 15, "Aparece QY-9002 quando salvo.", module="folha"))[1] == 0.8
    assert verdict(filed(24), filed(30, seed=1, module="folha"), incident(ago=15), incident(ago=15))[1] == 0.8
    for module, confidence in (("folha", 1.0), ("fiscal", 0.8)):
        earlier = Hypothesis(factors=FOLHA | {"module": module, "version": "9"}, terms=["zx-4471"])
        assert verdict(*week, approved=[Precedent(1, earlier)])[1] == confidence


def test_the_start_of_an_incident_is_not_its_own_precedent():
    assert verdict(filed(24), incident(), incident(ago=1)) == (FOLHA, 0.8)


def test_a_monthly_or_yearly_habit_is_no_incident():
    rush = [filed(30, ago, seed=1, module="folha") for ago in (0, 4, 9, 13, 17, 22)]
    assert verdict(filed(24), *rush[:3], past=history(10, 24)) == ({}, 0)
    assert verdict(filed(24), *rush) == ({}, 0)
    assert verdict(filed(24), rush[0], filed(30, 52, seed=1, module="folha"), past=history(56, 24)) == ({}, 0)


def test_an_ordinal_is_no_code():
    assert not any(map(is_code, ("13º", "13o", "13.º", "2ª-via", "21st", "error", "boleto")))
    assert all(map(is_code, ("ZX-4471", "539", "404a", "TypeError", "Exception", "id_nota")))


def test_one_earlier_year_makes_a_season_of_a_word_and_two_make_one_of_a_code():
    past = history(106, 9)
    bonus = [filed(14, ago, "Sobre o 13º.", module="folha") for ago in (0, 52)]
    assert verdict(filed(9), *bonus, past=history(56, 9)) == ({}, 0)
    assert verdict(filed(9), incident(), incident(52), past=past) == (FOLHA, 1)
    assert verdict(filed(9), incident(), incident(52), incident(104), past=past) == ({}, 0)


def test_a_habit_that_could_not_be_ruled_out_earns_nothing():
    assert verdict(filed(24), incident(), past=history(3, 24)) == (FOLHA, 0.65)
    rush = [filed(40, ago, seed=1, module="folha") for ago in (0, 4)]
    assert verdict(filed(24), *rush, past=history(7, 24)) == ({"module": "folha"}, 0.65)


@pytest.mark.parametrize(("earlier", "confidence"), [([4], 0.8), ([13], 0.8), ([13, 26], 0), ([16], 1)])
def test_a_modules_peak_a_month_or_a_quarter_back_is_no_precedent(earlier, confidence):
    rush = [filed(30, ago, seed=1, module="folha") for ago in (0, *earlier)]
    assert verdict(filed(24), *rush, past=history(30, 24))[1] == confidence


def test_too_little_history_and_an_empty_week_are_said_to_be_so():
    assert examine(MemoryDesk(filed(9, 1) + incident()), UNTIL).stop is Stop.NO_HISTORY
    assert examine(MemoryDesk(PAST), UNTIL).stop is Stop.NOTHING_TO_EXPLAIN
    assert examine(MemoryDesk([]), datetime.now(UNTIL.tzinfo)).stop is Stop.NOTHING_TO_EXPLAIN


def test_the_tests_agree_with_scipy():
    assert rates.more_often(9, 12, 3, 40) == pytest.approx(
        stats.fisher_exact([[9, 3], [3, 37]], "greater")[1]
    )
    assert rates.tail(12, 4.0, 3.0) == pytest.approx(stats.nbinom.sf(11, 3, 3 / 7))


def test_chance_alone_seldom_passes_however_many_groups_are_tried():
    draw, passed = np.random.default_rng(0), 0
    for _ in range(200):
        weeks = draw.poisson(draw.gamma(15, 1 / 15, (27, 1)) * draw.gamma(1, 3, 100)).astype(float)
        _, p = rates.rise_in_groups(weeks[:-1], weeks[:-1].sum(axis=1), weeks[-1], weeks[-1].sum())
        passed += rates.allow_for_trials(p.min(), len(p), []) <= 0.01
    assert passed <= 5


def test_a_desk_whose_every_week_has_a_surprise_needs_a_greater_one():
    assert rates.allow_for_trials(1e-7, 10, []) < 0.01 < rates.allow_for_trials(1e-7, 10, [1e-5, 1e-8] * 6)
