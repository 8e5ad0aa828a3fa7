"""A desk measures itself: what is shown, the choice of the answer key, and the check."""

import json
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from kb_assets.cli.search import evaluate as command
from kb_assets.defs.checks import result_of
from kb_assets.errors import KbError
from kb_assets.models.spec import Spec
from kb_assets.pipeline.status import read_status
from kb_assets.pipeline.step import Task
from kb_assets.pipeline.vetor.embedders import want
from kb_assets.pipeline.vetor.file_key import key_of_file
from kb_assets.pipeline.vetor.retrieval_check import CHECK
from kb_assets.search.training import no_answer, same_solution, showing
from kb_assets.search.training.evaluation import evaluate, measure
from kb_assets.search.training.judge import judge
from kb_assets.search.training.keys import key_of_history
from kb_assets.search.training.same_solution import Solved, same_fixes
from kb_assets_tests.models import fake_chat
from kb_assets_tests.support import CPF, HISTORY, OFF_TOPIC, on, said, ticket, write_history

pytestmark = pytest.mark.integration

TASK = Task("vetor/avaliacao", None, 1)
PROBLEMS = [
    ("A balança do caixa não envia o peso", "Troque o cabo serial da balança e ajuste a porta para COM3."),
    ("O leitor biométrico recusa a digital", "Limpe o sensor óptico e cadastre de novo dois dedos."),
    ("A catraca gira sem liberar o crachá", "Atualize o firmware da controladora e sincronize os cartões."),
    ("O estoque fica negativo no inventário", "Reprocesse o saldo do depósito pela rotina de fechamento."),
]
REPEATED = [
    ticket(
        n + 1,
        PROBLEMS[n % 4][0],
        f"{PROBLEMS[n % 4][0]} na loja {n + 1}.",
        messages=[said(PROBLEMS[n % 4][1], solution=True)],
        key=f"LOJA-{n + 1}",
        **on(date(2024, 1, 1) + timedelta(days=n)),
    )
    for n in range(28)
]


def load(base, tickets):
    base.database.create()
    want(base.database, Spec.parse("history"), chosen=True)
    base.load(tickets)
    return base


@pytest.fixture(scope="module")
def shop_once(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("shop")) as base:
        yield load(base, [*REPEATED, ticket(90, status="open")])


@pytest.fixture
def shop(server, shop_once, tmp_path):
    """Four problems that come back with the same fix, and no citation."""
    with server.copy_of(shop_once, tmp_path) as base:
        yield base


def questions(base, *lines):
    return write_history(base.file.with_name("perguntas.jsonl"), lines)


def retire(base, number):
    base.rows("INSERT INTO servico.aposentado (chamado, por) VALUES (%s, 'teste')", [number])


def changing_answers(monkeypatch, change):
    real = showing.answer
    monkeypatch.setattr(showing, "answer", lambda *arguments: change(real(*arguments)))


def test_without_citations_the_key_is_the_earlier_tickets_with_the_same_solution(shop):
    retire(shop, 5)
    key = key_of_history(shop.database, 100, None)
    assert (key.name, [pair.ticket for pair in key.pairs]) == ("same_solution", list(range(6, 29)))
    thirteenth = next(pair for pair in key.pairs if pair.ticket == 13)
    assert (thirteenth.answers, thirteenth.question.before) == ({1, 9}, thirteenth.asked_at)
    assert 5 not in [pair.ticket for pair in no_answer.complaints(shop.database, 100)]


def test_a_long_history_is_asked_only_about_the_part_whose_solutions_were_compared(shop, monkeypatch):
    monkeypatch.setattr(same_solution, "_MOST_SOLUTIONS", 8)
    pairs = key_of_history(shop.database, 100, None).pairs
    assert [pair.answers for pair in pairs] == [{21}, {22}, {23}, {24}]
    assert {pair.question.since.date() for pair in pairs} == {date(2024, 1, 21)}


def test_neither_a_canned_reply_nor_an_empty_one_nor_a_greeting_makes_a_pair():
    fix, other = (f"Bom dia, tudo bem? {solution}" for _, solution in PROBLEMS[:2])
    canned = ["Bom dia, tudo bem? Reinicie o computador e limpe o cache do navegador."] * 30
    texts = [fix, other, "Resolvido.", "Resolvido.", "", *canned, fix.replace("Troque", "Substitua")]
    days = [datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=n) for n in range(len(texts))]
    solved = [Solved(n, days[n], days[n], text) for n, text in enumerate(texts)]
    assert dict(same_fixes(solved, "portuguese")) == {35: {0}}
    assert dict(same_fixes([], "portuguese")) == {}


def test_a_few_citations_serve_where_no_solution_repeats(base):
    report = evaluate(load(base, HISTORY).database, 200)
    assert (report["key"], report["questions"], report["citation_ages"]["citations"]) == ("citations", 2, 2)


def test_with_no_key_it_reports_all_that_needs_none(base, capsys):
    report = evaluate(load(base, HISTORY[:3]).database, 200)
    assert (report["key"], report["rankings"], report["shown"]["right_shown"]) == ("none", {}, "not measured")
    assert report["shown"]["complaints_with_a_suggestion"]["of"] == 3
    command._show(report)
    said_aloud = capsys.readouterr().out
    assert all(words in said_aloud for words in ("No answer key", "off topic", "bands are estimates"))
    assert result_of(CHECK, base.run(TASK)).passed


def test_the_figures_are_those_of_what_search_answers(shop):
    asked = [{"text": PROBLEMS[n % 4][0], "relevant": [n + 1]} for n in range(0, 28, 3)]
    asked += [{"text": PROBLEMS[0][0], "relevant": [2]}, {"text": "bom dia", "relevant": [1]}]
    asked += [{"text": OFF_TOPIC}, {"text": PROBLEMS[1][0], "relevant": []}]
    shown = [[{s.ticket, *s.duplicates} for s in shop.suggest(each["text"]).suggestions] for each in asked]
    right = [
        [each["relevant"][0] in case for case in cases]
        for each, cases in zip(asked[:12], shown, strict=False)
    ]
    report = evaluate(shop.database, 200, key_of_file(shop.database, questions(shop, *asked)))
    figures = report["shown"]
    assert (report["key"], report["questions"], figures["refused_own"]["of"]) == ("file", 12, 2)
    assert figures["right_shown"]["questions"] == sum(map(any, right)) > 0
    assert figures["right_first"]["questions"] == sum(any(each[:1]) for each in right)
    assert figures["nothing_shown"]["questions"] == right.count([]) > 0
    assert figures["mean_cases"] == round(sum(map(len, right)) / 12, 2)
    bands = [each for each in figures["right_by_confidence"].values() if isinstance(each, dict)]
    assert sum(each["of"] for each in bands) == sum(map(bool, shown))
    passed = [*map(any, right), *(not cases for cases in shown[12:])]
    assert report["missed_lines"] == [line for line, each in enumerate(passed, 1) if not each]


def test_sharing_statements_between_rankings_changes_no_result(shop):
    key = key_of_history(shop.database, 6, None)
    quick, plain = (measure(shop.database, key, time_all)[1] for time_all in (False, True))
    assert [(each.ranks, each.shown) for each in quick] == [(each.ranks, each.shown) for each in plain]


def test_a_file_names_tickets_by_id_or_key_and_a_retired_one_is_no_answer(shop):
    retire(shop, 5)
    lines = [{"text": "balança", "relevant": each} for each in (["loja-1", 5, "#9"], [5], [90])]
    key = key_of_file(shop.database, questions(shop, *lines))
    assert ([pair.answers for pair in key.pairs], key.lines, key.skipped_lines) == ([{1, 9}], [1], [2, 3])
    with pytest.raises(KbError, match="line 2: it names a ticket that the base does not have"):
        key_of_file(shop.database, questions(shop, lines[0], {"text": "balança", "relevant": [1, 777]}))


def test_a_question_is_cleaned_and_is_neither_stored_nor_reported(shop):
    file = questions(shop, {"text": f"A balança xilofônica não pesa, CPF {CPF}", "relevant": [1]})
    assert CPF not in key_of_file(shop.database, file).pairs[0].question.text
    shop.configure(questions_file=file)
    counts, done = shop.run(TASK), shop.kb_here("eval", "--json")
    assert counts["key"] == json.loads(done.stdout)["key"] == "file"
    assert "xilof" not in f"{counts} {result_of(CHECK, counts)} {done.stdout} {done.stderr} {shop.dump()}"


def test_the_check_fails_while_less_is_shown_though_the_ranking_is_the_same(shop, monkeypatch):
    before = shop.run(TASK)
    metadata = result_of(CHECK, before).metadata
    assert metadata["right_shown"].value == before["shown"]["right_shown"]["share"] > 0.3
    assert "right ticket is shown" in metadata["shown"].value
    with monkeypatch.context() as patch:
        changing_answers(patch, lambda answer: replace(answer, suggestions=[]))
        for _ in range(2):
            after = shop.run(TASK)
            assert (after["regressed"], after["shows_worse"]) == (1, 1)
    assert after["rankings"]["learned"]["mrr"] == before["rankings"]["learned"]["mrr"]
    assert any("what search shows" in each for each in read_status(shop.database)["warnings"])
    assert shop.run(TASK)["regressed"] == 0


def test_the_check_measures_what_needs_no_key_once_for_each_fit(shop, monkeypatch):
    def suggested():
        return shop.run(TASK)["shown"]["complaints_with_a_suggestion"]["share"]

    before = suggested()
    changing_answers(monkeypatch, lambda answer: replace(answer, suggestions=[]))
    assert suggested() == before > 0
    shop.run(Task("vetor/indice", None, 1), refit=True)
    assert suggested() == 0


def test_the_check_fails_when_the_desks_questions_without_an_answer_get_one(shop, monkeypatch):
    shop.configure(questions_file=questions(shop, *({"text": f"{OFF_TOPIC} {n}"} for n in range(20))))
    assert shop.run(TASK)["regressed"] == 0
    anything = shop.suggest("LOJA-1").suggestions
    changing_answers(monkeypatch, lambda answer: replace(answer, suggestions=anything))
    assert shop.run(TASK)["shows_worse"] == 1


def test_a_missing_or_broken_file_turns_the_check_red_and_leaves_nothing_due(shop):
    shop.configure(questions_file=shop.file.with_name("perguntas.jsonl"))
    assert "KB_QUESTIONS_FILE: there is no such file" in result_of(CHECK, shop.run(TASK)).description
    questions(shop, {"text": "balança"}, b"{balan")
    result = result_of(CHECK, shop.run(TASK, by_sensor=True))
    assert (result.passed, shop.plan()) == (False, [])
    assert "KB_QUESTIONS_FILE, line 2: it is not one JSON object" in result.description


def test_the_judge_passes_over_an_open_ticket_that_needs_detail(shop):
    opened = [ticket(91, "Ajuda", "Bom dia", status="open"), ticket(92, PROBLEMS[0][0], "", status="open")]
    shop.load([*REPEATED, *opened])
    with fake_chat.serving(shop, "judge") as chat:
        chat.otherwise = lambda request: {"reason": "serve", "mark": "S"}
        report, _ = judge(shop.database, 20, 0)
    assert [each["ticket"] for each in report["open_tickets"]] == [92]


def test_nothing_is_measured_while_the_pretrained_embedder_is_due_and_then_both_models_are(shop):
    want(shop.database, Spec.parse("pretrained"), chosen=True)
    assert shop.run(TASK) == {"skipped": 1}
    shop.catch_up()
    active = shop.column("SELECT especificacao FROM pronto.modelo WHERE ativo ORDER BY 1")
    assert [name.split()[0] for name in evaluate(shop.database, 4)["models"]] == active
