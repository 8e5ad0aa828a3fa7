"""`kb fetch`, the offline folder, mirrors and the cache's builds, against a local channel of tiny packages."""

import json
import os
import shutil
import ssl
import subprocess

import pytest

from kb_assets.db import builds
from kb_assets.db.database import Database
from kb_assets.db.supply import folder as folders
from kb_assets.db.supply.manifest import MANIFEST, Target, this_machine
from kb_assets.errors import KbError
from kb_assets.models import local, ner
from kb_assets.pipeline import fetch, supplies
from kb_assets.settings import NETWORK_VARIABLES, Settings, read_settings
from kb_assets.web import handover
from kb_assets_tests.db.mirror import publish, serving

HERE = this_machine().platform
POSTGRESQL = f"conda/{HERE}/postgresql-18.1-0.tar.bz2"


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    publish(tmp_path / "channel", HERE, "postgresql", "18.1")
    publish(tmp_path / "channel", HERE, "postgresql", "19.0")
    publish(tmp_path / "channel", HERE, "pgvector", "0.8.1")
    publish(tmp_path / "channel", "noarch", "spacy-model-pt_core_news_md", "3.8.0")
    monkeypatch.chdir(tmp_path)
    # The pretrained model's hashes are pinned, so only the integration test can serve it.
    monkeypatch.setattr(fetch, "needed_parts", lambda: [builds.part(18), ner.PART])
    for name in (*NETWORK_VARIABLES, "KB_OFFLINE_DIR", "HTTP_PROXY", "https_proxy", "http_proxy", "no_proxy"):
        monkeypatch.setenv(name, "")  # So that what `read_settings` exports is undone.
        monkeypatch.delenv(name)
    with serving(tmp_path / "channel") as running:
        monkeypatch.setenv("KB_CACHE_DIR", str(tmp_path / "cache"))
        monkeypatch.setenv("KB_CONDA_URL", running.url)
        monkeypatch.setenv("HF_ENDPOINT", running.url)
        yield running


@pytest.fixture
def kit(tmp_path, mirror, monkeypatch):
    fetch.fetch(tmp_path / "kit")
    monkeypatch.setenv("KB_OFFLINE_DIR", str(tmp_path / "kit"))
    mirror.asked.clear()
    yield tmp_path / "kit"


def versions(manifest):
    return {item.name: item.version for item in manifest.parts["postgresql-18"]}


def packages_asked(mirror):
    return [path.rpartition("/")[2] for path in mirror.asked if path.endswith("-0.tar.bz2")]


def failure(action=lambda: builds.current(18)):
    with pytest.raises(KbError) as raised:
        action()
    assert "\n" not in str(raised.value)
    return str(raised.value)


def test_the_folder_is_described_for_review_and_used_with_no_request(kit, mirror):
    (model,) = json.loads((kit / MANIFEST).read_bytes())["parts"]["pt_core_news_md-3.8"]
    assert (model["version"], model["licence"]) == ("3.8.0", "CC-BY-SA-4.0")
    assert model["size"] == (kit / model["path"]).stat().st_size
    checked = subprocess.check_output(["sha256sum", "-c", fetch.CHECKSUMS], cwd=kit, text=True)
    assert checked.count(": OK") == len([file for file in kit.rglob("*") if file.is_file()]) - 1

    assert str(builds.current(18)) == "PostgreSQL 18.1 with pgvector 0.8.1"
    assert "3 files are whole" in supplies.review(Database(Settings()), before_load=False)[0]
    assert "--embedder local:dona/modelo" in failure(lambda: local._locate("dona/modelo"))
    assert mirror.asked == []


def test_a_fixed_pgvector_is_taken_even_at_the_cost_of_a_newer_postgresql(tmp_path, mirror):
    publish(mirror.folder, HERE, "postgresql", "18.2")
    publish(mirror.folder, HERE, "pgvector", "0.8.4", ["postgresql 18.1"])
    assert versions(fetch.fetch(tmp_path / "kit")) == {"postgresql": "18.1", "pgvector": "0.8.4"}


def test_it_fetches_for_another_platform_and_an_older_glibc_and_remembers_them(tmp_path, mirror):
    publish(mirror.folder, "osx-arm64", "postgresql", "18.3", ["__osx >=11"])
    publish(mirror.folder, "osx-arm64", "pgvector", "0.8.2")
    for version, glibc in (("18.4", "2.17"), ("18.5", "2.28"), ("18.6", "2.34")):
        publish(mirror.folder, "linux-aarch64", "postgresql", version, [f"__glibc >={glibc}"])
    publish(mirror.folder, "linux-aarch64", "pgvector", "0.8.1")
    for options, target, version in (
        (["osx-arm64"], "osx-arm64", "18.3"),
        (["linux-aarch64"], "linux-aarch64 with glibc 2.28", "18.5"),
        ([None, "2.17"], "linux-aarch64 with glibc 2.17", "18.4"),
        ([], "linux-aarch64 with glibc 2.17", "18.4"),
    ):
        manifest = fetch.fetch(tmp_path / "kit", *options)
        assert (str(manifest.target), versions(manifest)["postgresql"]) == (target, version)
    assert "no_such_build" in failure(lambda: fetch.fetch(tmp_path / "kit", None, "2.12"))


@pytest.mark.parametrize(
    "options",
    [
        ["win-64"],
        ["linux-64", "novo"],
        ["osx-64", "2.28"],
        [None, None, ["api:x"]],
        [None, None, ["local:../x"]],
    ],
)
def test_a_bad_option_fetches_nothing(tmp_path, mirror, options):
    assert "bad_usage" in failure(lambda: fetch.fetch(tmp_path / "kit", *options))
    assert not mirror.asked and not (tmp_path / "kit").exists()


def test_fetching_again_mends_and_updates_and_leaves_other_files(kit, mirror):
    (kit / "leia-me.txt").write_text("da TI")
    (kit / f"conda/{HERE}/pgvector-0.8.1-0.tar.bz2").write_text("estragado")
    publish(mirror.folder, HERE, "postgresql", "18.2")
    fetch.fetch(kit)
    assert packages_asked(mirror) == ["pgvector-0.8.1-0.tar.bz2", "postgresql-18.2-0.tar.bz2"]
    assert (kit / "leia-me.txt").exists() and not (kit / POSTGRESQL).exists()
    assert builds.current(18).postgresql == "18.2"


def test_a_cut_fetch_spoils_nothing_and_is_resumed(kit, mirror):
    publish(mirror.folder, HERE, "postgresql", "18.2")
    mirror.cuts_at = 50
    assert "no_network" in failure(lambda: fetch.fetch(kit))
    assert builds.current(18).postgresql == "18.1"
    mirror.cuts_at = None
    assert versions(fetch.fetch(kit))["postgresql"] == "18.2"
    assert [start for start in mirror.starts if start] == [50, 100, 150]


def test_a_file_that_is_not_the_indexed_one_is_never_installed(mirror):
    file = mirror.folder / POSTGRESQL.removeprefix("conda/")
    file.write_bytes(file.read_bytes()[::-1])
    assert "wrong SHA-256" in failure()
    assert builds.newest_cached(18) is None


def rewrite(old, new):
    return lambda kit: (kit / MANIFEST).write_text((kit / MANIFEST).read_text().replace(old, new))


@pytest.mark.parametrize(
    ("spoil", "file", "cause"),
    [
        (shutil.rmtree, MANIFEST, "is missing"),
        (lambda kit: (kit / POSTGRESQL).unlink(), POSTGRESQL, "is missing"),
        (
            lambda kit: (kit / POSTGRESQL).write_bytes((kit / POSTGRESQL).read_bytes()[::-1]),
            POSTGRESQL,
            "is damaged",
        ),
        (rewrite("}", ""), MANIFEST, "is damaged"),
        (rewrite("conda/", "conda/../../"), MANIFEST, "is damaged"),
        (rewrite('"release": "', '"release": "9'), MANIFEST, "is for kb-assets '9"),
        (rewrite(f'"{HERE}"', '"osx-64"'), MANIFEST, "is for osx-64"),
    ],
)
def test_an_unfit_folder_is_named_with_its_remedy_and_the_network_is_not_tried(
    kit, mirror, spoil, file, cause
):
    spoil(kit)
    for said in (failure(), failure(lambda: supplies.review(Database(Settings()), before_load=False))):
        assert f"{kit / file} {cause}" in said and "`kb fetch FOLDER" in said
    assert mirror.asked == []


def test_a_folder_for_a_later_glibc_gives_the_options_for_this_machine(kit, monkeypatch):
    monkeypatch.setattr(folders, "this_machine", lambda: Target(platform=HERE, glibc="2.9"))
    assert f"--platform {HERE} --glibc 2.9`" in failure()


def test_a_full_cache_outlives_its_folder_with_a_warning(kit, capsys):
    build = builds.current(18)
    shutil.rmtree(kit)
    assert builds.current(18) == build
    assert "is missing" in capsys.readouterr().err
    assert "is missing" in supplies.review(Database(Settings()), before_load=True)[1][0]
    assert "is missing" in failure(lambda: builds.take_newest(18))


def test_a_new_release_brings_the_newer_build_and_leaves_the_old_one(mirror, monkeypatch):
    old = builds.current(18)
    publish(mirror.folder, HERE, "pgvector", "0.8.4")
    mirror.asked.clear()
    assert (builds.current(18), mirror.asked) == (old, [])
    monkeypatch.setattr(builds, "this_release", lambda: "9.0")
    assert str(builds.current(18)) == "PostgreSQL 18.1 with pgvector 0.8.4"
    assert builds.build_at(old.folder) == old


def test_an_earlier_releases_cache_is_not_fetched_again(tmp_path, mirror):
    builds.current(18).folder.rename(tmp_path / "cache" / "postgresql-18")
    mirror.asked.clear()
    assert (builds.take_newest(18).folder.name, packages_asked(mirror)) == ("postgresql-18", [])


def test_neither_an_older_folder_nor_a_build_that_does_not_run_is_taken(kit, mirror, monkeypatch):
    publish(mirror.folder, HERE, "postgresql", "18.10")
    with monkeypatch.context() as online:
        online.delenv("KB_OFFLINE_DIR")
        builds.current(18)
        publish(mirror.folder, HERE, "postgresql", "18.11", runs=False)
        assert "unfit_build" in failure(lambda: builds.take_newest(18))
    assert builds.take_newest(18).postgresql == "18.10"


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("http://ana:segredo@{host}/", "HTTP 401"),
        ("http://ana:certa@{host}/t/segredo", "bad_channel"),
        ("ana:segredo@{host}", "must look like"),
        ("http://{host}/segredo@{host}", "must look like"),
    ],
)
def test_no_error_shows_a_mirrors_login(mirror, monkeypatch, address, cause):
    mirror.login = "ana:certa"
    monkeypatch.setenv("KB_CONDA_URL", address.format(host=f"127.0.0.1:{mirror.server_port}"))
    said = failure()
    assert cause in said and "KB_CONDA_URL" in said and "segredo" not in said


def test_with_no_network_the_error_names_kb_fetch(tmp_path, monkeypatch):
    with serving(tmp_path) as ended:
        monkeypatch.setenv("KB_CONDA_URL", ended.url)
    assert "`kb fetch FOLDER`" in failure()


def test_a_mirror_with_a_login_a_company_ca_and_a_proxy_works_from_the_env_file(
    tmp_path, mirror, monkeypatch
):
    certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out ca.pem"
    extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=critical,CA:FALSE"]
    subprocess.run(
        ["openssl", *certificate.split(), "-subj", "/CN=ti", *extensions], check=True, capture_output=True
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("ca.pem", "key.pem")
    with serving(mirror.folder, tls) as company:
        company.login, mirror.tunnels_to = "ana:se/gredo", company.server_port
        monkeypatch.delenv("KB_CONDA_URL")
        lines = [
            f"KB_CONDA_URL={company.url.replace('//', '//ana:se%2Fgredo@')}",
            f"HTTPS_PROXY={mirror.url}",
        ]
        (tmp_path / ".env").write_text("\n".join(lines))
        read_settings()
        assert "SSL_CERT_FILE" in failure()
        (tmp_path / ".env").write_text("\n".join([*lines, "SSL_CERT_FILE=ca.pem"]))
        read_settings()
        mirror.asked.clear()
        fetch.fetch(tmp_path / "kit")
    # This server closes each connection, so every request had a tunnel of its own.
    assert mirror.asked == [f"127.0.0.1:{company.server_port}"] * len(company.asked)
    assert not any(b"gredo" in file.read_bytes() for file in (tmp_path / "kit").rglob("*.*"))


def test_the_env_files_settings_reach_the_server(tmp_path, mirror, monkeypatch):
    for name in ("KB_CACHE_DIR", "HF_ENDPOINT"):
        monkeypatch.delenv(name)
    (tmp_path / ".env").write_text(f"KB_OFFLINE_DIR=kit\nKB_CACHE_DIR=outro\nHF_ENDPOINT={mirror.url}/hub\n")
    monkeypatch.setattr(os, "execve", lambda *arguments: given.update(arguments[2]))
    given = {}
    handover.become_server(read_settings(), handover.Handover.model_construct())
    assert [given[name] for name in ("KB_OFFLINE_DIR", "KB_CACHE_DIR", "KB_CONDA_URL", "HF_ENDPOINT")] == [
        str(tmp_path / "kit"),
        str(tmp_path / "outro"),
        mirror.url,
        f"{mirror.url}/hub",
    ]
