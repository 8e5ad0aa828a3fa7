"""The built wheel, installed outside the checkout: the demo, then the Dagster UI in a real browser."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.integration
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
CHECKOUT = Path(__file__).parents[2]


class Installed:
    def __init__(self, folder):
        self.folder = folder
        self.program = folder / "venv" / "bin" / "kb"

    def kb(self, *arguments):
        run = subprocess.run(
            [self.program, *arguments], cwd=self.folder, capture_output=True, text=True, check=False
        )
        assert run.returncode == 0, run.stderr
        return run.stdout

    def status(self):
        return json.loads(self.kb("status", "--json"))


def wait_for(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(2)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    product = Installed(tmp_path_factory.mktemp("installed"))
    subprocess.run([sys.executable, "-m", "build", "--outdir", product.folder, CHECKOUT], check=True)
    subprocess.run([sys.executable, "-m", "venv", product.folder / "venv"], check=True)
    (wheel,) = product.folder.glob("*.whl")
    subprocess.run(
        [product.program.with_name("pip"), "install", "--quiet", "--no-compile", wheel], check=True
    )
    try:
        product.demo = product.kb("demo")
        yield product
    finally:
        product.kb("db", "stop")


@pytest.fixture(scope="module")
def ui(installed):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command = [installed.program, "ui", "--port", str(port)]
    with subprocess.Popen(command, cwd=installed.folder, start_new_session=True) as process:
        try:
            wait_for(is_listening, 180)
            yield f"http://127.0.0.1:{port}"
        finally:
            os.killpg(process.pid, signal.SIGINT)


@pytest.fixture
def page(ui):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[LOOPBACK_ONLY])
        page = browser.new_page(base_url=ui, viewport={"width": 1500, "height": 900})
        page.set_default_timeout(120_000)
        yield page
        browser.close()


def test_the_demo_runs_from_the_wheel(installed):
    assert "Solução:" in installed.demo


def test_the_wheel_carries_the_pages(installed):
    (package,) = installed.folder.glob("venv/lib/*/site-packages/kb_assets")
    source = CHECKOUT / "kb_assets"
    for folder in ("web/templates", "web/static"):
        shipped, written = ({file.name for file in (root / folder).iterdir()} for root in (package, source))
        assert shipped == written
    installed.kb("suggest")
    assert "Solução" in (installed.folder / "kb-suggestions.html").read_text(encoding="utf-8")


def test_the_runs_of_a_load_show_under_their_job(page):
    page.goto("/locations/kb_assets/jobs/limpo_chamado_job/runs")
    page.get_by_text("Success").first.wait_for()
    assert "desde-o-inicio" in page.inner_text("body")


def test_a_partition_is_materialized_from_the_browser(installed, page):
    def last_run():
        return next(step for step in installed.status()["steps"] if step["step"] == "pronto/fio")

    before = last_run()
    page.goto("/assets/pronto/fio")
    page.get_by_role("button", name="Materialize").first.click()
    dialog = page.get_by_role("dialog")
    for dimension in range(2):
        dialog.get_by_role("button", name="All", exact=True).nth(dimension).click()
    dialog.get_by_role("button", name="Launch 1 run").click()

    wait_for(lambda: last_run()["run"] != before["run"] and last_run()["ended_at"], 180)
    assert last_run()["failure"] is None
    page.goto(f"/runs/{last_run()['run']}")
    page.get_by_text("Success", exact=True).first.wait_for()


def test_the_sensor_carries_a_new_rule_through_the_layers_with_no_command(installed, ui):
    question = ("search", "rejeição na SEFAZ", "--json")
    assert "SEFAZ" in json.dumps(json.loads(installed.kb(*question))["suggestions"])
    (installed.folder / ".kb" / "rules.toml").write_text('[[remove]]\nwords = ["SEFAZ"]\n')
    wait_for(lambda: (state := installed.status())["rules_version"] == 2 and not state["next_step"], 600)
    assert "SEFAZ" not in installed.kb(*question)
