"""The link that signs in, and the links to the helpdesk."""

import pytest
from fastapi.testclient import TestClient

from kb_assets.conversation.core.validation import read_graph
from kb_assets.conversation.demo import demo_page
from kb_assets.db.serving import Logins, ServingDatabase
from kb_assets.search.shown.links import link_to
from kb_assets.serving import keys
from kb_assets.settings import Settings
from kb_assets.ticket import id_of
from kb_assets.web.app import build_app
from kb_assets_tests.support import HISTORY


def test_the_demos_links_end_when_a_real_history_replaces_it_and_a_later_link_does_not(base):
    base.read(HISTORY)
    base.rows("UPDATE controle.base SET fonte = 'demo:'")
    conversation, token = demo_page(base.database, read_graph()).removeprefix("/chat#").split("/")
    database, key = ServingDatabase(base.settings, Logins.of(base.database)), keys.new_key()

    def statuses(http):
        bearers = {"me": key, f"conversations/{conversation}": token}
        return [
            http.get(f"/v1/{path}", headers={"Authorization": f"Bearer {bearer}"}).status_code
            for path, bearer in bearers.items()
        ]

    with TestClient(build_app(database, keys.digest(key))) as http:
        assert statuses(http) == [200, 200]
        base.read(HISTORY)
        assert statuses(http) == [401, 401]
        # A process that starts now, in the same server, knows that the link was the demo's.
        with TestClient(
            build_app(database, keys.digest(key), shared=http.app.state.searchers.shared)
        ) as later:
            assert statuses(later) == [401, 401]
    with TestClient(build_app(database, keys.digest(key))) as http:
        base.read(HISTORY[:-1])
        assert statuses(http) == [200, 401]


@pytest.mark.parametrize(
    ("ticket", "key", "path"), [(id_of("2024/00123"), "2024/00123", "2024%2F00123"), (12, "SUP-12", "12")]
)
def test_a_link_names_the_ticket_as_the_helpdesk_does(ticket, key, path):
    assert link_to(Settings(ticket_url="https://desk.example/{id}"), ticket, key).endswith(f"/{path}")
