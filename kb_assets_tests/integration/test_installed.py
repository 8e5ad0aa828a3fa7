"""The product as the tutorial installs it, from a source archive, and then used as on a server with no internet.

Every command but `kb fetch` runs with the network cut. The Dagster UI and the tutorial keep this machine's, for a
real browser.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from kb_assets.db import builds
from kb_assets.encoder import files
from kb_assets.models import ner
from kb_assets_tests.db.mirror import open_folder, serving
from kb_assets_tests.integration import tutorial
from kb_assets_tests.integration.processes import free_port, is_listening, running, wait_for

pytestmark = pytest.mark.integration
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
CHECKOUT = Path(__file__).parents[2]
# It leaves the namespace's interfaces and counters in two files, once the command has ended.
CUT_OFF = """
ip link set lo up && "$@"; status=$?
cat /proc/net/dev >interfaces; cat /proc/net/snmp >counters; exit $status
"""
SLOWLY = 15  # Each `kb status` takes the processor from the runs that it waits for.
UNSHARE = ["unshare", "--net", *(["--map-current-user", "--keep-caps"] if os.geteuid() else [])]


class Installed:
    def __init__(self, folder, account):
        self.folder, self.account = folder, account
        self.program = folder / "venv" / "bin" / "kb"
        caches = ("HOME", "XDG_CACHE_HOME", "HF_HOME", "RATTLER_CACHE_DIR")
        self.environment = {name: value for name, value in os.environ.items() if name != "KB_CACHE_DIR"}
        self.environment |= {name: str(account / name) for name in caches}

    def run(self, *command):
        return subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True, check=False
        )

    def cut_off(self, *arguments):
        run = self.run(*UNSHARE, "sh", "-c", CUT_OFF, "sh", self.program, *arguments)
        interfaces = (self.folder / "interfaces").read_text().splitlines()[2:]
        assert [line.split(":")[0].strip() for line in interfaces] == ["lo"]
        return run

    def kb(self, *arguments):
        run = self.cut_off(*arguments)
        assert run.returncode == 0, run.stderr
        assert self.attempts() == 0
        return run.stdout

    def attempts(self):
        """Count the last command's tries at an address outside, and its questions to a resolver on loopback."""
        lines = [line.split() for line in (self.folder / "counters").read_text().splitlines()]
        counters = {
            names[0] + name: value
            for names, values in zip(lines[::2], lines[1::2], strict=True)
            for name, value in zip(names, values, strict=True)
        }
        return int(counters["Ip:OutNoRoutes"]) + int(counters["Udp:OutDatagrams"])

    def status(self):
        return json.loads(self.kb("status", "--json"))


def install(parent):
    """Run the tutorial's first commands in a copy of the sources, delete that, and give the folder that they made."""
    subprocess.run([sys.executable, "-m", "build", "--sdist", "--outdir", parent, CHECKOUT], check=True)
    (archive,) = parent.iterdir()
    subprocess.run(["tar", "xf", archive], cwd=parent, check=True)
    (clone,) = filter(Path.is_dir, parent.iterdir())
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "PIP_QUIET": "1", "PIP_COMPILE": "false"}
    script = f"{tutorial.INSTALL}pwd"
    output = subprocess.check_output(["sh", "-ec", script], cwd=clone, env=environment, text=True)
    shutil.rmtree(clone)
    return Path(output.splitlines()[-1])


def carry(source, target):
    """Move the folder as a FAT stick would, which keeps no links, modes or times."""
    for file in (each for each in source.rglob("*") if not each.is_dir()):
        assert not file.is_symlink()
        (copy := target / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy).chmod(0o444)
    shutil.rmtree(source)
    return target


@pytest.fixture(scope="module")
def account():
    with open_folder() as folder:
        yield folder


@pytest.fixture(scope="module")
def installed(tmp_path_factory, account):
    product = Installed(install(tmp_path_factory.mktemp("installed")), account)
    fetched = product.run(product.program, "fetch", "fetched")
    assert fetched.returncode == 0, fetched.stderr
    assert not (product.folder / ".kb").exists()
    product.carried = carry(product.folder / "fetched", product.folder / "pen drive" / "instalação")
    for cache in account.iterdir():
        shutil.rmtree(cache)
    settings = product.folder / ".env"
    settings.write_text(f"KB_CACHE_DIR={account / 'cache'}\n")
    product.stranded = product.cut_off("doctor"), product.attempts()
    settings.write_text(f"{settings.read_text()}KB_OFFLINE_DIR='pen drive/instalação'\n")
    try:
        product.demo = product.kb("demo")
        yield product
    finally:
        product.kb("db", "stop")


@pytest.fixture(scope="module")
def ui(installed):
    port = free_port()
    command = [installed.program, "ui", "--port", str(port)]
    with subprocess.Popen(
        command, cwd=installed.folder, env=installed.environment, start_new_session=True
    ) as process:
        try:
            wait_for(lambda: is_listening(port), process=process)
            yield f"http://127.0.0.1:{port}"
        finally:
            os.killpg(process.pid, signal.SIGINT)


@contextmanager
def browsing(address):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[LOOPBACK_ONLY])
        page = browser.new_page(base_url=address, viewport={"width": 1500, "height": 900})
        page.set_default_timeout(120_000)
        asked = []
        page.on("request", lambda request: asked.append(urlsplit(request.url)))
        yield page
        browser.close()
        assert {url.hostname for url in asked if url.scheme.startswith("http")} == {"127.0.0.1"}


@pytest.fixture
def page(ui):
    with browsing(ui) as opened:
        yield opened


def test_the_tutorial_prints_what_it_shows(installed, tmp_path):
    shutil.copy(installed.folder / "chamados.csv", tmp_path)
    environment = installed.environment | {
        "PATH": os.pathsep.join([str(installed.program.parent), os.environ["PATH"]]),
        "KB_CACHE_DIR": str(installed.account / "cache"),
        "KB_OFFLINE_DIR": str(installed.carried),
    }
    shell = {"shell": True, "cwd": tmp_path, "env": environment, "text": True}
    port = free_port()

    def search_on_the_page(command):
        with running(command, stdout=subprocess.PIPE, **shell) as server:
            printed = server.stdout.readline()
            wait_for(lambda: is_listening(port), process=server)
            with browsing(f"http://127.0.0.1:{port}") as page:
                page.goto(printed.split()[1])
                page.get_by_label("Problema do cliente").fill("o banco recusou a remessa dos boletos")
                page.keyboard.press("Control+Enter")
                assert "carteira para 109" in page.get_by_role("article", name="Chamado 4103").inner_text()
            os.killpg(server.pid, signal.SIGINT)
            wait_for(lambda: not is_listening(port))
        return printed

    try:
        for command, shown in tutorial.session(port):
            is_server = command.startswith("kb serve")
            printed = search_on_the_page(command) if is_server else subprocess.check_output(command, **shell)
            assert tutorial.shows(shown, printed), f"$ {command}\n{printed}"
        assert command == "kb db stop"
    finally:
        subprocess.run("kb db stop", check=False, **shell)


def test_the_demo_shows_a_cleaning_then_suggestions_then_what_to_run(installed):
    told = r"Before.*After.*\[CPF\].*1\. Chamado.*Solução: .*Chamado registrado.*What to run next"
    assert re.search(told, installed.demo, re.DOTALL)
    status = installed.status()
    assert (status["tickets"]["held"], status["pretrained_missing"]) == (0, None)


def test_with_no_network_and_no_folder_the_error_names_kb_fetch(installed):
    run, attempts = installed.stranded
    assert run.returncode == 1 and attempts > 0
    assert "`kb fetch FOLDER`" in run.stderr.splitlines()[-1]


def test_a_search_spacy_and_a_backup_work_from_the_carried_folder(installed):
    question = "A Wanderleia Quixabeira não consegue transmitir a nota, rejeição na SEFAZ"
    answer = json.loads(installed.kb("search", question, "--json"))
    assert answer["suggestions"] and answer["words_only"] is None
    assert "Quixabeira" not in json.dumps(answer)
    cache = {each.parent.name for each in (installed.account / "cache").glob("*/.complete")}
    assert cache > {ner.PART.name, files.PART.name}

    installed.kb("db", "backup", "base.kbbackup")
    with zipfile.ZipFile(installed.folder / "base.kbbackup") as backup:
        assert any(backup.read(name).startswith(b"PGDMP") for name in backup.namelist())


def test_a_web_server_on_the_folder_is_a_mirror(installed, tmp_path, monkeypatch):
    with serving(installed.carried) as mirror:
        monkeypatch.setenv("KB_CACHE_DIR", str(tmp_path))
        monkeypatch.setenv("KB_CONDA_URL", f"{mirror.url}/conda")
        monkeypatch.setenv("HF_ENDPOINT", f"{mirror.url}/hub")
        build = builds.current(builds.MAJOR)
        assert (ner.fetch_model() / "meta.json").is_relative_to(tmp_path)
        assert (files.fetch_model(None) / "model.bin").exists()
    assert build.postgresql in subprocess.check_output([build.programs / "pg_dump", "--version"], text=True)
    manifest = json.loads((installed.carried / "kb-manifest.json").read_bytes())
    assert {f"/{item['path']}" for part in manifest["parts"].values() for item in part} <= set(mirror.asked)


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

    wait_for(lambda: (now := last_run())["run"] != before["run"] and now["ended_at"], pause=SLOWLY)
    assert last_run()["failure"] is None
    page.goto(f"/runs/{last_run()['run']}")
    page.get_by_text("Success", exact=True).first.wait_for()
