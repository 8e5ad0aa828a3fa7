"""A customer who is a person is served under a pseudonym, and all that is the customer's follows it."""

import re

from psycopg import sql

from kb_assets.db import customers
from kb_assets.db.backup import dump
from kb_assets.db.queries import queries
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.serving import groups, keys
from kb_assets_tests.support import CLIENT, CPF, HISTORY, ticket
from kb_assets_tests.web.serving import app_of, bearer, signed_in

HER = f"Marlene Teixeira - CPF {CPF}"
TICKETS = [
    HISTORY[2],
    ticket(201, client=HER),
    ticket(202, client=HER, links=[{"to": 201}]),
    ticket(203, client=HER, status="open"),
    ticket(204, client="joana77@example.com"),
    ticket(205, client=CLIENT["name"]),
]
QUESTION = {"text": "relatório de vendas em branco"}


def served(base):
    return dict(
        base.rows("SELECT chamado, cliente FROM pronto.fio UNION SELECT chamado, cliente FROM pronto.aberto")
    )


def names_her(base, *options):
    return bool(re.search(rf"Marlene|{CPF}|joana77", base.dump(*options)))


def found_by(app, key, **filters):
    answer = app.post("/v1/suggestions", json={**QUESTION, **filters}, headers=key).raise_for_status().json()
    return {number for each in answer["suggestions"] for number in (each["ticket"], *each["duplicates"])}


def test_each_gets_its_own_pseudonym_before_anything_is_stored(base):
    base.read(TICKETS)
    first = dict(
        base.rows(
            "SELECT id, chamado ->> 'cliente' FROM bruto.entrada UNION SELECT id, cliente FROM bruto.aberto"
        )
    )
    assert first[103] == "bravo"
    assert first[201] == first[202] == first[203]
    assert len({name for name in first.values() if name.startswith("pessoa-")}) == 3
    assert not names_her(base, "--exclude-table=acesso.pseudonimo")
    assert keys.stored_name(base.database, HER) == keys.stored_name(base.database, first[201]) == first[201]


def test_a_pseudonym_outlasts_a_reload_a_restore_and_a_rebuild(base, server, tmp_path):
    base.load(TICKETS)
    first = served(base)
    assert not names_her(base, "--exclude-table=acesso.pseudonimo")

    (tmp_path / "other").mkdir()
    with server.base(tmp_path / "other") as rebuilt:
        rebuilt.configure(erasure_key=base.settings.key_file.read_text())
        rebuilt.read(TICKETS[:2])
        assert rebuilt.column("SELECT chamado ->> 'cliente' FROM bruto.entrada WHERE id = 201") == [
            first[201]
        ]

    dump.backup(base.database, tmp_path / "base.backup")
    base.settings.key_file.unlink()
    dump.restore(base.database, tmp_path / "base.backup", replace=True, before_serving=requests.reapply)
    base.load([{**each, "version": "2"} for each in TICKETS])
    assert served(base) == first


def test_what_an_earlier_release_stored_follows_and_she_can_still_be_erased(base, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(customers, "protect", lambda *_: {})
        base.read(TICKETS)
        hers, staff = bearer(base, "portal", HER), bearer(base, "equipe")
        groups.add(base.database, "Fila", "agent", [HER, "bravo"])
        limited = signed_in(base, "rui", "Fila")
        base.catch_up()
        with app_of(base) as app:
            assert found_by(app, hers) == found_by(app, limited) == {201, 202}
            turn = {"text": "oi", "idempotency_key": "1"}
            app.post("/v1/conversations/c1/turns", json=turn, headers=hers).raise_for_status()
    base.rows("INSERT INTO servico.autoatendimento VALUES (%s)", [HER])
    base.rows("UPDATE controle.base SET clientes_pendentes = true")
    assert names_her(base, "--schema=pronto")

    base.rows(sql.SQL(queries("schema")["set_stamp"]).format("of an earlier release"))
    base.database.create()
    assert not names_her(base, "--exclude-table=acesso.pseudonimo")
    pseudonym = served(base)[201]
    assert base.column("SELECT cliente FROM servico.autoatendimento") == [pseudonym]
    with app_of(base) as app:
        assert found_by(app, hers) == found_by(app, bearer(base, "outro", HER)) == {201, 202}
        assert found_by(app, staff, client=pseudonym) == found_by(app, staff, client=HER) == {201, 202}
        assert found_by(app, limited) == {201, 202}
        assert app.get("/v1/me", headers=limited).json()["customers"] == ["bravo", pseudonym]
        assert found_by(app, hers, client="joana77@example.com") == set()
        assert pseudonym in app.get("/v1/open-tickets", params={"client": HER}, headers=staff).text
        assert app.get("/v1/conversations/c1", headers=hers).json()["turns"]
    assert base.load(TICKETS)["changed"] == 0

    assert requests.access(base.database, Subject(cpfs=(CPF,)))["tickets"] == [201, 202, 203]
    groups.add(base.database, "Marlene Teixeira", "agent", [HER])
    receipt = requests.forget(base.database, Subject(names=("Marlene Teixeira",)), act=True)
    assert (receipt["outcome"], receipt["counts"]["tickets"]) == ("erased", 3)
    assert "Marlene" not in base.dump("--schema=servico")
    base.load([*TICKETS, ticket(206, client=HER)])
    assert CPF not in base.dump()
    with app_of(base) as app:
        assert found_by(app, hers) == found_by(app, staff, client=HER) == {201, 202, 206}
        assert found_by(app, limited) == {201, 202, 206}
