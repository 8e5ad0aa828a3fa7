"""The manual's own queries, on SQLite and on PostgreSQL."""

import re
import sqlite3
import tracemalloc
from contextlib import closing
from datetime import UTC, datetime

import psycopg
import pytest

from kb_assets.errors import KbError
from kb_assets.pipeline.bruto.scope import Scope
from kb_assets.pipeline.step import Task
from kb_assets.serving import keys
from kb_assets.sources.database import reader
from kb_assets.sources.refusal import Refusal
from kb_assets.ticket import MAX_TICKET_BYTES, Author, Link, id_of
from kb_assets_tests.sources.databases import documented, read, source
from kb_assets_tests.web.serving import app_of

QUERIES = documented("tickets", "messages", "people", "links")
TABLES = """
CREATE TABLE chamados (numero integer, titulo text, relato text, empresa text DEFAULT 'acme',
    sigiloso boolean DEFAULT false, situacao text DEFAULT 'F', aberto_em timestamp DEFAULT '2024-03-01 09:00:00',
    alterado_em timestamp DEFAULT '2024-03-02 09:00:00', solicitante integer DEFAULT 1);
CREATE TABLE tramites (chamado integer, id integer, texto text, interno boolean DEFAULT false,
    autor integer DEFAULT 2, criado_em timestamp DEFAULT '2024-03-01 10:00:00', alterado_em timestamp);
CREATE TABLE pessoas (id integer, nome text, email text, equipe boolean);
CREATE TABLE duplicados (chamado integer, original integer);
INSERT INTO pessoas VALUES (1, 'Zuleide Tavora', 'zu@acme.example', false), (2, 'Olegario Brito', NULL, true),
    (3, 'Ivone Calada', NULL, false);
INSERT INTO chamados (numero, titulo, relato)
    VALUES (1, 'Nota rejeitada', 'Rejeição 539'), (2, 'Boleto', 'Não registra');
INSERT INTO chamados (numero, titulo, situacao, sigiloso) VALUES (3, 'Em aberto', 'A', true);
INSERT INTO tramites (chamado, id, texto, interno) VALUES (1, 10, 'Baixe o XML', false), (1, 9, 'Ver a fila', true),
    (99, 11, 'De um chamado apagado', false);
INSERT INTO duplicados VALUES (2, 3), (2, 1), (2, 1), (2, 2);
"""
ONLY_TICKETS = (
    "-- name: tickets\nSELECT numero AS id, 'closed' AS status, aberto_em AS opened_at, {} FROM chamados"
)


class Desk:
    def __init__(self, url, folder):
        self.url, self.file = url, folder / "queries.sql"
        self.run(TABLES)

    def run(self, sql):
        if self.url.startswith("sqlite"):
            with closing(sqlite3.connect(self.url.removeprefix("sqlite:///"))) as connection:
                connection.executescript(sql)
        else:
            with psycopg.connect(self.url) as connection:
                connection.execute(sql)

    def source(self, queries=QUERIES, url=None):
        self.file.write_text(queries, encoding="utf-8")
        return source(url or self.url, queries=self.file)


@pytest.fixture
def sqlite(tmp_path):
    return Desk(f"sqlite:///{tmp_path}/mesa #1.db", tmp_path)


@pytest.fixture
def postgresql(server, tmp_path):
    with server.base(tmp_path, template="template0") as empty:
        yield Desk(empty.url, tmp_path)


@pytest.fixture(params=["sqlite", "postgresql"])
def desk(request):
    return request.getfixturevalue(request.param)


def utc(*moment):
    return datetime(*moment, tzinfo=UTC)


def failure(action):
    with pytest.raises(KbError) as caught:
        action()
    return caught.value


def test_rows_become_tickets(desk):
    tickets = read(desk.source())
    assert list(tickets) == [1, 2, 3]
    first = tickets[1]
    assert (first.title, first.description, first.client) == ("Nota rejeitada", "Rejeição 539", "acme")
    assert (first.opened_at, first.updated_at) == (utc(2024, 3, 1, 12), utc(2024, 3, 2, 12))
    assert first.author == Author(name="Zuleide Tavora", role="client", email="zu@acme.example")
    assert [(m.text, m.internal, m.author.role) for m in first.messages] == [
        ("Ver a fila", True, "agent"),
        ("Baixe o XML", False, "agent"),
    ]
    assert tickets[2].links == (Link(to=1, kind="duplicate"), Link(to=3, kind="duplicate"))
    assert (tickets[3].status, tickets[3].confidential) == ("open", True)
    assert set(desk.source().people()) == first.authors | {Author(name="Ivone Calada", role="client")}


def test_a_changed_message_brings_its_ticket_as_a_full_read_gives_it(desk):
    helpdesk, since = desk.source(), utc(2024, 5, 1, 1, 30)
    before = helpdesk.mark(since)
    desk.run("UPDATE chamados SET alterado_em = '2024-04-30 22:29:59' WHERE numero = 2")
    assert (read(helpdesk, since), helpdesk.mark(since)) == ({}, before)
    desk.run("UPDATE tramites SET alterado_em = '2024-04-30T22:30:00', texto = 'Novo' WHERE id IN (9, 11)")
    assert dict(helpdesk.lines(since)) == {1: dict(helpdesk.lines())[1]}
    assert read(helpdesk, since)[1].updated_at == since
    assert helpdesk.mark(since) != before


def test_batches_of_any_size_give_the_same_lines(desk, monkeypatch):
    whole = list(desk.source().lines())
    monkeypatch.setattr(reader, "BATCH_TICKETS", 2)
    monkeypatch.setattr(reader, "BATCH_BYTES", 1)
    assert list(desk.source().lines()) == list(desk.source().lines(utc(2020, 1, 1))) == whole


def test_memory_follows_the_batch_and_an_oversize_ticket_is_never_fetched(sqlite, monkeypatch):
    monkeypatch.setattr(reader, "BATCH_BYTES", 200_000)
    sqlite.run(f"""
        WITH n (i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 109)
        INSERT INTO chamados (numero, relato) SELECT i, hex(zeroblob(50000)) FROM n;
        UPDATE tramites SET texto = hex(zeroblob({MAX_TICKET_BYTES // 4})) WHERE chamado = 1""")
    lines = sqlite.source().lines()
    tracemalloc.start()
    refused = [line for _, line in lines if isinstance(line, Refusal)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert refused == [Refusal("too_large", ticket=1)]
    assert peak < 4_000_000


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        ("UPDATE chamados SET relato = CAST(x'41e7e3' AS text) WHERE numero = 1", "not_utf8"),
        ("UPDATE tramites SET texto = x'41e7e3' WHERE id = 9", "not_utf8"),
        ("UPDATE chamados SET aberto_em = '0000-00-00 00:00:00' WHERE numero = 1", "missing_field"),
        ("UPDATE chamados SET alterado_em = '03/04/2024' WHERE numero = 1", "invalid_date"),
        ("UPDATE chamados SET aberto_em = 1709294400 WHERE numero = 1", "invalid_date"),
        ("UPDATE chamados SET sigiloso = 'talvez' WHERE numero = 1", "invalid_field"),
        ("INSERT INTO chamados (numero, titulo, empresa) VALUES (1, 'Outro', 'bravo')", "duplicate_id"),
        ("INSERT INTO chamados SELECT * FROM chamados WHERE numero = 1", None),
        ("UPDATE chamados SET relato = 'a' || char(0) || 'b' WHERE numero = 1", None),
        ("UPDATE tramites SET alterado_em = '0000-00-00 00:00:00'", None),
        ("UPDATE pessoas SET nome = CAST(x'4a6fe36f' AS text) WHERE id = 2", None),
    ],
)
def test_a_bad_row_costs_at_most_its_ticket(sqlite, damage, reason):
    helpdesk = sqlite.source()
    before = read(helpdesk)
    sqlite.run(damage)
    after = read(helpdesk)
    assert getattr(after[1], "reason", None) == reason
    assert (after[2], after[3]) == (before[2], before[3])
    assert helpdesk.mark() and len(helpdesk.people()) == 3


def test_what_is_no_id_is_refused(sqlite):
    sqlite.run("INSERT INTO chamados (numero, titulo) VALUES ('N/A', 'Sem código'), (NULL, 'Sem número')")
    assert read(sqlite.source())[-1] == Refusal("invalid_field", "id")
    sqlite.run("UPDATE chamados SET numero = '?'")
    assert "no usable id" in failure(sqlite.source().check).message


def test_ids_that_are_codes_are_paged_followed_and_linked(desk, monkeypatch):
    monkeypatch.setattr(reader, "BATCH_TICKETS", 2)
    queries = re.sub(r"(numero|chamado|original) AS", r"'INC00' || \1 AS", QUERIES)
    helpdesk = desk.source(queries.replace("ticket_id, id,", "ticket_id, 'm-' || id AS id,"))
    helpdesk.check()
    first, second, third = read(helpdesk).values()
    assert [(t.id, t.key) for t in (first, second, third)] == [
        (id_of(k), k) for k in ("INC001", "INC002", "INC003")
    ]
    assert [(m.id, m.text) for m in first.messages] == [
        (id_of("m-9"), "Ver a fila"),
        (id_of("m-10"), "Baixe o XML"),
    ]
    assert [link.to for link in second.links] == ["INC001", "INC003"]
    desk.run("UPDATE tramites SET alterado_em = '2024-05-02 09:00:00' WHERE id = 9")
    assert list(read(helpdesk, utc(2024, 5, 1))) == [first.id]


def test_two_spellings_of_one_id_are_a_duplicate(sqlite):
    sqlite.run("INSERT INTO chamados (numero, titulo) VALUES ('sup-4', 'Um'), ('SUP-4', 'Outro')")
    assert read(sqlite.source())[id_of("SUP-4")].reason == "duplicate_id"


def test_statuses_and_roles_are_read_in_the_desks_own_words(sqlite):
    helpdesk = sqlite.source(QUERIES.replace("'closed'", "'Concluído'").replace("'agent'", "'Técnico'"))
    assert (helpdesk.check(), read(helpdesk)[1].status) == ([], "closed")
    assert Author(name="Olegario Brito", role="agent") in helpdesk.people()


def test_a_ticket_is_left_out_by_its_group(desk):
    desk.run("ALTER TABLE chamados ADD fila text; UPDATE chamados SET fila = 'RH > Folha' WHERE numero = 1")
    tickets = read(desk.source(QUERIES + documented("groups")))
    assert [Scope(UTC, left_out=("RH",)).excludes(tickets[n]) for n in (1, 2)] == ["left_out", None]


def test_a_key_follows_its_customer_once_the_name_is_decoded(sqlite, base):
    sqlite.run("UPDATE chamados SET empresa = 'P&amp;D &#60;Sul&#62; #' || numero")
    base.database.create()
    key = keys.add(base.database, "portal", "P&amp;D &#60;Sul&#62; #1")
    for helpdesk in ("", "-- name: helpdesk\nSELECT TRUE AS encoded_labels"):
        sqlite.source(QUERIES + helpdesk)
        base.run(Task("bruto/entrada"), source=sqlite.url, options={"queries": str(sqlite.file)})
        base.catch_up()
    with app_of(base) as app:
        statuses = [
            app.get(f"/v1/tickets/{n}", headers={"Authorization": f"Bearer {key}"}).status_code
            for n in (1, 2)
        ]
    assert (statuses, [each["client"] for each in keys.listing(base.database)]) == (
        [200, 404],
        ["P&D <Sul> #1"],
    )


@pytest.mark.parametrize(
    ("merges", "internal"),
    [
        ("(1, 5, 1)", False),
        ("(1, 5, 1), (5, 6, 1), (6, 7, 1), (7, 1, 1), (1, 8, 0)", True),
        ("(1, 5, 1), (5, 6, 1), (6, 7, 1), (7, 5, 1), (1, 8, 0)", False),
        ("(1, 5, 1), (5, 6, 1), (6, 7, 1), (7, 8, NULL)", True),
        ("(1, 5, 0)", True),
        ("(2, 5, 1)", True),
    ],
)
def test_a_copy_is_public_only_if_every_merge_behind_it_kept_to_one_customer(sqlite, merges, internal):
    sqlite.run(f"CREATE TABLE fusoes (ticket_id, from_id, same_client); INSERT INTO fusoes VALUES {merges}")
    queries = QUERIES.replace("texto AS text,", "texto AS text, 5 AS from_id,")
    private, copy = read(sqlite.source(queries + "-- name: merges\nSELECT * FROM fusoes"))[1].messages
    assert (private.internal, copy.internal) == (True, internal)


def test_a_value_that_the_server_cannot_give_costs_only_its_ticket(postgresql):
    postgresql.run("UPDATE chamados SET alterado_em = 'infinity'")
    columns = "alterado_em AS updated_at, (10 / (numero - 2))::text AS title"
    tickets = read(postgresql.source(ONLY_TICKETS.format(columns)))
    assert (tickets[1].title, tickets[2].reason, tickets[3].title) == ("-10", "invalid_field", "10")


def test_ids_in_text_and_times_with_an_offset(postgresql):
    queries = QUERIES.replace("numero AS id", "numero::text AS id").replace(
        "aberto_em AS", "aberto_em AT TIME ZONE 'Asia/Tokyo' AS"
    )
    for since in (None, utc(2024, 1, 1)):
        first = read(postgresql.source(queries), since)[1]
        assert (first.opened_at, len(first.messages)) == (utc(2024, 3, 1), 2)


def test_a_file_as_people_write_it(desk):
    queries = (
        "\ufeff-- Mesa de ajuda\r\n--Name:  Tickets \r\n"
        "SELECT numero AS \"ID\", 'Closed' AS status, aberto_em AS opened_at,\r\n"
        "  nada AS module,  -- if chamados.nada\r\n"
        "  empresa AS client,  -- if chamados.empresa\r\n"
        "  'às 10:30 :hora 100% %s; ok' AS title FROM chamados; -- só isto\r\n"
    )
    first = read(desk.source(queries))[1]
    assert (first.title, first.client, first.module) == ("às 10:30 :hora 100% %s; ok", "acme", None)


@pytest.mark.parametrize(
    ("queries", "cause"),
    [
        ("SELECT 1", "exactly one tickets query"),
        ("-- name: tickets\n-- later\n", "the block is empty"),
        (QUERIES.replace("name: links", "name: ligacoes"), "no such block"),
        (QUERIES.replace("AS confidential", "AS confidencial"), "unknown column confidencial"),
        (QUERIES.replace("texto AS text, ", ""), "line 9) lacks the column text"),
        (QUERIES.replace("FROM tramites", "FROM segredo"), "names a table"),
        (QUERIES.replace("texto AS", "segredo AS"), "names a column"),
        (QUERIES.replace("FROM tramites", "FROM FROM 'segredo'"), "Run it in your SQL client"),
        (QUERIES.replace("SELECT id, nome", "SELECT nome"), "no people query returns id"),
    ],
)
def test_a_faulty_query_is_named_without_the_drivers_words(desk, queries, cause):
    error = failure(desk.source(queries).check)
    assert (error.code, cause in error.message, "segredo" in error.message) == ("bad_queries", True, False)


def test_check_warns_of_what_would_load_nothing_or_miss_edits(sqlite):
    assert sqlite.source().check() == []
    warnings = sqlite.source(ONLY_TICKETS.format("titulo AS title").replace("'closed'", "situacao")).check()
    assert ["no updated_at" in warnings[0], "closed or solved" in warnings[1]] == [True, True]


def test_an_unknown_helpdesk_says_what_to_pass(desk):
    assert "--queries FILE" in failure(source(desk.url).check).message


def test_a_missing_sqlite_file_is_not_created(tmp_path):
    path = tmp_path / "absent.db"
    assert failure(source(f"sqlite:///{path}").check).code == "missing_source"
    assert not path.exists()
    path.write_text("id,title\n" * 100)
    assert failure(source(f"sqlite:///{path}").check).code == "broken_source"


def test_even_an_owner_cannot_write_and_no_transaction_waits_for_the_consumer(postgresql, server):
    lines = postgresql.source().lines()
    next(lines)
    states = server.admin.execute("SELECT state FROM pg_stat_activity WHERE application_name = 'kb-assets'")
    assert {row[0] for row in states} == {"idle"}
    lines.close()
    postgresql.run("CREATE SEQUENCE contador")
    writing = postgresql.source(ONLY_TICKETS.format("nextval('contador') AS title"))
    assert "tries to write" in failure(lambda: read(writing)).message


def test_a_login_is_judged_by_its_grants(postgresql, server, tmp_path):
    name = postgresql.url.partition("@/")[2].partition("?")[0]
    login = f"kb_desk_{name}"
    postgresql.run(f"CREATE ROLE {login} LOGIN PASSWORD 'segredo'")
    helpdesk = postgresql.source(url=server.url(name, login, "segredo"))
    assert failure(helpdesk.check).code == "source_denied"
    postgresql.run(f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {login}")
    assert helpdesk.check() == []
    postgresql.run(f"GRANT UPDATE (titulo) ON chamados TO {login}")
    assert "can write" in helpdesk.check()[0]
    for url, code in {
        server.url(name, login, "errado"): "source_login_refused",
        server.url("absent"): "missing_source",
        f"postgresql://ana:errado@/desk?host={tmp_path}": "source_unreachable",
    }.items():
        error = failure(postgresql.source(url=url).check)
        assert (error.code, "errado" in error.message) == (code, False)
    postgresql.run(f"DROP OWNED BY {login}; DROP ROLE {login}")
