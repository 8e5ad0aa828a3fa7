"""Whatever the source goes through, the base that followed it equals one built from its last state."""

import copy
import random

import pytest

from kb_assets.sources.demo.history import invent_history
from kb_assets_tests.contents import POSTINGS
from kb_assets_tests.support import said

COMPARED = (
    "bruto.chamado bruto.mensagem limpo.texto limpo.chamado limpo.mensagem limpo.citacao "
    "bruto.aberto pronto.aberto pronto.fio pronto.caso pronto.ligacao pronto.radical"
)
NEWCOMERS = ["Brisa Quartzo", "Orvalho Cimento", "Garoa Tijolo"]


def change(chance, tickets, spare):
    target = chance.choice(tickets)
    notes = target.setdefault("messages", [])
    note = chance.choice(notes or [{}])
    name = chance.choice(NEWCOMERS)
    chance.choice(
        [
            lambda: tickets.append(spare.pop()),
            lambda: tickets.remove(target),
            lambda: target.update(status="open" if target["status"] == "closed" else "closed"),
            lambda: target.update(confidential=not target.get("confidential")),
            lambda: target.update(client=chance.choice(["acme", None])),
            lambda: target.update(links=[{"to": chance.choice(tickets)["id"]}]),
            lambda: target.update(description=f"A planilha que {name.lower()} mandou trava."),
            lambda: note.update(internal=not note.get("internal")),
            lambda: note.update(text=f"Reprocesse o lote, ver chamado {chance.choice(tickets)['id']}."),
            lambda: notes and notes.remove(note),
            lambda: notes.append(said("Reinstale o serviço de impressão.", {"name": name, "role": "agent"})),
        ]
    )()


def contents(base):
    """Without the version that wrote each row, whose number depends on the rules that came before."""
    rows = "SELECT (to_jsonb(t) - 'regras')::text FROM {} t"
    return {table: sorted(base.column(rows.format(table))) for table in (*COMPARED.split(), f"({POSTINGS})")}


@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.integration)])
def test_following_random_changes_equals_a_rebuild(base, server, tmp_path_factory, seed):
    chance = random.Random(seed)
    spare = chance.sample(copy.deepcopy(list(invent_history())), 70)
    tickets = [spare.pop() for _ in range(30)]
    base.load(tickets)
    for _ in range(5):
        for _ in range(8):
            change(chance, tickets, spare)
        # Some loads stop halfway, so that changes also meet tickets at other stages.
        base.load(tickets, until=chance.choice(["bruto/chamado", "limpo/chamado", "pronto/fio", None, None]))
    base.catch_up()

    with server.base(tmp_path_factory.mktemp("rebuilt")) as rebuilt:
        # The directory keeps those who have left but are still named, so the rebuild is told of them too.
        known = base.rows("SELECT nome AS name, papel AS role, login, email FROM bruto.pessoa")
        others = {
            **spare[0],
            "confidential": True,
            "messages": [said("Oi", row._asdict()) for row in known],
            "author": None,
        }
        rebuilt.load([*tickets, others], until="limpo/chamado")
        rebuilt.rows("DELETE FROM limpo.padrao")
        for template in base.rows("SELECT * FROM limpo.padrao"):
            rebuilt.rows("INSERT INTO limpo.padrao VALUES (%s, %s, %s)", template)
        rebuilt.catch_up()
        assert len(contents(base)["pronto.fio"]) > 15
        assert contents(base) == contents(rebuilt)
