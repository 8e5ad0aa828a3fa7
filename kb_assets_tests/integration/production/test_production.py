"""What `kb deploy` writes, run: the real nginx, server, Dagster and embedded database, each under its own account."""

import base64
import json
import re
import signal
import socket
import ssl
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from kb_assets.db import revocations
from kb_assets.deploy.recipe import SERVICES
from kb_assets.models.spec import Spec
from kb_assets.pipeline.vetor.embedders import want
from kb_assets.serving import keys
from kb_assets_tests.conversation.whatsapp import meta
from kb_assets_tests.integration.processes import is_listening, wait_for
from kb_assets_tests.integration.production.company import OPERATOR, new_site
from kb_assets_tests.support import HISTORY, Base

pytestmark = pytest.mark.integration

_SECRET = "segredo-do-helpdesk"
_VERSION = {"query": "{ version }"}
_LAUNCH = """mutation { launchRun(executionParams: {selector: {
    repositoryLocationName: "kb_assets", repositoryName: "__repository__", jobName: "retencao_job"}}) {
    ... on LaunchRunSuccess { run { id } } } }"""
_STATUS = "query($id: ID!) { runOrError(runId: $id) { ... on Run { status } } }"
_EVENTS = """subscription($id: ID!) { pipelineRunLogs(runId: $id) {
    ... on PipelineRunLogsSubscriptionSuccess { messages { __typename } } } }"""
_REPLY = f"""
from kb_assets.db.database import Database
Database.from_environment().open_job().execute('''
    WITH c AS (INSERT INTO servico.whatsapp_contato (telefone, numero, escreveu_em)
               VALUES ('{meta.PHONE}', '{meta.NUMBER}', now()) RETURNING id)
    INSERT INTO servico.whatsapp_saida (contato, resposta, opcoes) SELECT id, 'Bom dia', '[]' FROM c''')
"""
_OPEN = """
import socket, sys
for path in sys.argv[1:]:
    try:
        socket.socket(socket.AF_UNIX).connect(path) if path.endswith(("socket", "5432")) else open(path).close()
        print(path)
    except (PermissionError, FileNotFoundError):
        pass
"""


def _takes_connections(path):
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


@pytest.fixture(scope="module")
def site():
    with new_site() as site, meta.serving() as site.meta, ExitStack() as stack:
        base = Base(site.job, None)
        base.configure(home=site.job / ".kb")
        try:
            base.database.create()
            want(base.database, Spec.parse("history"), chosen=True)
            base.load(HISTORY)
            site.settings, site.lead = base.settings, keys.add(base.database, "lia", is_lead=True)
            site.agent = keys.add(base.database, "ana")
        finally:
            base.database.server.stop()
        base.settings.copies_folder.mkdir()
        (base.settings.copies_folder / "copy.html").write_text("A person's copy.")
        (site.job / "base.kbbackup").write_text("A backup.")
        options = ["--operators", site.operators, "--metrics-from", "127.0.0.2"]
        site.deploy(
            *options,
            KB_WEBHOOK_SECRET=_SECRET,
            KB_WORKERS=1,
            KB_SERVER_PROCESSES=2,
            KB_WHATSAPP_URL=site.meta.url,
        )
        # The daemon starts only where a run is wanted, since its sensors would keep the machine busy.
        for service in ("base", "server", "proxy", "code", "dagster"):
            stack.enter_context(site.manager.running(service))
        for service in ("server", "dagster"):
            listening = site.manager.root / f"run/kb/to-{service}/http.socket"
            wait_for(partial(_takes_connections, listening), process=site.manager.processes[service])
        yield site


@pytest.fixture
def page(site):
    with site.client(site.page, headers={"Authorization": f"Bearer {site.lead}"}) as client:
        yield client


@pytest.fixture
def operator(site):
    with site.client(site.dagster, auth=OPERATOR) as client:
        yield client


def websocket(site, origin, login=OPERATOR):
    basic = {"Authorization": f"Basic {base64.b64encode(':'.join(login).encode()).decode()}"}
    address = f"{site.dagster.replace('https', 'wss')}/graphql"
    return connect(
        address,
        ssl=site.tls(),
        origin=origin,
        additional_headers=basic,
        subprotocols=["graphql-ws"],
        proxy=None,
    )


def test_the_page_a_search_and_mcp_are_served_over_tls(site, page):
    home = page.get("/")
    assert home.status_code == 200 and 'lang="pt-BR"' in home.text
    assert home.headers["Strict-Transport-Security"] == "max-age=31536000"
    assert (
        page.post("/v1/suggestions", json={"text": "rejeição 539"}).json()["suggestions"][0]["ticket"] == 101
    )
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    assert page.post("/mcp", json=listing, headers={"Accept": "application/json"}).json()["result"]["tools"]
    assert page.post("/v1/suggestions", json={"text": "a" * 2**20}).json()["error"]["code"] == "too_large"
    assert page.post("/graphql", json=_VERSION).status_code == 404


def test_plain_http_is_redirected_and_another_host_name_is_refused(site, page):
    moved = page.get(f"http://127.0.0.1:{site.http_port}/a?b=c", headers={"Host": "other.example"})
    assert (moved.status_code, moved.headers["Location"]) == (308, f"{site.page}/a?b=c")
    for url in (site.page, site.dagster):
        assert page.get(url, headers={"Host": "other.example"}).status_code == 421


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion")
def test_tls_before_1_2_is_refused(site):
    old = site.tls()
    old.set_ciphers("ALL:@SECLEVEL=0")
    old.minimum_version = old.maximum_version = ssl.TLSVersion.TLSv1_1
    with (
        socket.create_connection(("127.0.0.1", int(site.page.rpartition(":")[2]))) as plain,
        pytest.raises(ssl.SSLError, match="ALERT_PROTOCOL_VERSION"),
    ):
        old.wrap_socket(plain, server_hostname="127.0.0.1")


def test_metrics_are_for_the_named_addresses(site, page):
    assert page.get("/metrics", headers={"X-Forwarded-For": "127.0.0.2"}).status_code == 403
    assert [page.get(path).status_code for path in ("/%6detrics", "/metrics/", "/metrics%0A")] == [403] * 3
    with site.client(site.page, source="127.0.0.2") as prometheus:
        assert "kb_request_seconds" in prometheus.get("/metrics").text


def test_dagster_is_served_only_to_an_operator(site, operator):
    wrong = [{"auth": (OPERATOR[0], "errada")}, {"auth": ("ana", site.agent)}]
    for options in ({}, {"headers": {"Authorization": f"Bearer {site.agent}"}}, *wrong):
        with site.client(site.dagster, **options) as other:
            assert (other.get("/").status_code, other.post("/graphql", json=_VERSION).status_code) == (
                401,
                401,
            )
    with pytest.raises(InvalidStatus, match="401"), websocket(site, site.dagster, (OPERATOR[0], "errada")):
        pass
    assert "/_next/static/" in operator.get("/").text
    assert operator.post("/graphql", json=_VERSION).json()["data"]["version"].startswith("1.")


def test_no_other_site_can_use_an_operators_browser(site, operator):
    for headers in ({"Origin": site.page}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert operator.post("/graphql", json=_VERSION, headers=headers).status_code == 403
    with pytest.raises(InvalidStatus, match="403"), websocket(site, site.page):
        pass
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert operator.get("/graphql", params=_VERSION, headers=link).status_code == 403
    assert operator.get("/runs", headers=link).status_code == 200
    own = {"Origin": site.dagster, "Sec-Fetch-Site": "same-origin"}
    assert operator.post("/graphql", json=_VERSION, headers=own).status_code == 200


def test_a_run_launched_through_the_proxy_is_carried_out_and_followed_on_the_websocket(site, operator):
    run = operator.post("/graphql", json={"query": _LAUNCH}).json()["data"]["launchRun"]["run"]

    def status():
        reply = operator.post("/graphql", json={"query": _STATUS, "variables": run})
        return reply.json()["data"]["runOrError"]["status"]

    assert status() == "QUEUED"
    with site.manager.running("daemon") as daemon:
        wait_for(lambda: status() not in ("QUEUED", "STARTING"), process=daemon)
    wait_for(lambda: status() != "STARTED", pause=1)
    assert (status(), daemon.returncode) == ("SUCCESS", 0)
    with websocket(site, site.dagster) as events:
        events.send(json.dumps({"type": "start", "id": "1", "payload": {"query": _EVENTS, "variables": run}}))
        messages = json.loads(events.recv(120))["payload"]["data"]["pipelineRunLogs"]["messages"]
    assert {"__typename": "RunSuccessEvent"} in messages


def test_each_account_opens_only_what_is_its_own(site):
    job = [".env", "history.jsonl", "base.kbbackup", ".kb/logins/job", ".kb/postgres/PG_VERSION"]
    job = [str(site.job / each) for each in (*job, ".kb/copies/copy.html")]
    database, for_the_server = "/run/kb/database/.s.PGSQL.5432", "/run/kb/server/environment.json"
    for_dagster = ["/run/kb/dagster/environment.json", "/run/kb/dagster/code.socket"]
    for_the_proxy = [f"/run/kb/to-{each}/http.socket" for each in ("server", "dagster")]
    tls_key = "/run/credentials/kb-proxy.service/key"
    everything = [*job, database, for_the_server, *for_dagster, *for_the_proxy, tls_key]
    expected = {
        "code": [*job, database, for_the_server, *for_dagster],
        "server": [database, for_the_server, for_the_proxy[0]],
        "dagster": [database, *for_dagster, for_the_proxy[1]],
        "daemon": [database, *for_dagster],
        "whatsapp": [database],
    }
    for service, own in expected.items():
        assert site.manager.run(service, sys.executable, "-c", _OPEN, *everything).stdout.split() == own

    def readable_without_a_sandbox(account, paths):
        tests = ([*site.manager.as_account(account), "test", "-r", path] for path in paths)
        return [test[-1] for test in tests if not subprocess.run(test, check=False).returncode]

    # The source and the backup were left open to all, so only the unit hides them.
    assert readable_without_a_sandbox("kb-server", job) == job[1:3]
    in_run = [f"{site.manager.root}{each}" for each in everything if each.startswith("/run")]
    assert readable_without_a_sandbox("stranger", in_run) == []
    assert readable_without_a_sandbox("kb-proxy", in_run) == in_run[-3:]


def test_whatsapps_sender_takes_its_token_from_a_file_that_no_other_account_reads(site):
    (token,) = site.manager.unit("whatsapp")["ConditionPathExists"]
    (file := Path(f"{site.manager.root}{token}")).write_text(f"{meta.TOKEN}\n")
    file.chmod(0o600)
    site.meta.deliver(meta.text(meta.PHONE, "Oi"))
    assert site.manager.run("code", sys.executable, "-c", _REPLY).stderr == ""
    with site.manager.running("whatsapp") as sender:
        wait_for(lambda: site.meta.texts(meta.PHONE) == ["Bom dia"], process=sender)
        copy = "/run/credentials/kb-whatsapp.service/token"
        for service in ("code", "server"):
            assert site.manager.run(service, sys.executable, "-c", _OPEN, token, copy).stdout == ""
    assert sender.returncode == 0


def test_only_the_jobs_processes_hold_its_secrets(site):
    secrets = [_SECRET, (site.settings.home / "logins/job").read_text()]
    offered = "".join(file.read_text() for file in site.manager.root.glob("run/kb/*/environment.json"))
    written = "".join(file.read_text() for file in (site.folder / "written").iterdir())
    assert [secret in offered + written for secret in secrets] == [False, False]
    for service in ("code", "server", "dagster", "proxy"):
        process = Path(f"/proc/{site.manager.processes[service].pid}")
        assert process.stat().st_uid == site.manager.ids(site.manager.unit(service)["User"][0])[0]
        assert [each in (process / "environ").read_text() for each in secrets] == [service == "code"] * 2
        assert not any(each in (process / "cmdline").read_text() for each in secrets)


def test_the_server_follows_the_rules_file_and_the_home_gets_its_journal(site, page):
    def cleaned():
        return json.dumps(page.post("/v1/suggestions", json={"text": "erro no lote zx81q"}).json())

    assert "zx81q" in cleaned()
    site.settings.rules_file.write_text("[[remove]]\npattern = 'zx81q'\n")
    wait_for(lambda: "zx81q" not in cleaned(), 60)
    assert page.put("/v1/tickets/105/retirement").is_success
    wait_for(lambda: [105] in [line.retired for line in revocations.read(site.settings)], 60)


def test_a_command_that_restarts_the_database_leaves_it_to_the_service_and_ends_no_other(
    site, page, operator
):
    runs = {"query": "{ runsOrError { __typename } }"}
    listed = operator.post("/graphql", json=runs).json()
    restart = "from kb_assets.db.database import Database as D; s = D.from_environment().server; s.stop(); s.start()"
    started = site.settings.home / "postgres/postmaster.pid"
    before = started.read_text().split()[0]
    assert site.manager.run("code", sys.executable, "-c", restart).stderr == ""
    after = started.read_text().split()[0]
    service = site.manager.processes["base"]
    assert after != before and Path(f"/proc/{after}/ns/mnt").samefile(f"/proc/{service.pid}/ns/mnt")
    wait_for(lambda: page.get("/health").is_success, 60, process=service)
    assert (
        operator.post("/graphql", json=runs).json()
        == listed
        == {"data": {"runsOrError": {"__typename": "Runs"}}}
    )


def test_the_services_stop_cleanly_and_no_log_holds_what_was_typed(site, page, operator):
    with site.client(site.dagster, auth=("digitado", "errada")) as mistyped:
        assert mistyped.get("/digitado?q=digitado").status_code == 401
    assert operator.get("/runs?q=digitado").status_code == 200
    assert "error" in page.get("/whatsapp?hub.mode=subscribe&hub.verify_token=digitado").json()
    # systemd takes an end by its own signal for a clean one.
    assert site.manager.stop("server") in (0, -signal.SIGTERM)
    assert page.get("/digitado?q=digitado", headers={"Referer": "https://digitado"}).status_code == 502
    for service in ("proxy", "dagster", "code", "base"):
        assert site.manager.stop(service) in (0, -signal.SIGTERM), service
    assert not (site.settings.home / "postgres/postmaster.pid").exists()
    assert not list(site.manager.root.glob("run/kb/*/environment.json"))
    access = "".join(file.read_text() for file in site.manager.root.glob("var/log/kb-proxy/*.log"))
    assert re.search(r' GET 200 .* "olivia"', access) and re.search(r' GET 401 .* ""', access)
    journals = "".join(map(site.manager.journal, site.manager.processes))
    assert "digitado" not in access + journals and "Traceback" not in journals


def test_systemd_finds_no_fault_in_the_units_and_would_find_one(site, tmp_path):
    def analysed(*arguments):
        finished = subprocess.run(
            ["systemd-analyze", *arguments], capture_output=True, text=True, check=False
        )
        return finished.returncode, finished.stdout + finished.stderr

    units = sorted((site.manager.root / "etc/systemd/system").iterdir())
    assert len(units) == len(SERVICES) + 1
    assert analysed("verify", *units) == (0, "")
    for service in units[:-1]:
        assert analysed("security", "--offline=true", "--threshold=20", service)[0] == 0
    for unit in units:
        (tmp_path / unit.name).write_text(
            unit.read_text().replace("ProtectSystem=strict", "ProtectSystem=all")
        )
    assert "Failed to parse protect system" in analysed("verify", tmp_path / "kb-server.service")[1]


@pytest.mark.parametrize("has_authority", [True, False])
def test_a_client_certificate_opens_dagster_and_by_default_nothing_does(has_authority):
    with new_site() as site:
        authority, key = site.certify("authority")
        signed, foreign = site.certify("olivia", "-CA", authority, "-CAkey", key), site.certify("other")
        address = site.page  # Here the two sites share a port.
        site.page, site.dagster = (address.replace("127.0.0.1", host) for host in ("kb.test", "dagster.test"))
        site.deploy(*(["--operator-ca", authority] if has_authority else []))

        def status(certificate, handshake="dagster.test"):
            with site.client(address, certificate, auth=OPERATOR, headers={"Host": "dagster.test"}) as client:
                return client.get("/", extensions={"sni_hostname": handshake}).status_code

        with site.manager.running("proxy") as proxy:
            wait_for(lambda: is_listening(site.http_port), process=proxy)
            statuses = [status(None), status(foreign), status(None, "kb.test"), status(signed)]
    # No Dagster is behind this proxy, so a request that is let through gets 502.
    assert statuses == ([400, 400, 421, 502] if has_authority else [403] * 4)
