"""The leak audit: what it holds, what frees it, and what its report may show."""

import json

import pytest

from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.pipeline.limpo.leak_audit import release
from kb_assets.pipeline.status import read_status
from kb_assets.pipeline.step import Task
from kb_assets.privacy.audit import sample
from kb_assets.ticket import id_of
from kb_assets_tests.support import CPF, HISTORY, said, ticket

PUBLISH = Task("pronto/fio", "desde-o-inicio", 1)
SERVED = "SELECT chamado FROM pronto.fio ORDER BY 1"


def leak_into(base, *ids):
    """As if the cleaner had missed a CPF in these tickets."""
    base.rows(f"UPDATE limpo.chamado SET descricao = descricao || ' {CPF}' WHERE id = ANY (%s)", [list(ids)])
    base.rewrite("limpo.texto", f"texto || ' {CPF}'", "chamado = ANY (%s)", [list(ids)])
    base.rows("UPDATE controle.chamado SET etapa = 'limpo' WHERE id = ANY (%s)", [list(ids)])


def free(base, tickets):
    with base.database.connect(Role.JOB) as job:
        return release(job, tickets and list(map(str, tickets)))


def test_a_suspect_ticket_leaves_pronto_in_the_audits_own_transaction(history):
    leak_into(history, 103)
    assert history.run(PUBLISH._replace(step="limpo/auditoria"))["held"] == 1
    assert history.column(SERVED) == [101, 102, 104, 105, 106]
    history.catch_up()
    assert 103 not in history.column(SERVED)
    assert history.column("SELECT forma FROM controle.suspeita") == ["999.999.999-99"]


def test_a_release_lasts_while_the_text_stays_the_same(history):
    leak_into(history, 103)
    history.catch_up()
    with pytest.raises(KbError, match="Ticket 102 is not held"):
        free(history, [103, 102])
    assert free(history, [103]) == [103]
    history.rows("UPDATE controle.chamado SET etapa = 'limpo' WHERE fora IS NULL")
    history.catch_up()
    assert 103 in history.column(SERVED)
    leak_into(history, 103)
    history.catch_up()
    assert 103 not in history.column(SERVED)


def test_a_ticket_with_a_text_id_is_shown_and_released_by_its_key(base):
    base.load([ticket("INC0012345")])
    leak_into(base, id_of("INC0012345"))
    base.catch_up()
    assert [each["key"] for each in sample.report(base.database, [])["held"]] == ["INC0012345"]
    assert free(base, ["inc0012345"]) == [id_of("INC0012345")]


def test_a_new_rule_frees_a_held_ticket(history):
    leak_into(history, 103)
    history.catch_up()
    history.write_rules('[[remove]]\nwords = ["jaguatirica"]\n')
    history.catch_up()
    assert 103 in history.column(SERVED)


def test_what_the_operator_keeps_is_no_leak(base):
    base.write_rules('[[keep]]\nwords = ["suporte@fabrica.example"]\n')
    base.load(
        [ticket(1, messages=[said("Envie o arquivo de retorno para suporte@fabrica.example e reprocesse.")])]
    )
    assert "suporte@fabrica.example" in base.column("SELECT texto FROM pronto.fio")[0]


@pytest.mark.parametrize(("leaks", "served"), [(2, 98), (3, 0)])
def test_a_range_fails_above_two_percent_held(base, leaks, served):
    base.load([ticket(n) for n in range(100)], until="limpo/auditoria")
    leak_into(base, *range(leaks))
    base.catch_up()
    assert len(base.column(SERVED)) == served


def test_pronto_itself_refuses_a_range_that_is_unaudited_or_failed(base):
    base.load(HISTORY, until="limpo/auditoria")
    with pytest.raises(KbError, match="not_audited"):
        base.run(PUBLISH)
    leak_into(base, 101, 102)
    base.catch_up()
    with pytest.raises(KbError, match="audit_failed"):
        base.run(PUBLISH)
    assert base.column(SERVED) == []
    free(base, None)
    base.catch_up()
    assert len(base.column(SERVED)) == 6


def test_a_failed_range_holds_back_neither_other_ranges_nor_a_withdrawal(base):
    base.configure(range_size=3)
    base.load(HISTORY)
    leak_into(base, 101, 102)
    base.catch_up()
    base.load(
        [{**each, "confidential": True} if each["id"] == 103 else each for each in HISTORY] + [ticket(109)]
    )
    assert base.column(SERVED) == [104, 105, 106, 109]


def test_a_failed_range_stops_serving_what_a_new_rule_has_masked(history):
    history.write_rules('[[remove]]\nwords = ["CNAB"]\n')
    grown = {**HISTORY[4], "messages": [*HISTORY[4]["messages"], said("Troque também o rolo de etiquetas.")]}
    history.load([*HISTORY[:4], grown, *HISTORY[5:]], until="limpo/auditoria")
    leak_into(history, 101, 102)
    history.catch_up()
    assert history.column(SERVED) == [104, 105, 106]
    assert read_status(history.database)["tickets"]["searchable"] == 3


def test_canaries_leave_no_row_anywhere(loaded):
    assert "Canario" not in loaded.dump()
    assert loaded.column("SELECT min(chamado) FROM controle.limpeza") == [101]


@pytest.mark.parametrize(
    ("broken", "replacement", "kind"),
    [
        ("extraction.find_secrets", lambda *_: [], "password"),
        ("cleaner.find_identifiers", lambda page: [], "cpf"),
        ("extraction.normalise", None, "canary_lost"),
    ],
)
def test_a_broken_routine_lets_a_canary_through_and_nothing_is_published(
    base, monkeypatch, broken, replacement, kind
):
    monkeypatch.setattr(f"kb_assets.cleaning.{broken}", replacement)
    with pytest.raises(KbError, match=kind):
        base.load([ticket(1)])
    assert base.column(SERVED) == []


def test_the_report_gives_shapes_intervals_and_examples_but_no_value(history):
    leak_into(history, 103)
    history.catch_up()
    report = sample.report(history.database, sample.draw_sample(history.database, 1000, 1))
    errors = {(row["routine"], row["error"]): row for row in report["errors"]}
    leak = errors["personal_data", "leak"]["by_rules"]
    assert leak["texts"] == 1
    assert leak["interval"][0] < leak["share"] < leak["interval"][1]
    assert errors["personal_data", "false_positive"]["by_review"] == "not measured"
    assert [(found["ticket"], found["shape"]) for found in report["findings"]] == [(103, "999.999.999-99")]
    assert report["held_tickets"] == [103]
    assert report["held"][0]["example"]
    assert CPF not in json.dumps(report)
    assert "CNAB" not in json.dumps(report)


def test_a_review_measures_what_rules_cannot_and_resumes_where_it_stopped(history):
    first = history.kb_here("audit", "--review", "--sample", 5, "--json", feed="4\nnonsense\n\n4, 9\nq\n")
    errors = {(row["routine"], row["error"]): row["by_review"] for row in json.loads(first.stdout)["errors"]}
    assert (errors["personal_data", "false_positive"]["texts"], errors["roles", "wrong_role"]["texts"]) == (
        2,
        1,
    )
    assert errors["templates", "loss"]["of"] == 3
    second = history.kb_here("audit", "--review", "--sample", 5, feed="\n\n")
    assert "1 of 2:" in second.stderr
    assert "2/5" in second.stdout
