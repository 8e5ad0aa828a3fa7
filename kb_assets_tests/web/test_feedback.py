"""Verdicts, retirement and what a lead sees."""

import pytest

from kb_assets.db.roles import Role
from kb_assets.pipeline import planner
from kb_assets.pipeline.executions import start_over
from kb_assets.privacy import retention
from kb_assets.search.training.answer_key import read_pairs
from kb_assets_tests.privacy.people import HER, forget, traces
from kb_assets_tests.support import CPF, HISTORY, PASSWORD, on, said, ticket
from kb_assets_tests.web.serving import app_of, bearer

NOTE = "a SEFAZ acusa duplicidade ao transmitir a nota fiscal"


@pytest.fixture
def app(base):
    base.load([*HISTORY, ticket(301, "Nota com duplicidade", NOTE, status="open")])
    with app_of(base) as app:
        app.headers.update(bearer(base, "lead", is_lead=True))
        yield app


def judge(app, text, **verdicts):
    answer = app.post("/v1/suggestions", json={"text": text}).json()
    for name, helped in verdicts.items():
        verdict = {"question_id": answer["question_id"], "ticket": int(name[1:]), "helped": helped}
        app.post("/v1/feedback", json=verdict).raise_for_status()
    return [each["ticket"] for each in answer["suggestions"]]


def test_verdicts_teach_the_next_fit_and_stay_out_of_the_key(base):
    subjects = ["caldeira", "guindaste", "esteira", "prensa", "turbina"]
    history = [
        ticket(
            number + 10 * old,
            f"Falha na {subject}",
            f"A {subject} para sozinha.",
            messages=[said(fix)],
            **on(day),
        )
        for number, subject in enumerate(subjects)
        for old, fix, day in (
            (0, "Reinicie o painel.", "2026-06-01"),
            (1, "Troque o fusível queimado.", "2025-06-01"),
        )
    ]
    base.load(history)
    with app_of(base) as app:
        app.headers.update(bearer(base, "agent"))
        assert judge(app, "a turbina para sozinha") == [4, 14]
        for _ in range(7):
            for number, subject in enumerate(subjects[:4]):
                judge(app, f"a {subject} para sozinha", **{f"t{number}": False, f"t{number + 10}": True})
        with base.database.connect(Role.JOB) as job:
            planner.plan(job, 1)
        base.catch_up()
        assert judge(app, "a turbina para sozinha")[0] == 14
    assert read_pairs(base.database, 100) == []


def test_a_customers_verdicts_teach_nothing(base, app):
    app.headers.update(bearer(base, "acme", "acme"))
    judge(app, "férias sem a média de horas extras", t102=True)
    with base.database.connect(Role.JOB) as job:
        start_over(job)
    base.catch_up()
    counts = base.column("SELECT contagens FROM controle.execucao WHERE passo = 'vetor/indice' ORDER BY id")
    assert counts[-1]["verdict_questions"] == 0


def test_a_retired_fix_leaves_every_ranking_and_stored_answer_until_it_is_put_back(base, app):
    assert 104 in judge(app, NOTE)
    assert app.put("/v1/tickets/104/retirement").status_code == 204
    assert app.put("/v1/tickets/999/retirement").status_code == 404
    assert 104 not in [
        each["ticket"] for each in app.get("/v1/tickets/301/suggestions").json()["suggestions"]
    ]
    base.load([{**each, "title": f"{each['title']}!"} for each in HISTORY])
    assert base.rows("SELECT FROM pronto.sugestao")
    for ranking in ("learned", "rrf", "bm25", "vectors", "ts_rank"):
        assert {101, 104} & set(base.search(NOTE, ranking=ranking)) == {101}
    assert app.get("/v1/tickets/104").json()["retired"]
    assert [(each["ticket"], each["by"]) for each in app.get("/v1/insights").json()["retired"]] == [
        (104, "lead")
    ]
    app.delete("/v1/tickets/104/retirement")
    assert base.rows("SELECT FROM pronto.sugestao") == []
    assert 104 in judge(app, NOTE)


def test_a_lead_sees_helpfulness_reuse_and_recurring_gaps(app):
    judge(app, NOTE, t104=True)
    judge(app, f"{NOTE} de novo", t104=True)
    judge(app, "boleto com carteira inválida na remessa", t103=False)
    for text in ("o drone perde telemetria voando", "drone perdendo a telemetria", "xilofone desafinado"):
        assert judge(app, text) == []
    seen = app.get("/v1/insights").json()
    totals = {name: sum(week[name] for week in seen["weeks"]) for name in seen["weeks"][0].keys() - {"week"}}
    assert totals == {"questions": 6, "nothing_similar": 3, "judged": 3, "helped": 2, "weaker_helped": 0}
    assert [(each["ticket"], each["helped"]) for each in seen["most_reused"]] == [(104, 2)]
    assert [each["ticket"] for each in seen["least_helpful"]] == [103]
    assert [(gap["questions"], gap["examples"][0]) for gap in seen["unanswered"]] == [
        (2, "drone perdendo a telemetria")
    ]


def test_a_stored_question_is_clean_erasable_and_expires(base, app):
    judge(app, f"o ponto de xandoquina quagliotei duplica, senha: {PASSWORD}, CPF {CPF}")
    judge(app, "a funcionária foi diagnosticada com depressão, CID F32")
    stored = "SELECT texto FROM servico.pergunta ORDER BY feita_em"
    assert base.column(stored) == [
        "o ponto de xandoquina quagliotei duplica, senha: [SEGREDO], CPF [CPF]",
        "",
    ]
    assert forget(base, HER)["counts"]["questions"] == 1
    judge(app, "e o de xandoquina quagliotei some")  # The running server has learnt of the erasure.
    assert traces(base) == set()
    base.configure(log_days=0)
    retention.expire(base.database)
    assert set(base.column(stored)) == {""}
