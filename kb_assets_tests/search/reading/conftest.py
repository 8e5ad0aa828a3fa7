import pytest

from kb_assets.db.roles import Role
from kb_assets_tests.support import HISTORY, ticket

TICKETS = [
    *HISTORY,
    ticket(201, "Conciliação bancária", "O extrato não bate com o recibo da provisão na pista de auditoria."),
    ticket(202, "DANFE cortada", "O evento do eSocial some e a DANFE sai cortada.", key="INC0012345"),
    ticket(203, "Erro no TD", "O PIS da atualização fica errado, vc sabe pq? Ao desligar, hora de ver."),
    ticket(204, "Balança", "A balança do zentrix não pesa.", client="bravo", key="sup-204"),
    ticket(205, "Atestado", "O funcionário tem câncer e o holerite dele não sai.", client="bravo"),
    ticket(50507, "Nota sem protocolo", "A nota fica sem protocolo.", key="777001"),
    *(ticket(300 + each, f"Estoque {each}", f"O inventário {each} não fecha.") for each in range(21)),
]


@pytest.fixture(scope="package")
def shop(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("shop")) as base:
        base.load(TICKETS)
        yield base


@pytest.fixture(scope="package")
def staff(shop):
    with shop.database.connect(Role.READER) as reader:
        yield reader


@pytest.fixture
def bravo(shop):
    with shop.database.connect_as_customer("bravo") as reader:
        yield reader
