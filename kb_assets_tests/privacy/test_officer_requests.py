"""The officer's requests, from the API to the receipt."""

import json

import dagster as dg
import psycopg
import pytest

from kb_assets.db import requests as stored
from kb_assets.db.backup import dump
from kb_assets.db.roles import Role
from kb_assets.defs.requests import pedidos_job, requests_sensor
from kb_assets.pipeline.status import read_status
from kb_assets.privacy import restoring, retention
from kb_assets.privacy.erasure import removal, requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.privacy.officer import runner
from kb_assets.privacy.officer.runner import carry_out
from kb_assets.privacy.receipt_words import WORDS
from kb_assets.serving import groups
from kb_assets_tests.privacy.officer_desk import HER, NAME, OTHER_CPF, PATH, TICKETS, officer_of
from kb_assets_tests.support import CPF
from kb_assets_tests.web.serving import signed_in

EMAILS = "SELECT email FROM bruto.pessoa WHERE nome LIKE 'Marlene%%' ORDER BY 1"


@pytest.fixture
def officer(copy_of, tmp_path):
    with copy_of(TICKETS, tmp_path) as base, officer_of(base) as found:
        yield found


def code_of(response):
    return response.status_code, response.json()["error"]["code"]


def receipts(base):
    return base.column("SELECT recibo FROM controle.apagamento ORDER BY pedido_em")


def typed(base):
    return base.column("SELECT count(*) FROM acesso.titular")[0]


def age(base, interval):
    base.rows(
        "UPDATE servico.pedido "
        "SET feito_em = feito_em - %(by)s::interval, concluido_em = concluido_em - %(by)s::interval",
        {"by": interval},
    )


def test_a_bad_identifier_is_refused_at_once_by_its_field(officer):
    refused = [
        ({"cpfs": [CPF, "318.604.275-54"]}, "bad_cpf"),
        ({"names": ["123"]}, "bad_name"),
        ({"names": ["Ana\0 Prado"]}, "bad_name"),
        ({"names": ["Ana " + "a" * 200]}, "bad_name"),
        ({"emails": ["marlene@"]}, "bad_email"),
        ({"phones": ["12"]}, "bad_phone"),
        ({"tickets": list(range(51))}, "bad_ticket"),
        ({"names": [" "]}, "no_identifier"),
        ({"name": [NAME]}, "invalid_request"),
        ({"names": NAME}, "invalid_request"),
    ]
    for body, code in refused:
        response = officer.post("preview_erasure", **body)
        assert code_of(response) == (422, code)
        assert "318" not in response.text
    lone = json.dumps({"kind": "preview_erasure", "names": ["Ana \ud800"]})
    headers = {**officer.key, "Content-Type": "application/json"}
    assert officer.app.post(PATH, content=lone, headers=headers).status_code == 422
    assert code_of(officer.post("preview_access", tickets=["SUP-1"])) == (422, "no_identifier")
    assert officer.base.column("SELECT id FROM servico.pedido") == []


def test_an_erasure_follows_its_own_preview_once_and_leaves_no_identifier(officer):
    base = officer.base
    groups.add(base.database, "dpo", "officer")
    with_key, officer.key = officer.key, signed_in(base, "Olga", "dpo")  # The other tests use a key.
    waiting = officer.post("preview_erasure", **HER).json()
    assert waiting["unattended"]
    assert "that wait: 1. Nothing is carrying them out" in read_status(base.database)["warnings"][-1]
    with base.database.connect(Role.SERVICE) as service, pytest.raises(psycopg.errors.InsufficientPrivilege):
        service.execute("SELECT FROM acesso.titular")
    assert code_of(officer.post("erasure", preview=waiting["id"], **HER)) == (409, "preview_needed")

    carry_out(base.database)
    preview = officer.read(waiting)["result"]
    assert (typed(base), receipts(base), len(base.column(EMAILS))) == (0, [], 2)
    assert [preview["ticket_names"][str(each)] for each in preview["tickets"]] == [
        f"SUP-{n}" for n in range(1, 7)
    ]
    assert code_of(officer.post("erasure", **HER)) == (409, "preview_needed")
    assert code_of(officer.post("access", preview=waiting["id"], **HER)) == (409, "preview_needed")
    for other in ({"cpfs": [OTHER_CPF]}, {"tickets": ["SUP-2"]}, {"persons": [0]}):
        assert code_of(officer.post("erasure", preview=waiting["id"], **HER | other)) == (
            409,
            "not_as_previewed",
        )
    confirmation = {"kind": "erasure", "preview": waiting["id"], **HER}
    for another in (with_key, signed_in(base, "Olga", "dpo")):
        assert code_of(officer.app.post(PATH, json=confirmation, headers=another)) == (
            409,
            "not_as_previewed",
        )

    first, again = (officer.post("erasure", preview=waiting["id"], **HER).json() for _ in range(2))
    officer.post(
        "preview_access", cpfs=[CPF]
    )  # It waits behind the erasure, whose second search must not see it.
    assert first["id"] == again["id"]
    assert carry_out(base.database) == {"requests_done": 2, "requests_failed": 0}
    receipt = officer.read(first)["result"]
    assert (receipt["outcome"], receipt["counts"]) == ("erased", preview["counts"])
    assert (typed(base), receipts(base), base.column(EMAILS)) == (
        0,
        [receipt["receipt"]],
        ["rh@bravo.example"],
    )
    everything = base.dump()
    assert not [
        each for each in (CPF, "marlene@acme", "99555-0142", CPF.encode().hex()) if each in everything
    ]

    by_command = requests.forget(base.database, Subject(), ["SUP-5"], act=True)["receipt"]
    assert [each["summary"]["receipt"] for each in officer.past()] == [by_command, receipt["receipt"]]
    base.configure(log_days=0)
    retention.expire(base.database)
    assert base.column("SELECT id FROM servico.pedido") == []
    assert [each["summary"]["counts"] for each in officer.past()][1] == receipt["counts"]


def test_namesakes_are_kept_only_until_one_is_chosen_and_the_choice_cannot_slip(officer):
    base = officer.base
    listing = officer.ran("preview_erasure", names=[NAME])
    numbers = {each["email"]: each["person"] for each in listing["result"]["people"]}
    assert set(numbers) == {"marlene@acme.example", "rh@bravo.example"}
    assert code_of(officer.post("erasure", names=[NAME], preview=listing["id"])) == (409, "preview_needed")
    chosen = {"names": [NAME], "persons": [numbers["rh@bravo.example"]]}
    preview = officer.ran("preview_erasure", preview=listing["id"], **chosen)
    assert "people" not in officer.read(listing)["result"]
    assert [each["email"] for each in preview["result"]["people"]] == ["rh@bravo.example"]

    request = officer.post("erasure", preview=preview["id"], **chosen).json()
    assert base.column("SELECT pedido FROM servico.candidato") == []
    base.rows("INSERT INTO bruto.pessoa VALUES (%s, 'client', 'aaa', NULL)", [NAME])
    carry_out(base.database)
    assert (officer.read(request)["failure"], typed(base), receipts(base)) == ("directory_changed", 0, [])


def test_a_receipt_tells_what_has_since_become_of_its_notes(officer):
    officer.base.rows(
        "INSERT INTO servico.nota (chamado, destino, situacao, casos) VALUES (6, 'desk.example', 'posted', '{1}')"
    )
    officer.base.rows("UPDATE bruto.aberto SET chave = %s WHERE id = 6", [OTHER_CPF])
    request = officer.done("erasure", tickets=["SUP-1"])
    assert "keys" not in request["result"]  # The server gets no key as `bruto` has it.
    assert [(each["ticket"], each["state"]) for each in request["result"]["notes"]] == [(6, "removing")]
    assert request["result"]["ticket_names"] == {"1": "SUP-1", "6": "SUP-6"}
    officer.base.rows("UPDATE servico.nota SET situacao = 'removed'")
    assert officer.read(request)["result"]["notes"][0]["state"] == "removed"


def test_a_request_that_never_runs_expires_and_so_does_a_preview(officer):
    base = officer.base
    request = officer.confirmed("erasure", tickets=["SUP-5"])
    age(base, "2 hours")
    assert officer.read(request)["state"] == "waiting"
    assert base.column("SELECT tipo FROM servico.pedido") == ["erasure"]
    age(base, "7 days")
    assert (officer.read(request)["failure"], typed(base)) == ("expired", 0)


def test_the_sensor_asks_for_a_run_only_while_a_request_waits(officer):
    resources = {"base": officer.base.database}
    request = officer.post("preview_erasure", tickets=["SUP-5"]).json()
    with (
        dg.instance_for_test() as instance,
        dg.build_sensor_context(instance, resources=resources) as context,
    ):
        assert isinstance(requests_sensor(context), dg.RunRequest)
        assert not officer.read(request)["unattended"]
        assert pedidos_job.execute_in_process(resources=resources).success
        assert isinstance(requests_sensor(context), dg.SkipReason)
    assert officer.read(request)["result"]["counts"]["tickets_removed"] == 1


def test_an_outage_leaves_a_request_waiting_but_not_for_ever(officer, monkeypatch):
    def away(database, request):
        raise psycopg.OperationalError

    monkeypatch.setitem(runner.HANDLERS, "preview_access", away)
    stuck, behind = (
        officer.post("preview_access", **HER).json(),
        officer.post("preview_erasure", tickets=[99]).json(),
    )
    with officer.base.database.connect(Role.JOB) as job:
        assert stored.watch(job)
        carry_out(officer.base.database)
        assert not stored.watch(job)
    assert [officer.read(stuck)[name] for name in ("state", "unattended")] == ["waiting", False]
    for _ in range(runner.MOST_ATTEMPTS - 1):
        carry_out(officer.base.database)
    assert [officer.read(each)["failure"] for each in (stuck, behind)] == [
        "database_failed",
        "unknown_ticket",
    ]
    assert typed(officer.base) == 0


def test_an_erasure_killed_half_way_is_done_once_and_spares_the_namesake(officer, monkeypatch):
    def die(job):
        raise KeyboardInterrupt

    base = officer.base
    listing = officer.ran("preview_erasure", names=[NAME])
    first, spared = listing["result"]["people"]
    preview = officer.ran("preview_erasure", names=[NAME], persons=[1], preview=listing["id"])
    request = officer.post("erasure", names=[NAME], persons=[1], preview=preview["id"]).json()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(removal, "forget_statistics", die)
        carry_out(base.database)
    base.plan()  # The planner applies the home's list first, which makes the namesake number 1.
    carry_out(base.database)
    receipt = officer.read(request)["result"]
    assert (receipts(base), base.column(EMAILS)) == ([receipt["receipt"]], [spared["email"]])
    assert (receipt["counts"]["directory_entries"], receipt["tickets"]) == (1, preview["result"]["tickets"])
    assert first["email"] not in base.dump()


def test_a_restore_repeats_no_erasure_and_loses_none_in_silence(officer, tmp_path):
    base, file = officer.base, tmp_path / "backup"
    done = officer.confirmed("erasure", tickets=["SUP-5"])
    unknown = officer.post("preview_access", **HER).json()
    dump.backup(base.database, file)
    base.rows("DELETE FROM servico.pedido WHERE id = %s", [unknown["id"]])
    carry_out(base.database)
    waiting = officer.confirmed("erasure", tickets=["SUP-4"])

    assert restoring.restore(base.database, file, replace=True).counts["lost_requests"] == 1
    assert base.column("SELECT pedido::text FROM acesso.titular") == [waiting["id"]]  # The backup had none.
    assert carry_out(base.database) == {"requests_done": 1, "requests_failed": 0}
    states = dict(base.rows("SELECT id::text, coalesce(falha, resultado ->> 'receipt') FROM servico.pedido"))
    assert states[unknown["id"]] == "lost_in_restore"
    assert receipts(base) == [states[done["id"]], states[waiting["id"]]]


def test_an_erasure_reaches_the_results_and_the_names_of_earlier_requests(officer):
    base = officer.base
    result = {"ticket_names": {"9": "OSVALDO-BRANDALISE-9"}}
    base.rows(
        "INSERT INTO servico.pedido (tipo, por, concluido_em, resultado) VALUES ('access', %s, now(), %s)",
        ["osvaldo.brandalise", json.dumps(result)],
    )
    officer.ran("preview_access", names=["Osvaldo Brandalise"])
    receipt = requests.forget(base.database, Subject(names=("Osvaldo Brandalise",)), act=True)
    assert (receipt["left"], receipt["counts"]["keys_renamed"]) == ([], 1)
    assert set(receipt["counts"]) <= set(WORDS["counts"])
    assert "brandalise" not in base.dump().lower()
