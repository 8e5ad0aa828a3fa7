"""Decisions in the real database: twins, reopening, known incidents, and who may learn of each."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest

from kb_assets.errors import KbError
from kb_assets.files import SHIPPED
from kb_assets.investigation import decisions, inquiry, watch
from kb_assets.privacy import retention
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.search.searcher import open_searcher
from kb_assets.serving import groups
from kb_assets_tests.investigation.asking import ASKER, ask, decide, read, spike
from kb_assets_tests.investigation.conftest import INCIDENT, TICKETS
from kb_assets_tests.investigation.weeks import CUSTOMERS, ERROR, UNTIL, filed, incident
from kb_assets_tests.web.serving import app_of, bearer, signed_in

pytestmark = pytest.mark.integration

PATH = "/v1/investigations"
ACCEPT = {"Accept": "application/json, text/event-stream"}
IN_THE_INCIDENT = {each["id"] for each in INCIDENT}


def ok(response):
    return response.raise_for_status().json()


def flagged(web, headers):
    listed = ok(web.get("/v1/open-tickets?limit=200", headers=headers))
    return {each["ticket"]: each["incidents"] for each in listed if each["incidents"]}


def precedents(desk):
    with open_searcher(desk.database) as searcher:
        return [each.id for each in inquiry.store_of(searcher, None).newest(9, approved=True)]


def test_every_twin_shows_the_decision_until_it_is_reopened_from_any_of_them(desk):
    by_the_sensor = watch.look_into(desk.database, watch.new_spike(desk.database))["investigation"]
    first = decide(desk, spike(desk).id)
    twins = [
        read(desk, by_the_sensor),
        spike(desk, about="folha"),
        spike(desk, about="zx-4471"),
        spike(desk, until=UNTIL + timedelta(days=1)),
        ask(desk, lambda searcher: inquiry.ticket(searcher, ASKER, str(INCIDENT[-1]["id"]))),
    ]
    assert {(each.decision, each.status, each.can_decide) for each in twins} == {
        (first.decision, "concluded", False)
    }
    assert spike(desk, about="estoque").decision is None
    with pytest.raises(KbError, match="cannot_decide"):
        decide(desk, by_the_sensor, approved=False)

    for reason, code in (
        (" ", "no_reason"),
        ("529.982.247-25", "no_reason"),
        ("a " * 600, "invalid_request"),
    ):
        with pytest.raises(KbError, match=code):
            ask(desk, lambda searcher: decisions.reopen(searcher, "Rui", first.id, reason))  # noqa: B023
    assert precedents(desk) == [first.id]
    why = "Engano: era o cadastro do CPF 529.982.247-25"
    shown = desk.kb_here("investigate", "reopen", by_the_sensor, "--reason", why, "--by", "Rui").stdout
    assert "reopened" in shown and "529.982" not in shown + desk.dump("--table=servico.decisao")
    assert (read(desk, first.id).decision, precedents(desk)) == (None, [])
    decide(desk, twins[1].id, approved=False)
    last = read(desk, first.id)
    assert (last.decision.approved, last.incident) == (False, None)
    assert [(each.action, each.by) for each in last.history] == [
        ("approve", "Marta"),
        ("reopen", "Rui"),
        ("reject", "Marta"),
    ]

    desk.rows("UPDATE servico.decisao SET (por, motivo) = (%s, %s)", ["Zuleica Quagliotei"] * 2)
    requests.forget(desk.database, Subject(names=("Zuleica Quagliotei",)), [], act=True)
    assert "Quagliotei" not in desk.dump("--table=servico.decisao")


def test_of_two_leads_who_decide_twins_at_once_one_is_refused(desk):
    numbers, together = [spike(desk).id, spike(desk).id], Barrier(2)

    def verdict(number, approved):
        def work(searcher):
            together.wait()
            return decisions.decide(searcher, "Marta", number, approved)

        return ask(desk, work)

    with ThreadPoolExecutor(2) as pool:
        tries = [pool.submit(verdict, *each) for each in zip(numbers, (True, False), strict=True)]
    assert [each.exception().code for each in tries if each.exception()] == ["cannot_decide"]


def test_an_incident_shows_on_matching_open_tickets_until_it_is_closed(desk, tmp_path):
    later = filed(1, -3, ERROR, status="open", module="folha", version=None, client="zeta")
    near = [
        *filed(1, -3, ERROR, status="open", module="fiscal", version="10.2"),
        *filed(1, -3, status="open", module="folha", version="10.2"),
    ]
    desk.load(TICKETS + later + near, until="pronto/sugestao")
    groups.add(desk.database, "z", "agent", ["zeta"])
    agent, lead = bearer(desk, "ana"), bearer(desk, "lia", is_lead=True)
    customer, limited = bearer(desk, "a", "acme"), signed_in(desk, "zeca", "z")
    with app_of(desk) as web:

        def pasted(headers, text=f"Ao salvar deu erro. {ERROR}"):
            return ok(web.post("/v1/suggestions", json={"text": text}, headers=headers))["incidents"]

        def assisted(headers):
            params = {"name": "find_cases", "arguments": {"text": f"Ao salvar deu erro. {ERROR}"}}
            call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
            answer = ok(web.post("/mcp", json=call, headers=headers | ACCEPT))
            return answer["result"]["structuredContent"]["known_incidents"]

        def reported(*options):
            written = desk.kb_here("suggest", tmp_path / "r.html", "--json", "--limit", 99, *options).stdout
            marked = {
                each["ticket"]["ticket"] for each in json.loads(written)["tickets"] if each["incidents"]
            }
            assert ("Incidente conhecido:" in (tmp_path / "r.html").read_text()) == bool(marked)
            return marked

        def trails_after_retention():
            desk.rows("UPDATE servico.investigacao SET aberta_em = now() - interval '9 days'")
            desk.configure(log_days=7)
            retention.expire(desk.database)
            return desk.column("SELECT id FROM servico.investigacao")

        number = spike(desk, until=UNTIL).id
        assert flagged(web, agent) == {}
        decide(desk, number)
        assert trails_after_retention() == [number]
        assert flagged(web, agent).keys() == IN_THE_INCIDENT | {later[0]["id"]}
        (known,) = ok(web.get(f"/v1/tickets/{later[0]['id']}/suggestions", headers=agent))["incidents"]
        assert (known["investigation"], known["factors"]["version"]) == (number, "10.2")
        assert (pasted(agent), pasted(agent, "O holerite não imprime")) == ([known], [])
        assert (pasted(agent, "erro zx 4471 ao salvar"), pasted(agent, "erro ZX-44710 ao salvar")) == (
            [known],
            [],
        )
        assert (reported(), reported("--client", "acme")) == (flagged(web, agent).keys(), set())
        assert known["summary"] in desk.kb_here("search", ERROR).stdout
        assert (assisted(agent), assisted(customer)) == ([known["summary"]], [])
        desk.rows("UPDATE controle.aberto SET sensivel = '{health}'")
        assert assisted(agent) == []

        # The version and the trail are known only from other customers' tickets.
        own = {"summary": "termo “ZX-4471” + módulo folha", "factors": {"module": "folha", "term": "ZX-4471"}}
        assert flagged(web, limited) == {later[0]["id"]: [known | own | {"investigation": None}]}
        assert (pasted(limited), pasted(customer), flagged(web, customer)) == ([], [], {})

        closed = ok(web.post(f"{PATH}/{number}/closure", headers=lead))
        assert (closed["incident"], closed["status"], precedents(desk)) == ("closed", "concluded", [number])
        assert (flagged(web, agent), pasted(agent)) == ({}, [])
        assert web.post(f"{PATH}/{number}/closure", headers=lead).status_code == 409
        assert trails_after_retention() == []


def test_an_erasure_that_takes_an_incident_says_so(desk):
    decide(desk, spike(desk).id)
    receipt = requests.forget(desk.database, Subject(), [str(INCIDENT[0]["id"])], act=True)
    assert receipt["counts"]["known_incidents_ended"] == 1


def test_a_cause_approved_again_weeks_later_is_one_incident(desk):
    since = [each for ago in range(-5, 0) for each in filed(9, ago, status="open")]
    desk.load(TICKETS + since + incident(-5, status="open", version="10.2"), until="pronto/sugestao")
    decide(desk, spike(desk, until=UNTIL).id)
    again = decide(desk, spike(desk).id)
    agent = bearer(desk, "ana")
    with app_of(desk) as web:
        assert {each["investigation"] for known in flagged(web, agent).values() for each in known} == {
            again.id
        }
        assert "incident closed" in desk.kb_here("investigate", "close", again.id).stdout
        assert flagged(web, agent) == {}


def test_a_decision_holds_for_the_customers_of_its_trail_and_never_against_a_wider_one(desk):
    for name, customers in (("norte", CUSTOMERS[:4]), ("sul", CUSTOMERS[4:])):
        groups.add(desk.database, name, "lead", customers)
    north, south = signed_in(desk, "nara", "norte"), signed_in(desk, "saulo", "sul")
    everyone = bearer(desk, "lia", is_lead=True)
    with app_of(desk) as web:
        paths = [
            f"{PATH}/{ok(web.post(f'{PATH}/spike', json={}, headers=each))['id']}"
            for each in (north, south, everyone)
        ]
        norths, souths, whole = paths

        def post(path, headers, **body):
            response = web.post(path, json=body, headers=headers).json()
            return response["error"]["code"] if "error" in response else response

        assert post(f"{norths}/decision", north, approved=True)["incident"] == "open"
        assert flagged(web, everyone).keys() == {
            each["id"] for each in INCIDENT if each["client"] in CUSTOMERS[:4]
        }
        groups.add(desk.database, "um", "agent", CUSTOMERS[:1])
        ugo = signed_in(desk, "ugo", "um")
        for client, matches in zip(CUSTOMERS, (1, 0), strict=False):
            asked = {"text": ERROR, "client": client}
            assert len(ok(web.post("/v1/suggestions", json=asked, headers=ugo))["incidents"]) == matches
        untouched = ok(web.get(souths, headers=south))
        assert (untouched["can_decide"], untouched["history"], flagged(web, south)) == (True, [], {})
        assert post(f"{whole}/decision", everyone, approved=False) == "decided_otherwise"

        post(f"{whole}/decision", everyone, approved=True)
        bound = ok(web.get(souths, headers=south))
        assert (bound["decision"]["by"], bound["decision"]["investigation"]) == ("lia", None)
        assert post(f"{souths}/decision", south, approved=False) == "cannot_decide"
        assert post(f"{souths}/reopening", south, reason="Discordo") == "beyond_limit"
        assert post(f"{norths}/closure", north) == "beyond_limit"

        post(f"{whole}/reopening", everyone, reason="Era só a instalação da hera")
        for path, headers in ((norths, north), (souths, south)):
            seen = web.get(path, headers=headers)
            assert seen.json()["decision"] is None and "instalação da hera" not in seen.text
        assert "nara" not in seen.text and flagged(web, everyone) == {}


def test_a_customer_is_shown_the_decision_on_its_own_twin_and_nothing_else(desk):
    steady = [each for ago in range(1, 9) for each in filed(4, ago, client="acme", status="open")]
    desk.load(TICKETS + steady + incident(client="acme", version="10.2"), until="pronto/sugestao")
    acme = bearer(desk, "a", "acme")
    with app_of(desk) as web:
        own = ok(web.post(f"{PATH}/spike", json={}, headers=acme))["id"]
        decide(desk, spike(desk).id)
        shown = ok(web.get(f"{PATH}/{own}", headers=acme))
    assert (shown["decision"]["approved"], shown["decision"]["investigation"]) == (True, None)
    assert (shown["history"], shown["incident"]) == ([], None)


@pytest.mark.parametrize(("days_ago", "state"), [(2, "open"), (60, "closed")])
def test_an_upgrade_keeps_contrary_decisions_and_lights_only_a_recent_incident(desk, days_ago, state):
    rejected, approved = spike(desk).id, spike(desk).id
    desk.rows("DROP TABLE servico.decisao; ALTER TABLE servico.investigacao DROP incidente")
    desk.rows(
        "UPDATE servico.investigacao SET aprovada = id = %s, decidida_por = 'Marta', "
        "decidida_em = now() + id * interval '1 second', "
        "trilha = jsonb_set(trilha, '{subject,until}', to_jsonb(now() - %s))",
        [approved, timedelta(days=days_ago)],
    )
    desk.rows((SHIPPED / "sql" / "migrations" / "0035_decisoes.sql").read_text())
    desk.rows("COMMENT ON SCHEMA controle IS 'of another release'")
    desk.configure()
    for shown in (read(desk, rejected), read(desk, approved)):
        assert (shown.decision.investigation, shown.incident) == (approved, state)
        assert [each.action for each in shown.history] == ["reject", "approve"]
    assert ask(desk, lambda searcher: decisions.reopen(searcher, "Rui", rejected, "Rever")).can_decide
    assert read(desk, approved).can_decide
