"""One embedded PostgreSQL for the whole run; each test gets a clone of a migrated database."""

import os

import pytest

from kb_assets.privacy.erasure import removal
from kb_assets.privacy.receipt_words import WORDS
from kb_assets.sources.api import client
from kb_assets_tests.models import fake_api
from kb_assets_tests.models.scripts import TICKETS
from kb_assets_tests.support import HISTORY, Server

LONGEST = {
    "test_upgrade",
    "test_faults",
    "test_installed",
    "test_truth",
    "test_celery",
    "test_conversation_machine",
}


def pytest_collection_modifyitems(items):
    """The longest files start first, so that no core is idle at the end."""
    items.sort(key=lambda item: item.path.stem not in LONGEST)


@pytest.fixture(scope="session", autouse=True)
def no_outside_settings(tmp_path_factory):
    """The developer's own KB_* variables and .env must never steer a test, least of all to a real base."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("KB_") and name != "KB_CACHE_DIR"]:
            patch.delenv(name)
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture(scope="session", autouse=True)
def commands_lack_torch(tmp_path_factory):
    """Commands meet the default install. spaCy would import the extra's torch in each, for a quarter of its start."""
    folder, inherited = tmp_path_factory.mktemp("default-install"), os.environ.get("PYTHONPATH", "")
    (folder / "torch.py").write_text("raise ModuleNotFoundError(name='torch')\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        yield inherited  # What a test of the extra puts back.


@pytest.fixture(scope="session", autouse=True)
def every_count_of_a_receipt_has_a_label():
    """Any test that erases fails on a count that the officer would read in English."""
    record = removal.add_to_table

    def checked(job, erasure, counts):
        unlabelled = set(counts) - set(WORDS["counts"])
        assert not unlabelled, f"Add {unlabelled} to [erasure] in kb_assets/privacy/report_words.toml."
        record(job, erasure, counts)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(removal, "add_to_table", checked)
        yield


@pytest.fixture(scope="session")
def server(tmp_path_factory, no_outside_settings):
    running = Server(tmp_path_factory.mktemp("server"))
    yield running
    running.stop()


@pytest.fixture
def base(server, tmp_path):
    """An empty base."""
    with server.base(tmp_path) as empty:
        yield empty


@pytest.fixture(scope="session")
def loaded(server, tmp_path_factory):
    """The shared invented history, loaded once. Tests only read it."""
    with server.base(tmp_path_factory.mktemp("loaded")) as shared:
        shared.load(HISTORY)
        yield shared


@pytest.fixture
def history(server, loaded, tmp_path):
    """A copy of `loaded` that the test may change."""
    with server.copy_of(loaded, tmp_path) as base:
        yield base


@pytest.fixture(scope="session")
def original(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("original")) as base:
        base.load(TICKETS)
        yield base


@pytest.fixture
def desk(server, original, tmp_path):
    """A loaded base for the uses of a chat model."""
    with server.copy_of(original, tmp_path) as base:
        yield base


@pytest.fixture
def api(base):
    """A local API, which `base` is set up to use."""
    with fake_api.serving() as server:
        base.configure(api_url=server.url, api_key=fake_api.KEY)
        base.database.create()
        yield server


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that a helpdesk's client would have waited between attempts."""
    monkeypatch.setattr(client, "pause", (asked := []).append)
    return asked
