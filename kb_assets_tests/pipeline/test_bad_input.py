"""A bad line is quarantined by number and reason; a bad file changes nothing."""

import gzip
import json

import pytest

from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.pipeline.step import Task
from kb_assets.serving import keys
from kb_assets.sources.jsonl import JsonLinesSource
from kb_assets.sources.registry import DEMO
from kb_assets_tests.support import HISTORY, on, ticket


def read(base, source):
    base.database.create()
    return base.run(Task("bruto/entrada"), source=str(source))


def test_bad_lines_are_quarantined_without_their_text_and_the_rest_loads(base):
    done = base.load(
        [
            ticket(1),
            b'{"id": 2, "title": "ornitorrinco',
            b"",
            ticket(3, "ornitorrinco", opened_at="01/02/2024"),
            ticket(4, "ornitorrinco " * 900_000),
            ticket(1),
            ticket(5),
        ]
    )
    assert base.rows("SELECT * FROM controle.quarentena ORDER BY linha") == [
        (2, "invalid_json", None, None),
        (4, "invalid_date", "opened_at", 3),
        (5, "too_large", None, 4),
        (6, "duplicate_id", None, 1),
    ]
    assert (done["quarantined"], done["cleaned"]) == (4, 2)
    assert "ornitorrinco" not in base.dump()
    assert base.load([ticket(1), ticket(5)])["quarantined"] == 0


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "other", [{"confidential": True}, {"client": "bravo"}, {"description": "Outra."}, {"opened_at": "ontem"}]
)
def test_a_ticket_whose_two_lines_disagree_stays_out(base, other, order):
    base.load([ticket(1), ticket(2), ticket(1, **other)][::order])
    assert base.column("SELECT id FROM bruto.chamado") == [2]


def test_a_file_cut_short_changes_nothing(history, tmp_path):
    whole = gzip.compress(b"\n".join(json.dumps(ticket(n, f"novo {n**9}")).encode() for n in range(5000)))
    (tmp_path / "cut.jsonl.gz").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(KbError, match="broken_source"):
        read(history, tmp_path / "cut.jsonl.gz")
    assert history.column("SELECT count(*) FROM controle.chamado") == [len(HISTORY)]
    assert history.plan() == []


@pytest.mark.parametrize(
    ("lines", "cause"),
    [([], "it is empty"), ([b"id;title", b"1;erro"], "on line 1, it is not one whole JSON value")],
)
def test_a_file_with_no_ticket_does_not_empty_the_base(history, lines, cause):
    with pytest.raises(KbError, match=cause):
        history.read(lines)
    assert history.column("SELECT count(*) FROM pronto.fio") == [6]


def test_a_file_that_lacks_most_of_the_base_needs_a_flag(base):
    base.read([ticket(n) for n in range(50)])
    with pytest.raises(KbError, match=r"lacks 49 of the base's 50 tickets.*--allow-removals"):
        base.read([ticket(1)])
    assert base.read([ticket(1)], allow_removals=True)["removed"] == 49


@pytest.mark.parametrize(
    ("size", "other", "cause"),
    [
        (2, lambda n: ticket(n + 100), "lacks 2"),
        (9, lambda n: ticket(n, **on("2019-05-05")), "has other tickets"),
        (9, lambda n: ticket(n, status="entregue"), "shows as not closed 9"),
    ],
    ids=["other ids", "the same ids", "statuses renamed"],
)
def test_another_history_does_not_take_the_bases_place(base, size, other, cause):
    base.read([ticket(n) for n in range(size)])
    with pytest.raises(KbError, match=cause):
        base.read([other(n) for n in range(size)])
    assert base.column("SELECT count(*) FROM bruto.entrada") == [size]


def test_tickets_made_confidential_go_at_once_however_many(base):
    base.read([ticket(n) for n in range(9)])
    assert base.read([ticket(n, confidential=True) for n in range(9)])["removed"] == 9


def test_a_file_written_while_it_is_read_changes_nothing(base, monkeypatch):
    def while_it_grows(source, since, read=JsonLinesSource.lines):
        yield from read(source, since)
        base.file.write_bytes(base.file.read_bytes() + b"{")

    monkeypatch.setattr(JsonLinesSource, "lines", while_it_grows)
    with pytest.raises(KbError, match="source_changed"):
        base.read(HISTORY)
    assert base.rows("SELECT FROM controle.chamado") == []


def test_workers_read_a_long_file_as_one_process_does(base):
    history = [ticket(n, description=f"Erro {n} no lote.") for n in range(9000)] + [b"{"]
    base.configure(workers=2)
    assert base.read(history)["changed"] == 9000
    base.configure(workers=1)
    assert base.read(history)["changed"] == 0
    assert base.column("SELECT linha FROM controle.quarentena") == [9001]


def test_a_real_history_replaces_the_demo_but_the_demo_never_replaces_it(base):
    assert read(base, DEMO)["in_scope"] > 300
    key = keys.add(base.database, "demonstração", is_lead=True)
    base.configure(language="english")
    base.load([ticket(1)])
    with base.database.connect(Role.SERVICE) as service:
        assert keys.caller_of(service, key) is None
    assert base.column("SELECT id FROM controle.chamado") == [1]
    with pytest.raises(KbError, match="base_in_use"):
        read(base, DEMO)
