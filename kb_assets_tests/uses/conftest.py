import pytest

from kb_assets_tests.uses.scripts import TICKETS


@pytest.fixture(scope="package")
def original(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("uses")) as base:
        base.load(TICKETS)
        yield base


@pytest.fixture
def desk(server, original, tmp_path):
    """A loaded base with no route on. Copying one is several times quicker than loading it."""
    with server.base(tmp_path, template=original.column("SELECT current_database()")[0]) as base:
        base.file = original.file
        base.database.create()
        yield base
