"""KB_EXCLUDE keeps a project, an entity or a category out of the base."""

from datetime import UTC

import pytest

from kb_assets.errors import KbError
from kb_assets.pipeline.bruto.scope import Scope
from kb_assets.ticket import Ticket
from kb_assets_tests.support import ticket


@pytest.mark.parametrize(
    ("name", "fields", "left_out"),
    [
        ("rh", {"client": "RH"}, True),
        ("RH", {"client": "Raiz > RH #5"}, True),
        ("RH #5", {"client": "Raiz > RH #5"}, True),
        ("juridico", {"module": "Jurídico > Contratos"}, True),
        ("Raiz > RH", {"groups": ["Suporte", "Raiz::RH::Folha"]}, True),
        ("Denúncia", {"nature": "denúncia", "status": "open"}, True),
        ("RH", {"client": "RH Sistemas"}, False),
        ("Raiz > RH", {"client": "Filial > RH"}, False),
    ],
)
def test_a_name_covers_what_lies_under_it(name, fields, left_out):
    found, scope = Ticket.model_validate(ticket(1, **fields)), Scope(UTC, left_out=(name,))
    assert scope.excludes(found) == ("left_out" if left_out else None)
    assert not scope.is_open(found)


def test_the_base_remembers_the_list_and_refuses_a_name_that_matches_nothing(base):
    history = [
        ticket(1),
        *(ticket(n, module="RH") for n in range(2, 8)),
        ticket(8, module="RH", status="open"),
    ]
    base.read(history)
    base.configure(exclude="rh")
    assert base.read(history)["removed"] == 6
    base.configure(exclude=None)
    assert base.read(history)["excluded_left_out"] == 7
    assert base.column("SELECT id FROM bruto.entrada UNION SELECT id FROM bruto.aberto") == [1]
    with pytest.raises(KbError, match='under "rh"'):
        base.read([{**each, "module": "Gente"} for each in history])
    base.configure(exclude="none")
    assert base.read(history)["in_scope"] == 7
