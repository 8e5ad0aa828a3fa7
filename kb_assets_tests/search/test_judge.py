"""The S/P/N judge, and its agreement with the agents."""

import pytest

from kb_assets.cli.search import judge as command
from kb_assets.errors import KbError
from kb_assets.search.training.agreement import Pair, agreement
from kb_assets.search.training.judge import judge
from kb_assets_tests.models import fake_chat
from kb_assets_tests.models.scripts import changed, planted_in
from kb_assets_tests.support import CPF


def pairs(both, only_judge, only_agent, neither):
    cells = [(True, True)] * both + [(True, False)] * only_judge
    cells += [(False, True)] * only_agent + [(False, False)] * neither
    return [Pair(problem, *cell) for problem, cell in enumerate(cells)]


def rate(base, text, ticket, helped, client=None, about=None):
    base.rows(
        "WITH p AS (INSERT INTO servico.pergunta (cliente, aberto, titulo, texto, sugeridos, confianca) "
        "VALUES (%s, %s, '', %s, %s, 'low') RETURNING id) INSERT INTO servico.opiniao SELECT id, %s, %s FROM p",
        [client, about, text, [ticket], ticket, helped],
    )


def by_case(request):
    return {"reason": "prosa do modelo", "mark": "S" if "539" in request.user else "N"}


def test_kappa_is_the_textbooks_and_needs_enough_verdicts_of_each_kind():
    found = agreement(pairs(20, 5, 10, 15))
    assert (found["share"], found["kappa"]) == (0.7, 0.4)
    assert found["kappa_interval"] == pytest.approx((0.15, 0.65), abs=0.04)
    assert agreement(pairs(20, 20, 0, 0))["kappa"] == 0
    assert agreement(pairs(15, 0, 0, 14))["share"] == agreement(pairs(40, 0, 0, 4))["kappa"] == "not measured"


def test_with_no_model_it_is_off(desk):
    with pytest.raises(KbError, match="judge route is off"):
        judge(desk.database, 20, 200)


def test_it_reports_shares_and_agreement_and_pays_once(desk, capsys):
    for n in range(32):
        rate(desk, f"nota duplicada {n}", 101 if n % 2 else 103, helped=n % 2 == 1 and n > 8)
    rate(desk, "nota duplicada 0", 103, helped=False)  # The same verdict again.
    rate(desk, "pergunta do portal", 103, helped=True, client="bravo")
    rate(desk, "afastamento", 201, helped=True)
    rate(desk, f"plantado {CPF}", 101, helped=True)
    with fake_chat.serving(desk, "judge") as chat:
        chat.otherwise = by_case
        report, failure = judge(desk.database, 1, 200)
        again, _ = judge(desk.database, 1, 200)
    assert (failure, report["labels"], report["unmarked"]) == (None, "model-labelled", {"chat_blocked": 2})
    assert report["open_tickets"] == [{"ticket": 301, "marks": {101: "S", 104: "N"}}]
    assert (report["shares"]["S"]["share"], report["with_s_or_p"]["share"]) == (0.5, 1)
    assert report["against_agents"]["S"] == {"helped": 12, "did_not": 4}
    assert (report["agreement"]["agreed"], report["agreement"]["kappa"]) == (28, 0.75)
    assert (len(chat.requests), again["asked"], again["agreement"]) == (34, 0, report["agreement"])
    assert planted_in(chat, "quasar", "portal") == []
    assert "prosa" not in str(desk.rows("SELECT * FROM servico.resposta"))
    command._show(report)
    assert "Cohen's kappa: 0.75" in capsys.readouterr().out


def test_a_ticket_that_has_closed_since_is_judged_on_its_complaint_alone(desk):
    rate(desk, "", 101, helped=True, about=104)
    with fake_chat.serving(desk, "judge") as chat:
        chat.otherwise = by_case
        judge(desk.database, 0, 200)
        desk.read(changed(104, confidential=True))
        assert judge(desk.database, 0, 200)[0]["unmarked"] == {"not_served": 1}
    (request,) = chat.requests
    assert "acusa duplicidade na SEFAZ.\n</problem" in request.user


def test_an_outage_or_the_cap_ends_it_with_what_it_has(desk):
    with fake_chat.serving(desk, "judge") as chat:
        chat.script += [by_case, 400]
        report, failure = judge(desk.database, 1, 0)
        assert (failure.code, report["shares"]["S"]["of"], report["with_s_or_p"]) == (
            "chat_refused",
            1,
            "not measured",
        )
        desk.configure(spending_cap=0)
        report, failure = judge(desk.database, 1, 0)
    assert (failure.code, report["cached"], len(chat.requests)) == ("spending_cap", 1, 2)
