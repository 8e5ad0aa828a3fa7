"""The copy that answers an access request has the person's own data, and no one else's."""

import html
import os
import stat

import pytest
from typer.testing import CliRunner

from kb_assets.cleaning.suppression import Hit, Kind
from kb_assets.cli.main import app
from kb_assets.privacy import retention
from kb_assets.privacy.copy.answer import answer_in
from kb_assets.privacy.copy.excerpts import with_their_data
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.privacy.receipt_words import WORDS
from kb_assets_tests.conversation.conftest import channel_of
from kb_assets_tests.conversation.talking import Customer
from kb_assets_tests.privacy.officer_desk import HER, NAME, OTHER_CPF, PHONE, TICKETS, officer_of
from kb_assets_tests.support import CPF

MARLENE = Subject(**{kind: tuple(values) for kind, values in HER.items()})
OF_OTHERS = (
    *("Osvaldo", "Brandalise", OTHER_CPF, "98877", "Olegario", "Jabuti"),
    *("nove mil", "sábado", "advertidos", "quasar", "servidor novo", "demissão"),
    *("pensão", "bravo", "mteixeira2", "SUP-3", "fusão", "SUP-4"),
)


@pytest.fixture
def desk(copy_of, tmp_path):
    with copy_of(TICKETS, tmp_path) as base:
        yield base


def copy(base, subject=MARLENE, tickets=()):
    with requests.transaction(base.database, keep=False) as job:
        receipt = answer_in(job, base.settings, subject, tickets, (), receipt=requests.new_receipt())
    return receipt, html.unescape((base.settings.home / receipt["file"]).read_text())


def files(base):
    return {f"copies/{each.name}" for each in base.settings.copies_folder.iterdir()}


def test_the_copy_shows_her_data_and_nobody_elses(desk):
    desk.rows(f"""
        SELECT servico.corrigir(2, 'written', '{NAME} e o vizinho.', NULL, false, 'lia', 0, NULL);
        UPDATE servico.correcao SET retida = 'reported';
        SELECT servico.corrigir(2, 'written', 'Pergunte a {NAME}. O salário é sigiloso.', NULL, false, 'lia', 1, NULL);
        INSERT INTO servico.artigo (titulo, texto, sensivel) VALUES ('Ponto', 'Quem libera é {NAME}.', false)""")
    with officer_of(desk) as officer:
        request = officer.done("access", **HER)
        file = desk.settings.home / request["result"]["file"]
        assert officer.app.get(f"/{request['result']['file']}").status_code == 404
    page = file.read_text()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    for hers in (
        f"{NAME} · cliente · login mqteixeira · marlene@acme.example",
        f"Sou {NAME}, CPF {CPF}, telefone {PHONE}. O de [CLIENTE], CPF [CPF], abre.",
        "Marlene, limpe o cache do portal.",
        "Marlene ligou irritada.",
        "ligue para [TELEFONE] se precisar",
        f"Aqui é {NAME}.",
        "O inventário trava no almoxarifado.",
        f"Pergunte a {NAME}.",
        "escritos pela equipe, com um nome ou contato igual ao seu: 1.",
    ):
        assert hers in page
    assert [
        each for each in (*OF_OTHERS, "<b>", "SUP-5", "sigiloso", "libera", "vizinho") if each in page
    ] == []
    counts = request["result"]["counts"]
    assert (request["result"]["tickets"], request["result"]["tickets_left_out"]) == ([1, 2, 6], [3, 4, 5])
    assert set(counts) <= set(WORDS["counts"])
    assert "Marlene" not in str(request)


def test_the_commands_copy_is_the_same_and_the_page_lists_it(desk):
    arguments = ["subject", "--copy", "--email", "marlene@acme.example"]
    said = CliRunner().invoke(app, arguments, env=desk.settings.environment()).output
    (file,) = files(desk)
    assert "SUP-3, SUP-5." in " ".join(said.split())
    assert "Marlene, limpe o cache do portal." in (desk.settings.home / file).read_text()
    with officer_of(desk) as officer:
        (listed,) = officer.past()
        assert (listed["by"], officer.read(listed)["result"]["file"]) == ("kb subject", file)


def test_a_ticket_that_may_be_the_namesakes_goes_in_once_the_officer_names_it(desk):
    assert f"As férias de {NAME} vencem em maio." in copy(desk, tickets=["SUP-5"])[1]
    page = copy(desk, Subject(emails=("rh@bravo.example",)))[1]
    assert f"Sou {NAME} e a pensão alimentícia não desconta." in page
    assert [each for each in (CPF, "Holerite", "domingo", "férias", "acme") if each in page] == []


def test_an_expired_ticket_is_listed_without_texts_that_may_be_anyones(desk):
    desk.configure(bruto_days=0)
    retention.expire(desk.database)
    receipt, page = copy(desk)
    assert {1, 2} <= set(receipt["tickets"])
    assert "Chamado SUP-1" in page
    assert "já foi apagado desta base" in page
    assert [each for each in (*OF_OTHERS, "limpe o cache") if each in page] == []


def test_conversations_and_new_cases_count_too(desk):
    desk.database.connect_as_customer("acme").close()
    with channel_of(desk) as channel:
        her = Customer(channel, name="5548995550142")
        her.reaches_the_summary(f"Meu crachá não passa, e o de Osvaldo Brandalise sim. CPF {CPF}")
        her.clicks("Confirmar")
        Customer(channel).says(f"Estou devendo no consignado. Quem viu foi a dona do CPF {CPF}.")
    receipt, page = copy(desk)
    assert page.count(f"Meu crachá não passa, e o de [CLIENTE] sim. CPF {CPF}") == 2
    assert f"Quem viu foi a dona do CPF {CPF}." in page
    assert ("consignado" in page, receipt["counts"]["conversations"]) == (False, 3)


def test_a_copy_goes_with_its_person_its_ticket_or_its_age(desk):
    subjects = MARLENE, Subject(emails=("ob@acme.example",)), Subject(emails=("zu@acme.example",))
    _, of_colleague, of_third = (copy(desk, each)[0]["file"] for each in subjects)
    assert requests.forget(desk.database, MARLENE)["counts"]["copies_deleted"] == 1
    assert len(files(desk)) == 3
    requests.forget(desk.database, MARLENE, act=True)
    assert files(desk) == {of_colleague, of_third}
    requests.forget(desk.database, Subject(), ["SUP-2"], act=True)
    retention.expire(desk.database)
    assert files(desk) == {of_third}
    os.utime(desk.settings.home / of_third, (0, 0))
    retention.expire(desk.database)
    assert files(desk) == set()


@pytest.mark.parametrize(
    ("raw", "masked", "shown"),
    [
        ("Ana Prado saiu", "[PESSOA] saiu", "Ana Prado saiu"),
        ("Ana Prado Lima saiu", "[PESSOA] saiu", "[PESSOA] saiu"),
        ("Rui e Ana Prado", "[PESSOA] e [PESSOA]", "[PESSOA] e Ana Prado"),
        ("Ana Prado e Rui e Eva", "[PESSOA] e [PESSOA]", "Ana Prado e [PESSOA]"),
        ("Ana Prado: [SEGREDO]", "[PESSOA]: [SEGREDO]", "Ana Prado: [SEGREDO]"),
    ],
)
def test_a_marker_gets_its_value_back_only_if_all_of_it_is_hers(raw, masked, shown):
    start = raw.index("Ana Prado")
    assert with_their_data(raw, masked, [Hit(start, start + 9, Kind.NAME, "")]) == shown
