"""The registry: a step that is only declared is planned, run, checked and reported."""

import re
from dataclasses import replace

import pytest

from kb_assets.cli.pipeline.status import status
from kb_assets.pipeline import steps
from kb_assets.pipeline.status import read_status
from kb_assets.pipeline.step import Task
from kb_assets_tests.examples import block, example
from kb_assets_tests.support import HISTORY, ticket


@pytest.fixture
def added(monkeypatch):
    module = {}
    exec(block("extending.md", "STEP = Step("), module)
    step = replace(module["STEP"], name="pronto/ensaio")  # A reader may have added the example itself.
    monkeypatch.setitem(steps.STEPS, step.name, step)
    return step


def ranges_run(base, name):
    return base.column("SELECT faixa FROM controle.execucao WHERE passo = %s ORDER BY id", [name])


def test_the_manuals_step_runs_where_its_input_ran_and_its_check_is_shown(base, added, monkeypatch, capsys):
    base.configure(range_size=3)
    assert base.load(HISTORY)["unsolved"] > 0
    assert ranges_run(base, added.name) == ["desde-o-inicio", "desde-104"]
    state = read_status(base.database)
    assert [step["step"] for step in state["steps"]][-2:] == list(added.parts)
    assert (state["next_step"], state["failed_checks"]) == (None, {})

    base.load([*HISTORY[:4], ticket(105, opened_at=HISTORY[4]["opened_at"]), *HISTORY[5:]])
    assert ranges_run(base, added.name)[2:] == ["desde-104"]
    advice = read_status(base.database)["failed_checks"]["pronto/ensaio/mostly_solved"]
    assert advice.startswith("Most cases have no solution.")
    for name, value in base.settings.environment().items():
        monkeypatch.setenv(name, value)
    status()
    assert re.search(r"pronto/ensaio/mostly_solved .* FAILED", capsys.readouterr().out)


def test_a_step_is_due_again_when_its_check_did_not_end_or_the_rules_are_new(history, added):
    task = Task(added.name, "desde-o-inicio", 1)
    history.run(task)
    assert history.plan() == [task]
    history.catch_up()
    assert history.plan() == []
    history.write_rules('[[remove]]\nwords = ["SEFAZ"]\n')
    history.catch_up(until=added.name)
    assert history.plan() == [task._replace(rules=2)]


def test_a_step_listed_twice_or_before_its_input_is_refused():
    intake, people, *_ = steps.STEPS.values()
    for wrong in ([people, intake], [intake, intake], [intake, replace(people, inputs=("bruto/outra",))]):
        with pytest.raises(ValueError, match="once, and after its inputs"):
            steps._by_name(*wrong)


def test_the_manuals_table_hides_other_customers_and_sensitive_tickets_and_follows_a_withdrawal(history):
    history.rows(example("resumo.sql"))
    history.rows("INSERT INTO pronto.resumo SELECT chamado, cliente, titulo FROM pronto.caso")
    history.rows("GRANT SELECT ON pronto.resumo TO PUBLIC; UPDATE pronto.fio SET sensivel = chamado = 104")
    with history.database.connect_as_customer("bravo") as bravo:
        assert bravo.all(int, "SELECT chamado FROM pronto.resumo") == [103]
        history.read([each for each in HISTORY if each["id"] != 103])
        assert history.rows("SELECT FROM pronto.resumo WHERE chamado = 103") == []
