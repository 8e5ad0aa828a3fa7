"""`/health` and `/metrics`: under load, without a database, and against the manual."""

import asyncio
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import anyio.to_thread
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from kb_assets.db.locks import Lock, holding
from kb_assets.db.roles import Role
from kb_assets.defs.outbox import EVENTS
from kb_assets.outbound import endpoint, webhook
from kb_assets.pipeline.watching import record, verdicts
from kb_assets.serving.sizing import ALONE
from kb_assets.web import monitoring, probe
from kb_assets_tests.web.serving import app_of

DOCS = Path(__file__).parents[2] / "docs"
A_BAD_DAY = """
    UPDATE controle.base SET vista_em = now() - interval '2 hours', em_dia_em = now() - interval '30 hours';
    UPDATE controle.chamado SET retido = true, servido = false WHERE id IN (101, 102);
    INSERT INTO controle.suspeita (chamado, campo, ordem, detector, forma, resumo, liberada_em) VALUES
        (101, 'titulo', 0, 'cpf', '', 0, NULL), (101, 'descricao', 0, 'cpf', '', 0, NULL),
        (101, 'titulo', 0, 'phone', '', 0, NULL), (103, 'titulo', 0, 'cpf', '', 0, now());
    INSERT INTO servico.relato (chamado, por, desde) VALUES (102, 'olegario', now() - interval '3 hours');
    INSERT INTO servico.webhook (endereco, desligado_em) VALUES ('', now());
    INSERT INTO servico.entrega (tipo, assunto, criada_em, proxima_em) VALUES
        ('case.confirmed', '', now() - interval '9 days', 'infinity'),
        ('case.confirmed', '', now() - interval '1 hour', now()),
        ('case.confirmed', '', now() - interval '5 hours', NULL);
    INSERT INTO servico.pergunta (cliente, titulo, texto, sugeridos, confianca, sem_problema, feita_em) VALUES
        ('acme', '', 'quasar', '{101}', 'high', false, now()), ('acme', '', '', '{}', 'low', false, now()),
        (NULL, '', '', '{}', 'low', false, now()), (NULL, '', '', '{}', 'low', false, now()),
        (NULL, '', '', '{}', 'low', true, now()), (NULL, '', '', '{101}', 'high', false, now() - interval '2 days');
    INSERT INTO controle.execucao (passo, fim, contagens) VALUES
        ('copia/base/restores', now(),
         jsonb_build_object('backup_made_at', extract(epoch FROM now())::bigint - 14400))"""


@pytest.fixture(scope="module")
def base(server, loaded, tmp_path_factory):
    with server.copy_of(loaded, tmp_path_factory.mktemp("monitored")) as copy:
        copy.rows(A_BAD_DAY)
        with copy.database.connect(Role.JOB) as job:
            record.note_daemon(job)
            record.record(job, copy.settings, verdicts.of_monitors(copy.database))
        yield copy


@pytest.fixture(scope="module")
def app(base):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(monitoring, "HEALTH_KEPT_SECONDS", 0)
        patch.setattr(monitoring, "FIGURES_KEPT_SECONDS", 0)
        patch.setattr(probe, "PATIENCE_SECONDS", 120)  # So that a busy machine fails no test.
        patch.setattr(probe, "ABANDON_SECONDS", 120)
        with app_of(base) as client:
            yield client


def scrape(app):
    families = text_string_to_metric_families(app.get("/metrics").raise_for_status().text)
    return {
        (each.name, *(each.labels[name] for name in sorted(each.labels))): each.value
        for family in families
        for each in family.samples
    }


def failure(app):
    reply = app.get("/health")
    return reply.json()["error"]["code"] if reply.status_code == 503 else None


def test_both_answer_while_every_searcher_and_worker_thread_is_busy(app):
    threads = app.portal.call(anyio.to_thread.current_default_thread_limiter)
    all_busy, release = threading.Barrier(threads.total_tokens + 1), threading.Event()

    def occupy():
        all_busy.wait(120)
        release.wait(120)

    with ExitStack() as stack:
        stack.callback(release.set)
        for _ in range(ALONE.searches):
            stack.enter_context(app.app.state.searchers.session())
        for _ in range(threads.total_tokens):
            app.portal.start_task_soon(anyio.to_thread.run_sync, occupy)
        all_busy.wait(120)
        assert app.get("/health").json() == {"status": "ok"}
        assert scrape(app)["kb_figures_up",] == 1
        assert threads.available_tokens == 0


def test_a_flood_shares_one_connection_for_each(app, monkeypatch):
    database, opened = app.app.state.searchers.database, []
    connect = database.connect
    monkeypatch.setattr(database, "connect", lambda role: opened.append(role) or connect(role))
    with ThreadPoolExecutor(12) as callers:
        assert {each.status_code for each in callers.map(app.get, ["/health", "/metrics"] * 12)} == {200}
    assert len(opened) <= 2


def test_without_the_database_health_fails_the_metrics_say_so_and_both_recover(app, base, server):
    name = base.database.address()["dbname"]
    server.admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    try:
        server.admin.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s", [name]
        )
        down = scrape(app)
        assert failure(app) == "database_unreachable"
    finally:
        server.admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    assert (down["kb_database_up",], down["kb_figures_up",], down.get(("kb_held_tickets",))) == (0, 0, None)
    assert (failure(app), scrape(app)["kb_database_up",]) == (None, 1)


def test_health_fails_during_an_upgrade_or_a_restore(app, base, monkeypatch):
    monkeypatch.setitem(probe._SQL, "be_impatient", "SET lock_timeout = 1")
    with base.database.connect(Role.JOB) as job:
        with holding(job, Lock.SCHEMA):
            assert failure(app) == "schema_changing"
        assert failure(app) is None
        stamp = base.column("SELECT obj_description('controle'::regnamespace)")[0]
        job.execute("COMMENT ON SCHEMA controle IS 'restoring'")
        during = failure(app)
        job.execute(f"COMMENT ON SCHEMA controle IS '{stamp}'")
    assert (during, failure(app)) == ("schema_changed", None)


def test_a_hung_database_fails_at_once_takes_few_connections_and_is_tried_again(base, monkeypatch):
    release, asked = threading.Event(), []
    hung = probe.Probe(base.database, lambda service: asked.append(service) or release.wait(120), 0)

    async def hang_and_recover():
        monkeypatch.setattr(probe, "PATIENCE_SECONDS", 0)
        monkeypatch.setattr(probe, "ABANDON_SECONDS", 0)
        assert {(await hung.answer()).code for _ in range(20)} == {"database_hung"}
        release.set()
        await asyncio.wait(map(asyncio.wrap_future, hung._attempts))
        assert len(asked) == 3
        monkeypatch.setattr(probe, "PATIENCE_SECONDS", 120)
        assert await hung.answer() is True

    asyncio.run(hang_and_recover())
    hung.close()
    assert all(service.closed for service in asked)


def test_the_metrics_have_the_bases_figures_and_no_name(app):
    found, cases = scrape(app), ("case.confirmed", "webhook")
    hours = {
        ("kb_source_read_age_seconds",): 2,
        ("kb_base_behind_seconds",): 30,
        ("kb_freshness_limit_seconds",): 26,
        ("kb_daemon_seen_age_seconds",): 0,
        ("kb_backup_restored_age_seconds",): 4,
        ("kb_held_oldest_age_seconds", "reported"): 3,
        ("kb_outbox_oldest_age_seconds", *cases): 1,
    }
    counts = {
        ("kb_searchable_tickets",): 4,
        ("kb_held_tickets",): 2,
        **{("kb_held_tickets_by_reason", reason): 1 for reason in ("cpf", "phone", "reported")},
        ("kb_check_failing", "freshness", "monitor", "error"): 1,
        ("kb_check_failing", "quarantine", "monitor", "warning"): 0,
        ("kb_outbox_waiting", *cases): 2,
        ("kb_outbox_given_up", *cases): 1,
        ("kb_webhook_disabled",): 1,
        ("kb_questions_last_day",): 4,
        ("kb_questions_answered_ratio",): 0.25,
    }
    assert {key: round(found[key] / 3600) for key in hours} == hours
    assert {key: found[key] for key in counts} == counts
    receivers = {key[1]: key[2] for key in found if key[0] == "kb_outbox_waiting"}
    assert receivers == {kind: "webhook" if kind in webhook.KINDS else "helpdesk" for kind in EVENTS}
    assert not re.search("acme|olegario|quasar|jsonl", str(found))


def test_the_demo_has_no_freshness_and_without_a_webhook_a_case_has_no_receiver(base):
    with base.database.connect(Role.JOB) as job, job.transaction(force_rollback=True):
        job.execute("UPDATE controle.base SET fonte = 'demo:'")
        endpoint.adopt(job, base.settings)
        found = {(name, *labels): n for name, labels, n in job.execute("TABLE servico.medida")}
    assert (found["kb_has_source",], found["kb_webhook_disabled",]) == (0, 0)
    assert ("kb_base_behind_seconds",) not in found
    assert found["kb_outbox_waiting", "case.confirmed", "none"] == 2


def test_the_alerts_name_what_the_server_gives(app):
    app.get("/health")
    given = scrape(app)
    (group,) = yaml.safe_load((DOCS / "alerts.yml").read_bytes())["groups"]
    for rule in group["rules"]:
        assert rule["annotations"]["action"] and rule["labels"]["severity"] in ("page", "ticket")
        for name, selector in re.findall(r"(kb_\w+)(\{.*?\})?", rule["expr"]):
            series = [key for key in given if key[0] == name]
            assert series, name
            for value in re.findall(r'\w="([\w.]+)"', selector):
                assert any(value in key for key in series), (name, value)
    assert set(monitoring.GAUGES) <= {key[0] for key in given}
