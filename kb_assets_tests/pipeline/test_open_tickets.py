"""Open tickets: cleaned and audited, never candidates, and gone as soon as they should be."""

import pytest

from kb_assets.cleaning.engine.verdict import Cleaned
from kb_assets.privacy import retention
from kb_assets.privacy.erasure import requests
from kb_assets_tests.privacy.people import HER, forget, traces
from kb_assets_tests.support import CPF, HISTORY, PASSWORD, said, ticket

SOLVED = HISTORY[:6]
OPEN = ticket(
    301,
    "Nota com duplicidade",
    f"Bom dia!\nA SEFAZ acusa duplicidade na nota da jabuticaba. Zuleide Tavora, CPF {CPF}, senha: {PASSWORD}",
    status="open",
)


@pytest.fixture(scope="module")
def loaded_with_open(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("open")) as base:
        base.load([*SOLVED, OPEN])
        yield base


@pytest.fixture
def with_open(server, loaded_with_open, tmp_path):
    with server.copy_of(loaded_with_open, tmp_path) as base:
        yield base


def served(base):
    return dict(base.rows("SELECT chamado, descricao FROM pronto.aberto"))


def stored(base):
    rows = base.rows("SELECT chamado, resposta -> 'suggestions' FROM pronto.sugestao")
    return {
        number: [n for each in cases for n in (each["ticket"], *each["duplicates"])] for number, cases in rows
    }


def test_it_is_cleaned_and_answered_but_never_suggested(base):
    first_words = ticket(
        302, "Ajuda", "", status="new", messages=[said("quasar", internal=True), said("Boleto parado.")]
    )
    others = [{**OPEN, "id": 303, "confidential": True}, {**OPEN, "id": 304, "status": "rejected"}]
    base.load([*SOLVED, OPEN, first_words, *others])
    assert served(base) == {
        301: "A SEFAZ acusa duplicidade na nota da jabuticaba. [CLIENTE], CPF [CPF], senha: [SEGREDO]",
        302: "Boleto parado.",
    }
    assert set(stored(base)[301]) == {101, 104}
    assert base.search("jabuticaba", ranking="bm25") == []
    assert PASSWORD not in base.dump()
    assert CPF not in base.dump("--exclude-schema=bruto")
    again = base.load([*SOLVED, {**OPEN, "messages": [said("Estamos vendo.")]}, first_words, *others])
    assert not {"open_cleaned", "open_suggested"} & again.keys()


@pytest.mark.parametrize(
    "change", [{"confidential": True}, {"client": "bravo"}, {"description": "Outra."}, None]
)
def test_the_read_that_learns_of_a_change_withdraws_it(with_open, change):
    with_open.read([*SOLVED, *([{**OPEN, **change}] if change else [])])
    assert (served(with_open), stored(with_open)) == ({}, {})
    assert "jabuticaba" not in with_open.dump("--exclude-schema=bruto")


def test_closing_and_reopening_move_it_between_the_two(with_open):
    with_open.load([*SOLVED, {**OPEN, "status": "closed"}])
    assert (served(with_open), with_open.search("jabuticaba", ranking="bm25")) == ({}, [301])
    with_open.load([*SOLVED, OPEN])
    assert (list(served(with_open)), with_open.search("jabuticaba", ranking="bm25")) == ([301], [])


def test_a_stored_answer_goes_with_a_case_that_it_quotes_and_is_made_again(with_open):
    with_open.read([{**SOLVED[0], "confidential": True}, *SOLVED[1:], OPEN])
    assert stored(with_open) == {}
    with_open.catch_up()
    assert stored(with_open) == {301: [104]}


@pytest.mark.parametrize("expired", [False, True])
def test_new_rules_and_new_people_reach_it(base, expired):
    about = {**OPEN, "description": "a nota de xandoquina quagliotei cita a jabuticaba"}
    base.load([*SOLVED, about])
    if expired:
        base.configure(bruto_days=0)
        retention.expire(base.database)
        assert base.rows("SELECT FROM bruto.aberto") == []
    newcomer = ticket(9, author={"name": "Xandoquina Quagliotei", "role": "client"})
    base.load([*SOLVED, about, newcomer])
    assert served(base) == {301: "a nota de [CLIENTE] cita a jabuticaba"}
    base.write_rules('[[remove]]\nwords = ["jabuticaba"]\n')
    base.catch_up()
    assert served(base) == {301: "a nota de [CLIENTE] cita a [REMOVIDO]"}


def test_the_audit_holds_what_the_cleaner_missed(base, monkeypatch):
    monkeypatch.setattr("kb_assets.cleaning.fields.trim_description", lambda *_: Cleaned(f"CPF {CPF}"))
    base.load([*SOLVED, OPEN], until="bruto/chamado")
    assert (served(base), base.column("SELECT retido FROM controle.aberto")) == ({}, ["cpf"])


def test_a_sensitive_one_follows_the_policy(base):
    base.load([*SOLVED, {**OPEN, "description": "Fui diagnosticada com depressão, CID F32."}])
    assert list(served(base)) == [301]
    base.configure(sensitive="exclude")
    base.plan()
    assert served(base) == {}
    base.catch_up()
    assert served(base) == {}


@pytest.mark.parametrize("expired", [False, True])
def test_access_and_erasure_reach_it(base, expired):
    about = {**OPEN, "description": "a nota de xandoquina quagliotei duplica"}
    history = [*SOLVED[1:], about, {**OPEN, "id": 302}, {**OPEN, "id": 303, "description": "Nada."}]
    base.load(history)
    if expired:
        base.configure(bruto_days=0)
        retention.expire(base.database)
    assert requests.access(base.database, HER)["tickets"] == [301, 302]
    forget(base, HER, tickets=["303"])
    base.load(history)
    assert traces(base) == set()
    assert (sorted(served(base)), served(base)[301]) == ([301, 302], "a nota de [PESSOA] duplica")


def test_an_answer_from_before_the_last_change_is_made_again_after_an_hour(with_open):
    assert with_open.plan() == []
    with_open.rows("UPDATE controle.aberto SET sugerido_em = now() - interval '61 minutes'")
    assert [task.step for task in with_open.plan()] == ["pronto/sugestao"]
