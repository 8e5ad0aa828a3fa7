import pytest

from kb_assets_tests.models import fake_api


@pytest.fixture
def api(base):
    """A local API, which `base` is set up to use."""
    with fake_api.serving() as server:
        base.configure(api_url=server.url, api_key=fake_api.KEY)
        base.database.create()
        yield server
