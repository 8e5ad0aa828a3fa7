from contextlib import contextmanager

import pytest

from kb_assets.conversation import offers
from kb_assets.conversation.channel import open_channel
from kb_assets.conversation.configured import configured_graph
from kb_assets_tests.models import fake_chat
from kb_assets_tests.support import HISTORY


@pytest.fixture(scope="package")
def prepared(server, tmp_path_factory):
    """The name of a loaded database to clone. Acme has suggestions on, and Bravo has not."""
    with server.base(tmp_path_factory.mktemp("conversations")) as base:
        base.load(HISTORY)
        for client in ("acme", "bravo"):
            base.database.connect_as_customer(client).close()
        offers.set_suggestions(base.database, "acme", True)
        yield base.rows("SELECT current_database()")[0][0]


@contextmanager
def clone(server, folder, prepared):
    with server.base(folder, prepared) as base:
        base.database.create()
        yield base


@pytest.fixture(scope="module")
def shared(server, tmp_path_factory, prepared):
    """One base for a module, whose tests each keep to their own conversations."""
    with clone(server, tmp_path_factory.mktemp("shared"), prepared) as base:
        yield base


@pytest.fixture
def own(server, tmp_path, prepared):
    with clone(server, tmp_path, prepared) as base:
        yield base


def channel_of(base):
    return open_channel(base.database, configured_graph(base.settings))


@pytest.fixture(scope="module")
def local(shared):
    with channel_of(shared) as channel:
        yield channel


@pytest.fixture(scope="module")
def _on_a_model(shared):
    with fake_chat.serving(shared, "conversation") as server:
        shared.configure(conversation_route="conversation")
        with channel_of(shared) as server.channel:
            yield server


@pytest.fixture
def model(_on_a_model, shared):
    """A scripted server, with the `channel` that is pinned to it and no turn left pending by another test."""
    shared.rows("DELETE FROM servico.conversa")
    _on_a_model.requests.clear()
    _on_a_model.script.clear()
    _on_a_model.otherwise = 503
    return _on_a_model
