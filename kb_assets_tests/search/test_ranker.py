"""The answer key, the ranker's fit, its confidence and the retrieval check."""

import random
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from kb_assets.pipeline.status import read_status
from kb_assets.pipeline.step import Task
from kb_assets.search.decision import BUILT_IN, Calibration
from kb_assets.search.ranker import Ranker
from kb_assets.search.rankings import RANKINGS
from kb_assets.search.shown.suggestions import answer as suggest
from kb_assets.search.training import metrics
from kb_assets.search.training.answer_key import ask_all, read_pairs
from kb_assets.search.training.calibration import label_free, refine
from kb_assets.search.training.evaluation import evaluate, stored_models
from kb_assets.search.training.examples import Example, examples
from kb_assets.search.training.ranker_fit import choose, split
from kb_assets_tests.support import HISTORY, on, said, ticket

CHECK = Task("vetor/avaliacao", None, 1)
BUILT_IN_WEIGHTS = BUILT_IN.without_meaning.ranking


def desk():
    """Twelve recurring problems. Agents cite a problem's first ticket, against the built-in taste for new ones."""
    draw = random.Random(7)
    words = [f"{a}{b}{c}ex" for a in "bcdfg" for b in "aeiou" for c in "lmnpr"]
    topics = [draw.sample(words, 6) for _ in range(12)]
    for number in range(260):
        topic = number % 12
        vague = number >= 12 and draw.random() < 0.3
        told = draw.sample(words if vague else topics[topic], 4) + draw.sample(words, 2)
        yield ticket(
            number,
            " ".join(told[:2]),
            f"Falha em {' '.join(told[2:])}.",
            links=[{"to": topic}] if number >= 12 else [],
            **on(date(2022, 1, 1) + timedelta(days=3 * number)),
        )


@pytest.fixture(scope="module")
def taught(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("taught")) as base:
        base.done = base.load(list(desk()))
        yield base


def invented(count, decisive, seed=0):
    """Questions whose right candidate is the one with the highest `decisive` feature, give or take noise."""
    draw = np.random.default_rng(seed)
    for day in range(count):
        features = {name: draw.random(20) for name in [*BUILT_IN_WEIGHTS, "whole_coverage", "unknown_words"]}
        right = np.arange(20) == np.argmax(features[decisive] + 0.1 * draw.random(20))
        yield Example(datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=day), features, right)


def test_the_question_is_the_original_complaint_without_its_citation(base):
    later = {"original_description": "Igual ao chamado 101 e ao SUP-101, erro NFE-539", **on("2024-05-01")}
    still_open = {"opened_at": "2024-01-01T09:00:00Z", "closed_at": "2024-12-01T09:00:00Z"}
    base.load(
        [
            HISTORY[0],
            ticket(2, links=[{"to": 4}], **on("2024-02-01")),
            ticket(3, **still_open),
            ticket(4, messages=[said("Ver chamado 3.")], **later),
            ticket(5, messages=[said("Ver chamado 3.")], **on("2024-06-01")),
        ]
    )
    (pair,) = read_pairs(base.database, 10)
    assert (pair.ticket, pair.answers, pair.question.before) == (4, {101, 2}, pair.asked_at)
    assert "101" not in pair.question.text
    assert "NFE-539" in pair.question.text
    assert pair.official.text == "O relatório de vendas sai em branco."
    assert evaluate(base.database, 10)["descriptions"]["scores"].keys() == {"original", "official"}


def test_features_know_nothing_that_happened_after_the_question(taught):
    pairs = [pair for pair in read_pairs(taught.database, 1000) if pair.answers == {0}]
    found = [
        (n, example) for n, example in enumerate(examples(taught.database, pairs)) if example.right.any()
    ]
    assert len(found) > 10
    for earlier_citations, example in found:
        (cited,), (age,) = (np.expm1(example.features[name][example.right]) for name in ("cited", "age"))
        assert cited == pytest.approx(earlier_citations)
        assert age == pytest.approx(36 * (earlier_citations + 1) - 9 / 24)
    assert max(taught.search("falha", k=200, before="2022-02-01T00:00:00Z")) == 10


def test_a_load_fits_the_ranker_on_earlier_questions_and_eval_asks_only_later_ones(taught):
    assert (taught.done["key_questions"], taught.done["held_out"], taught.done["ranker_replaced"]) == (
        248,
        62,
        1,
    )
    (stored,) = taught.column("SELECT ordenador FROM pronto.modelo WHERE ativo")
    assert stored["weights"]["cited"] > BUILT_IN_WEIGHTS["cited"]
    report = evaluate(taught.database, 1000)
    assert (report["trained_on"], report["questions"]) == (186, 62)
    assert report["rankings"]["bm25"]["mrr_gap"][1] < 0
    assert report["citation_ages"]["suggested_cutoff"] < date(2022, 6, 1)


def test_the_level_for_showing_does_not_depend_on_the_ranker_that_was_stored_before(taught):
    models, ranker = stored_models(taught.database)
    assert label_free(taught.database, "portuguese", models, ranker).level == ranker.calibration.level


def test_training_sees_the_score_and_the_chance_that_serving_ranks_by(taught):
    def serve(pair, query):
        return RANKINGS["learned"](query, 100), suggest(query, 5, "learned", taught.settings).suggestions

    _, ranker = stored_models(taught.database)
    pairs = read_pairs(taught.database, 8)
    trained, served = examples(taught.database, pairs), ask_all(taught.database, pairs, serve)
    assert any(shown for _, shown in served)
    for pair, example, (ranked, shown) in zip(pairs, trained, served, strict=True):
        rating, tickets = ranker.rate(example.features), [ticket for ticket, _ in ranked]
        assert [score for _, score in ranked] == rating.scores[rating.order[:100]].tolist()
        assert np.isin(tickets, list(pair.answers)).tolist() == example.right[rating.order[:100]].tolist()
        for each in shown:
            places = [rating.order[tickets.index(ticket)] for ticket in (each.ticket, *each.duplicates)]
            assert each.score == pytest.approx(rating.scores[places].max(), abs=1e-6)
            assert each.chance == pytest.approx(
                rating.chance_of_a_hit * rating.shares[places].sum(), abs=1e-3
            )


def test_an_answer_carries_its_bands_measured_hit_rate(taught):
    bands = {band.name: band for band in stored_models(taught.database)[1].calibration.bands}
    assert bands["high"].hit_rate > bands["low"].hit_rate
    first = next(desk())
    answer = taught.suggest(first["description"], title=first["title"], before="2024-03-01")
    assert (answer.suggestions[0].ticket, answer.confidence) == (0, "high")
    assert (answer.hit_rate, answer.measured_on) == (bands["high"].hit_rate, bands["high"].questions)
    assert answer.suggestions[0].chance > 0.5


@pytest.mark.integration
def test_the_check_passes_on_an_unchanged_base_and_fails_on_a_real_regression(taught):
    assert [taught.run(CHECK)["regressed"] for _ in range(2)] == [0, 0]
    (sound,) = taught.column("SELECT ordenador::text FROM pronto.modelo")
    taught.rows("""UPDATE pronto.modelo SET ordenador = ordenador || '{"weights": {"age": -1, "bm25": 1}}'""")
    try:
        assert [taught.run(CHECK)["regressed"] for _ in range(2)] == [1, 1]
        assert taught.run(CHECK, by_sensor=True)["regressed"]
        assert any("retrieval check failed" in each for each in read_status(taught.database)["warnings"])
    finally:
        taught.rows("UPDATE pronto.modelo SET ordenador = %s", [sound])


def test_a_check_that_broke_off_is_run_again_and_a_recent_pass_can_be_reused(taught):
    taught.rows("INSERT INTO controle.execucao (passo) VALUES ('vetor/avaliacao')")
    assert [task.step for task in taught.plan()] == ["vetor/indice"]
    measured = taught.run(CHECK)
    assert taught.plan() == []
    reused = taught.run(CHECK, by_sensor=True)
    assert (reused["reused"], reused["questions"]) == (1, measured["questions"])


@pytest.mark.integration
def test_a_load_that_changes_little_neither_measures_nor_fits_again(server, taught, tmp_path):
    tickets = list(desk())
    with server.copy_of(taught, tmp_path) as base:
        base.run(CHECK)
        for count, is_reused in ((2, True), (10, False)):
            for each in tickets[:count]:
                each["title"] += " urgente"
            base.load(tickets)
            assert ["reused" in base.run(CHECK) for _ in range(2)] == [is_reused, False]

        for word, is_fitted in (("urgente", False), ("Falha", True)):
            base.write_rules(f'[[remove]]\nwords = ["{word}"]\n')
            done = base.load(tickets)
            assert done["chunks_embedded"] >= 10
            assert ("key_questions" in done, base.plan()) == (is_fitted, [])


def test_a_history_of_a_few_tickets_keeps_what_is_built_in(loaded):
    assert stored_models(loaded.database)[1] == Ranker(calibration=Calibration(level=BUILT_IN.level))


def test_a_fit_finds_the_feature_that_decides():
    ranker, replaced = choose(Ranker(), *split(list(invented(400, "confirmed"))))
    assert replaced
    assert max(ranker.weights, key=ranker.weights.get) == "confirmed"


def test_a_fit_that_is_worse_on_the_held_out_questions_does_not_replace_the_old():
    old = Ranker(weights={"bm25": 1})
    assert choose(old, list(invented(300, "confirmed")), list(invented(100, "bm25", seed=1))) == (old, False)


def test_questions_that_trained_the_old_ranker_never_judge_it():
    every = list(invented(100, "bm25"))
    assert [len(part) for part in split(every)] == [75, 25]
    assert [len(part) for part in split(every, every[89].asked_at)] == [90, 10]


def test_too_few_held_out_questions_measure_no_band():
    ranker = Ranker(weights={"bm25": 9, "age": 6})
    few, many = (refine(ranker, *split(list(invented(count, "bm25")))) for count in (100, 800))
    assert [band.hit_rate for band in few.bands] == [None] * 3
    assert many.bands[0].hit_rate < many.bands[2].hit_rate


@pytest.mark.parametrize(("level", "lowers"), [(3, True), (-3, False)])
def test_citations_can_lower_the_bar_but_not_raise_it(level, lowers):
    ranker = Ranker(weights={"bm25": 9}, calibration=Calibration(level={"words": level}))
    shift = refine(ranker, list(invented(150, "bm25")), []).shift
    assert shift > 0 if lowers else shift == 0


@pytest.mark.parametrize(("helped", "sign"), [(True, 1), (False, -1)])
def test_verdicts_move_the_bar_either_way_and_more_of_them_move_it_further(helped, sign):
    ranker = Ranker(calibration=Calibration(level={"words": 0.6}))
    verdicts = [each._replace(right=each.right & helped) for each in invented(200, "bm25")]
    assert (
        0 < sign * refine(ranker, [], [], verdicts[:10]).shift < sign * refine(ranker, [], [], verdicts).shift
    )


def test_metrics_and_intervals():
    assert metrics.summary([1, 4, 20, None]) == {
        "hit@1": 0.25,
        "hit@5": 0.5,
        "hit@10": 0.5,
        "hit@50": 0.75,
        "mrr": 0.325,
    }
    assert metrics.paired_interval([1, 0.5] * 20, [0.5, 0] * 20) == (0.5, 0.5)
    assert metrics.paired_interval([1], [0.5]) == (0.5, 0.5)
    low, high = metrics.paired_interval([1, 0] * 20, [0, 1] * 20)
    assert low < 0 < high
    assert metrics.wilson(0, 100) == (0.0, 0.037)
