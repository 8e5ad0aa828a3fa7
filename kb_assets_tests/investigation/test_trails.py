"""Investigations of tickets in the real database: scopes, decisions, resuming, and what a trail may keep."""

import json
from datetime import UTC, datetime, timedelta

import dagster as dg
import psycopg
import pytest

from benchmarks import investigations as benchmark
from kb_assets.db.roles import Role
from kb_assets.defs.build import build_definitions
from kb_assets.errors import KbError
from kb_assets.investigation import inquiry, watch
from kb_assets.investigation.core.belief import belief_of, leader
from kb_assets.investigation.core.protocols import OutOfTime
from kb_assets.investigation.desk import BaseDesk
from kb_assets.investigation.read_only import ReadOnly
from kb_assets.privacy import retention
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.search.searcher import open_searcher
from kb_assets.sources.demo.history import demo_history
from kb_assets_tests.investigation.asking import ASKER, ask, decide, read, resume, spike
from kb_assets_tests.investigation.conftest import INCIDENT, TICKETS
from kb_assets_tests.investigation.memory import MemoryDesk, examine
from kb_assets_tests.investigation.weeks import UNTIL, filed, incident
from kb_assets_tests.models import fake_chat
from kb_assets_tests.models.stand_ins import REFUSED
from kb_assets_tests.support import CLIENT, said, ticket
from kb_assets_tests.web.serving import app_of, bearer

pytestmark = pytest.mark.integration

CAUSE = {"module": "folha", "term": "ZX-4471", "version": "10.2"}
PATH = "/v1/investigations"


def test_the_command_finds_the_incident_among_open_tickets(desk):
    shown = json.loads(desk.kb("investigate", "spike", "--json").stdout)
    assert list(shown)[:5] == ["status", "cause", "confidence", "stop_reason", "trail"]
    assert (shown["status"], shown["confidence"], shown["missing"]) == ("inconclusive", 0.8, ["precedent"])
    assert (shown["cause"]["kind"], shown["cause"]["value"], shown["cause"]["factors"]) == (
        "version",
        "10.2",
        CAUSE,
    )
    assert all(step["hypothesis"] and step["action"] and step["observation"] for step in shown["trail"])
    assert "approved    by Marta" in desk.kb("investigate", "approve", shown["id"], "--by", "Marta").stdout


def test_a_trail_calls_a_ticket_by_its_key(desk):
    assert "What is behind ticket SUP-2?" in desk.kb("investigate", "ticket", 2).stdout


def test_the_demo_holds_one_incident():
    desk = MemoryDesk(demo_history())
    best = leader(belief_of(examine(desk, desk.reports[-1].opened_at)))
    assert best.hypothesis.factors == {"module": "financeiro", "term": "PIX-4471", "version": "10.9.0"}
    assert best.hypothesis.facts["open"] > best.hypothesis.facts["count"] / 2


def test_a_topic_narrows_the_question(desk):
    assert spike(desk, about="erro zx-4471").cause.factors["term"] == "ZX-4471"
    assert spike(desk, about="Estoque").cause is None
    with pytest.raises(KbError, match="unknown_topic"):
        spike(desk, about="jabuticaba")


def test_a_ticket_gets_a_playbook_its_incident_or_nothing(desk):
    def behind(name):
        return ask(desk, lambda searcher: inquiry.ticket(searcher, ASKER, str(name)))

    known = behind("sup-2")
    assert (known.status, known.stop_reason, known.tickets[0], len(known.trail)) == (
        "concluded",
        "playbook",
        1,
        1,
    )
    assert behind(INCIDENT[0]["id"]).cause.factors == CAUSE
    bystander = next(
        each for each in reversed(TICKETS) if each["status"] == "closed" and each["module"] == "folha"
    )
    assert behind(bystander["id"]).cause is None
    with pytest.raises(KbError, match="not_found"):
        behind("99\x00")


def test_an_approved_cause_is_a_precedent_for_a_later_week_and_not_for_its_own(desk):
    approved = decide(desk, spike(desk).id)
    assert (approved.status, approved.decision.by, approved.confidence) == ("concluded", "Marta", 0.8)
    assert spike(desk).confidence == 0.8
    with pytest.raises(KbError, match="cannot_decide"):
        decide(desk, approved.id, approved=False)
    later = [*(each for ago in range(-5, 0) for each in filed(9, ago)), *incident(-5, status="open")]
    desk.load(TICKETS + later)
    again = spike(desk)
    assert (again.status, again.confidence, again.trail[-1].code) == (
        "awaiting_confirmation",
        1,
        "approved_before",
    )
    assert decide(desk, again.id, approved=False).status == "inconclusive"


def test_an_investigation_cut_short_is_resumed_from_its_stored_trail(desk):
    desk.configure(investigation_steps=2)
    first = spike(desk)
    assert (first.stop_reason, first.confidence) == ("iteration_budget", 0.35)
    desk.configure(investigation_steps=20, investigation_seconds=0.001)
    assert resume(desk, first.id).stop_reason == "time_budget"
    desk.configure(investigation_seconds=60)
    ended = resume(desk, first.id)
    assert (ended.trail[:3], ended.confidence, ended.cause.factors) == (first.trail, 0.8, CAUSE)


def test_a_skill_cannot_write_or_outlast_its_time_whatever_its_login(desk):
    with desk.database.connect(Role.JOB) as job:
        with pytest.raises(psycopg.errors.ReadOnlySqlTransaction):
            ReadOnly(job).all(tuple, "DELETE FROM pronto.aberto RETURNING chamado")
        with pytest.raises(OutOfTime):
            ReadOnly(job, 0.05).all(tuple, "SELECT pg_sleep(5)")


def test_a_trail_stores_no_word_and_follows_its_tickets(desk):
    number = spike(desk).id
    stored = desk.dump("--table=servico.investigacao").lower()
    assert not any(word in stored for word in ("zx-4471", "folha", '"10.2"', "acme"))
    others = [each for each in TICKETS if each not in INCIDENT]
    desk.load(others + [each | {"status": "closed"} for each in INCIDENT], allow_removals=True)
    assert read(desk, number).cause.factors == CAUSE
    desk.read(others + [each | {"confidential": True} for each in INCIDENT], allow_removals=True)
    left = read(desk, number)
    assert "ZX-4471" not in repr(left) and (left.tickets, left.can_resume) == ([], False)


def test_erasure_and_retention_reach_trails(desk):
    about_them, quiet = spike(desk).id, spike(desk, until=UNTIL - timedelta(weeks=30)).id
    desk.rows("UPDATE servico.investigacao SET por = 'Xandoquina Quagliotei'")
    requests.forget(
        desk.database, Subject(names=("Xandoquina Quagliotei",)), [str(INCIDENT[3]["id"])], act=True
    )
    with pytest.raises(KbError, match="not_found"):
        read(desk, about_them)
    assert read(desk, quiet).opened_by.startswith("apagada-")
    desk.configure(log_days=0)
    retention.expire(desk.database)
    assert desk.rows("SELECT FROM servico.investigacao") == []


def test_keys_see_their_own_scope_and_only_a_lead_decides(desk):
    staff, lead = bearer(desk, "ana"), bearer(desk, "lia", is_lead=True)
    acme, bravo = bearer(desk, "a", "acme"), bearer(desk, "b", "bravo")
    with app_of(desk) as web:
        everyones, own = (web.post(f"{PATH}/spike", json={}, headers=key).json() for key in (staff, acme))
        theirs = {each["id"] for each in TICKETS if each["client"] == "acme"}
        assert "versão 10.2" in everyones["cause"]["summary"]
        assert own["trail"][0]["facts"]["count"] < 5 and set(own["tickets"]) <= theirs
        for key, visible in ((staff, [own, everyones]), (acme, [own]), (bravo, [])):
            assert web.get(PATH, headers=key).json() == visible
        for number in (own["id"], everyones["id"]):
            assert web.get(f"{PATH}/{number}", headers=bravo).status_code == 404
            assert web.post(f"{PATH}/{number}/resumption", headers=bravo).status_code == 404
        assert web.post(f"{PATH}/{own['id']}/resumption", headers=staff).status_code == 403
        assert web.post(f"{PATH}/ticket", json={"ticket": 2}, headers=bravo).status_code == 404
        assert web.post(f"{PATH}/spike", json={"until": "0001-01-01"}, headers=staff).status_code == 422
        verdict = {"url": f"{PATH}/{everyones['id']}/decision", "json": {"approved": True}}
        assert [web.post(**verdict, headers=key).status_code for key in (acme, staff, lead, lead)] == [
            403,
            403,
            200,
            409,
        ]
        assert web.get(f"{PATH}/{everyones['id']}", headers=staff).json()["decision"]["by"] == "lia"
        logged = desk.rows("SELECT por, assunto FROM servico.registro WHERE acao = 'investigation.approve'")
        assert logged[-1] == ("lia", str(everyones["id"]))


def test_a_model_chooses_the_probes_and_nothing_else(desk):
    def follow(request):
        menu = request.user.partition("Probes:")[2]
        wanted = ("new_terms", "rivals H1", "volume_over_time H2", "spread H2", "")
        line = next(line for probe in wanted for line in menu.strip().splitlines() if probe in line)
        return {"probe": int(line.partition(".")[0]), "confidence": 1, "cause": "roll back now"}

    desk.configure(investigation_planner="model")
    with fake_chat.serving(desk) as chat:
        chat.otherwise = follow
        shown = spike(desk)
        assert {step.planner for step in shown.trail[1:]} == {"model"} and shown.cost.tokens > 0
        assert (shown.status, shown.confidence, shown.cause.factors) == ("inconclusive", 0.8, CAUSE)
        said = [line for line in chat.requests[-1].user.splitlines() if "ZX-4471" in line]
        assert said and all(line.startswith("DATA") for line in said) and "acme" not in chat.everything
        assert set(desk.column("SELECT finalidade FROM servico.transferencia")) == {"investigation"}

        chat.script += [{"probe": 999}, REFUSED]
        failures = [step.planner_failure for step in spike(desk).trail[1:4]]
        assert failures == ["no_such_probe", "chat_declined", "chat_declined"]
        desk.configure(investigation_tokens=3000)
        short = spike(desk)
        assert short.stop_reason == "token_budget" and 0 < short.cost.tokens <= 3000


def test_each_sensor_opens_one_investigation_for_one_event_and_tells_dagster_no_word(desk):
    desk.rows("UPDATE controle.base SET em_dia_em = now() - interval '3 days'")
    definitions = build_definitions(desk.settings)
    with dg.instance_for_test() as instance:
        for name in ("spike_sensor", "failed_check_sensor"):
            with dg.build_sensor_context(instance=instance, resources={"base": desk.database}) as context:
                sensor = definitions.resolve_sensor_def(name)
                (request,) = sensor.evaluate_tick(context).run_requests
                job = definitions.resolve_job_def("investigacao_job")
                run = job.execute_in_process(request.run_config, instance=instance)
                assert "ZX-4471" not in repr(instance.all_logs(run.run_id))
                assert not sensor.evaluate_tick(context).run_requests
    assert [(read(desk, n).opened_by, read(desk, n).cause.value) for n in (1, 2)] == [
        ("sensor", "10.2"),
        ("sensor", "not_loaded"),
    ]


def test_an_overdue_base_is_one_event_however_many_runs_follow(desk):
    desk.rows("UPDATE controle.base SET em_dia_em = now() - interval '3 days'")
    (event,) = watch.new_failures(desk.database)
    watch.look_into(desk.database, event)
    desk.rows("INSERT INTO controle.execucao (passo, fim) VALUES (%s, now())", ["pronto/sugestao"])
    assert watch.new_failures(desk.database) == []
    desk.rows("UPDATE controle.base SET em_dia_em = now() - interval '2 days'")
    assert len(watch.new_failures(desk.database)) == 1


def test_a_complaint_in_the_first_message_is_read_alike_open_or_closed(desk):
    complaint = "A balança do caixa trava ao pesar."
    messages = [said(complaint, CLIENT), said("Troque o cabo serial.")]
    both = [ticket(n, description="", messages=messages, status=s) for n, s in ((3, "open"), (4, "closed"))]
    desk.load(TICKETS + both)
    with open_searcher(desk.database) as searcher:
        assert [report.text for report in BaseDesk(searcher).by_id([1, 3, 4]).values()] == [complaint] * 3


def test_a_date_mistyped_into_the_future_does_not_move_the_week(desk):
    now = datetime.now(UTC)
    desk.rows("UPDATE pronto.aberto SET aberto_em = %s", [now])
    with open_searcher(desk.database) as searcher:
        desk.rows("UPDATE pronto.aberto SET aberto_em = %s WHERE chamado = 2", [now + timedelta(days=10)])
        assert BaseDesk(searcher).newest() == now
        desk.rows("UPDATE pronto.aberto SET aberto_em = aberto_em + interval '2400 hours'")
        desk.rows("DELETE FROM pronto.aberto WHERE chamado = 2")
        assert BaseDesk(searcher).newest() == now + timedelta(days=100)


def test_half_a_load_is_refused_and_a_few_waiting_tickets_are_not(base, desk):
    base.load(TICKETS, until="pronto/fio")
    with pytest.raises(KbError, match="still_loading"):
        spike(base)
    with app_of(base) as web:
        assert web.post(f"{PATH}/ticket", json={"ticket": 2}, headers=bearer(base, "ana")).status_code == 409
    desk.read(TICKETS + filed(20, 9))
    assert spike(desk).cause.factors == CAUSE
    desk.read(TICKETS + filed(60, 9))
    with pytest.raises(KbError, match="still_loading"):
        spike(desk)


def test_a_small_run_of_the_benchmark_meets_its_targets(base):
    outcomes = benchmark.run(base.database, base.file, seed=7, shapes=((6, 10),) * 7, rounds=2)

    right = [each.is_right for each in outcomes if each.period.cause]
    assert len(right) == 7 and sum(right) >= 6
    assert all(each.confidence < 0.65 for each in outcomes if not each.period.cause)
    assert 2 * sum(each.probes for each in outcomes) <= sum(each.every_probe for each in outcomes)
