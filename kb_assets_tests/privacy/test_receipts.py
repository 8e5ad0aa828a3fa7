"""`kb forget` says no more than is true."""

import json

import pytest

from kb_assets.cleaning import suppression
from kb_assets.cli.privacy import requests as privacy
from kb_assets.errors import KbError
from kb_assets.files import SHIPPED
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.privacy.lineage import trace
from kb_assets.ticket import id_of
from kb_assets_tests.privacy.people import forget
from kb_assets_tests.support import HISTORY, said, ticket

RENATA = Subject(names=("Renata Lopes Teixeira",))
SIGNED = ticket(201, messages=[said("Reinicie.\nAtenciosamente,Renata Lopes TeixeiraAssessoria")])
TICKETS = [
    SIGNED,
    ticket(202, messages=[said("Refaça."), said("pasta de renata teixiera conferida", internal=True)]),
    ticket(203, description="Ligue para (48) 99555-0142."),
    ticket(204, description="Ligue para (11) 99555-0142."),
    ticket(205, description="Ligue para 99555-0142 ou (48) 3555-0777."),
    ticket("INC0012345"),
    ticket("2024/00123", confidential=True),
]


@pytest.fixture(scope="module")
def desk(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("desk")) as base:
        base.load(TICKETS)
        yield base


@pytest.mark.parametrize("mistyped", ["2001", "INC0012354", ""])
def test_a_ticket_that_no_read_has_met_is_refused_and_nothing_is_recorded(desk, mistyped):
    before = desk.rows("SELECT * FROM controle.apagamento")
    with pytest.raises(KbError, match=r"number 2 .*unknown_ticket"):
        requests.forget(desk.database, Subject(), ["203", mistyped], act=True)
    assert desk.rows("SELECT * FROM controle.apagamento") == before
    assert desk.column("SELECT count(*) FROM bruto.chamado WHERE id = 203") == [1]


def test_a_text_id_is_typed_and_shown_as_its_key(desk):
    keys = {id_of("INC0012345"): "INC0012345", id_of("2024/00123"): "2024/00123"}
    receipt = requests.forget(desk.database, Subject(), ["INC0012345", "#2024/00123"])
    assert (receipt["counts"]["tickets_removed"], receipt["keys"], receipt["left"]) == (2, keys, [])
    assert requests.access(desk.database, Subject(), tickets=["inc0012345", "2024/00123"])["keys"] == keys
    found = trace(desk.database, "2024/00123")
    assert (found["key"], found["absent"]["reason"]) == ("2024/00123", "confidential")
    assert trace(desk.database, str(id_of("INC0012345")))["key"] == "INC0012345"


def test_a_phone_is_hers_only_in_her_area(desk):
    hers = Subject(phones=("+55 48 99555-0142",))
    assert requests.access(desk.database, hers)["tickets"] == [203, 205]
    receipt = requests.forget(desk.database, hers)
    assert (receipt["outcome"], receipt["counts"]["tickets"]) == ("erased", 2)


def test_a_phone_without_its_area_code_is_taken_only_if_the_base_has_it_under_one(desk):
    assert requests.access(desk.database, Subject(phones=("3555-0777",)))["tickets"] == [205]
    with pytest.raises(KbError, match="2 area codes"):
        requests.access(desk.database, Subject(phones=("99555-0142",)))


def test_a_request_that_finds_nothing_says_so(desk, monkeypatch, capsys):
    for name, value in desk.settings.environment().items():
        monkeypatch.setenv(name, value)
    privacy.forget(cpf=["529.982.247-25"])
    answer = capsys.readouterr().out
    assert "Nothing in the base matches" in answer
    assert "0" not in answer


@pytest.mark.integration
def test_what_is_left_is_reported_by_place_until_it_is_erased_too(desk):
    done = desk.kb("forget", "--name", *RENATA.names, "--yes", "--json")
    receipt = json.loads(done.stdout)
    assert (done.returncode, receipt["outcome"]) == (1, "incomplete")
    assert "[erasure_incomplete]" in done.stderr
    assert {"ticket": 202, "place": "bruto.mensagem.texto", "message": 2, "like": ["name"]} in receipt["left"]
    assert {each["ticket"] for each in receipt["left"]} == {202}
    assert "eixi" not in done.stdout + done.stderr
    assert "teixeira" not in desk.dump().lower()

    again = requests.forget(desk.database, Subject(names=(*RENATA.names, "Renata Teixiera")), act=True)
    assert (again["outcome"], again["left"]) == ("erased", [])


def test_an_erasure_that_missed_a_glued_name_is_finished_after_the_upgrade(base, monkeypatch):
    glued = ticket(202, description="Veja o arquivo ContratoRenataTeixeiraFinal.")
    base.load([HISTORY[1], SIGNED, glued])
    with monkeypatch.context() as earlier:
        earlier.setattr(suppression, "stands_apart", lambda text, start, end: text[end : end + 1] in " \n")
        forget(base, RENATA)
    assert {"TeixeiraAssessoria", "ContratoRenataTeixeiraFinal."} <= set(base.dump().split())

    base.rows(
        "DROP TABLE acesso.pseudonimo; ALTER TABLE controle.base DROP clientes_pendentes CASCADE;"
        "ALTER TABLE controle.apagamento DROP refazer"
    )
    base.rows((SHIPPED / "sql/migrations/0010_pseudonimos.sql").read_text())
    base.catch_up()
    assert "renata" not in base.dump().lower()
    base.load([HISTORY[1], SIGNED, glued])
    assert "teixeira" not in base.dump().lower()
    assert base.plan() == []
