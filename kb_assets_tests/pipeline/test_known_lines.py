"""A line that is as it was is not parsed again, and the base comes out as if it had been."""

import random
from datetime import date

import pytest

from kb_assets.pipeline.bruto import extraction, known_lines
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.privacy.retention import expire
from kb_assets_tests.support import HISTORY, said, ticket

STATE = (
    "SELECT id, fora, etapa, resumo, tamanho, aberto_em FROM controle.chamado",
    "SELECT marca_dagua, pessoas_lidas FROM controle.base",
    "SELECT * FROM bruto.entrada",
    "SELECT * FROM bruto.entrada_pessoa",
    "SELECT * FROM acesso.relator",
    "SELECT * FROM controle.quarentena",
)
LINES = "SELECT chamado FROM controle.linha ORDER BY 1"


@pytest.fixture
def parsed(monkeypatch):
    """The ids of the tickets whose lines were parsed."""
    ids, parse = [], extraction.parse_ticket

    def noting(*arguments):
        ids.append(getattr(found := parse(*arguments), "id", None))
        return found

    monkeypatch.setattr(extraction, "parse_ticket", noting)
    return ids


@pytest.fixture
def plain(server, loaded, history, tmp_path_factory):
    """A second copy of the history, which reads the same file."""
    with server.copy_of(loaded, tmp_path_factory.mktemp("plain")) as base:
        base.file = history.file
        yield base


def test_passing_over_known_lines_gives_what_parsing_them_does(history, plain, parsed):
    chance = random.Random(4)
    known, tickets = set(history.column(LINES)), list(HISTORY)
    stranger = {"name": "Isaltina Verdelho", "role": "client"}
    changes = (
        lambda each: [{**each, "messages": [said("Voltou a falhar.", stranger)]}],
        lambda each: [{**each, "author": stranger}, each],
        lambda each: [each, b"{broken", each],
        lambda each: [{**each, "confidential": True}],
        lambda each: [ticket(900)],
    )
    for change in changes:
        place = chance.choice([at for at, each in enumerate(tickets) if each["id"] in known])
        lines = [*tickets[:place], *change(tickets[place]), *tickets[place + 1 :]]
        known.remove(tickets[place]["id"])
        parsed.clear()
        counts = history.read(lines)
        assert known and known.isdisjoint(parsed)
        plain.rows("DELETE FROM controle.linha")
        assert counts == plain.read(lines)
        for statement in STATE:
            assert sorted(history.rows(statement), key=repr) == sorted(plain.rows(statement), key=repr)
    assert history.column(LINES) == history.column(
        "SELECT id FROM controle.chamado WHERE fora IS NULL ORDER BY 1"
    )


def test_a_line_is_parsed_again_when_it_might_read_differently(history, parsed, monkeypatch):
    known = set(history.column(LINES))

    def read_again():
        parsed.clear()
        history.read(HISTORY)
        return known.intersection(parsed)

    assert not read_again()
    history.rows("DELETE FROM acesso.relator WHERE chamado = 103")
    assert read_again() == {103}
    monkeypatch.setattr(known_lines, "_digest_of_the_code", lambda: b"an upgrade")
    assert read_again() == known
    assert not read_again()
    history.configure(cutoff_date=date(2001, 1, 1))
    assert read_again() == known


def test_a_seal_goes_with_the_authors_that_it_could_confirm(history):
    requests.forget(history.database, Subject(names=("Olegario Bittencourt",)), act=True)
    assert history.column(LINES) == [106]
    history.configure(bruto_days=0)
    expire(history.database)
    assert history.column(LINES) == []
    history.read(HISTORY)
    assert 106 not in history.column(LINES)
