import pytest

from kb_assets_tests.investigation.weeks import filed, history, incident
from kb_assets_tests.support import said, ticket

SOLVED = ticket(
    1, "Balança não pesa", "A balança do caixa trava ao pesar.", messages=[said("Troque o cabo serial.")]
)
AGAIN = ticket(2, "Balança não pesa", "A balança do caixa trava.", status="open", key="SUP-2")
INCIDENT = incident(version="10.2")
TICKETS = [SOLVED, AGAIN, *history(8), *filed(9), *INCIDENT]


@pytest.fixture(scope="session")
def with_an_incident(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("incident")) as base:
        base.load(TICKETS)
        yield base


@pytest.fixture
def desk(server, with_an_incident, tmp_path):
    """A base of the test's own, whose last week holds an incident."""
    with server.copy_of(with_an_incident, tmp_path) as copy:
        yield copy
