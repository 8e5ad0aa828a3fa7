"""The GLPI preset on a real MariaDB, as the login that the manual creates."""

import socket
from datetime import UTC, datetime
from pathlib import Path

import pytest

from kb_assets.cleaning.normalise import normalise
from kb_assets.errors import KbError
from kb_assets.sources.database import engines
from kb_assets.sources.database.source import DatabaseSource
from kb_assets.sources.port import SourceOptions
from kb_assets.ticket import Author, Link
from kb_assets_tests.integration import mariadb
from kb_assets_tests.sources.databases import documented, read, source

pytestmark = pytest.mark.integration

OPENED = datetime(2018, 1, 10, 12, tzinfo=UTC)  # Summer time in São Paulo.


@pytest.fixture(scope="module")
def mysql():
    with mariadb.running("Asia/Tokyo") as running:
        yield running


@pytest.fixture
def glpi(mysql):
    mysql.run("CREATE OR REPLACE DATABASE glpi CHARACTER SET utf8mb4; DROP USER IF EXISTS kb_reader")
    mysql.run(Path(__file__).with_name("glpi_desk.sql").read_text(encoding="utf-8"), "glpi")
    mysql.run(documented("-- GLPI on MySQL or MariaDB"), "glpi")
    return source(mysql.url("glpi"))


def test_tickets_and_their_customers(glpi):
    tickets = read(glpi)
    assert {number: (t.status, t.client) for number, t in tickets.items()} == {
        1: ("closed", "Matriz #1"),
        2: ("solved", "Matriz #2"),
        3: ("closed", "Sal & Mar #3"),
        4: ("open", "Matriz #1"),
    }
    assert (tickets[1].nature, tickets[1].module, tickets[1].subject) == (
        "incidente",
        "Fiscal",
        "Fiscal > NF-e",
    )
    assert (tickets[2].nature, tickets[2].module) == ("requisição", "Folha")
    assert (tickets[1].opened_at, tickets[1].closed_at) == (OPENED, OPENED.replace(day=11))
    assert [t.links for t in tickets.values()] == [(), (Link(to=1, kind="duplicate"),), (Link(to=1),), ()]


def test_each_encoding_loses_exactly_one_layer(glpi):
    texts = {normalise(read(glpi)[number].description).text for number in (1, 2, 3)}
    assert texts == {"A tag <vICMS> vem com &lt; na nota"}


def test_follow_ups_tasks_and_solutions_make_one_thread(glpi):
    tickets = read(glpi)
    assert [(m.text[:11], m.internal, m.solution, m.author.role) for m in tickets[1].messages] == [
        ("Conferir a ", True, None, "agent"),
        ("Certificado", False, None, "agent"),
        ("Reinicie o ", False, False, "agent"),
        ("Continua ig", False, None, "client"),
        ("Zuleide, ba", False, True, "agent"),
    ]
    assert [(m.internal, m.solution) for m in tickets[2].messages] == [(True, None), (False, True)]
    assert [m.refused for m in tickets[1].messages if m.solution is False] == [True]


def test_a_merged_text_is_read_once_and_stays_with_its_customer(glpi, mysql):
    assert [(m.text, m.internal) for m in read(glpi)[3].messages] == [
        ("A remessa volta", True),
        ("O convênio venceu", False),
    ]
    mysql.run("UPDATE glpi_tickets SET is_deleted = 0 WHERE id = 6", "glpi")
    assert [m.text for m in read(glpi)[3].messages] == ["A remessa volta"]


def files_of(glpi):
    return {(n, Path(f.path).stem, f.internal) for n, ticket in read(glpi).items() for f in ticket.files}


def test_a_file_is_as_private_as_the_note_that_brought_it(glpi, mysql):
    assert files_of(glpi) == {
        *((1, "opening", False), (1, "private", True), (1, "public", False)),
        *((2, "task", True), (2, "solution", False), (2, "with-a-note", True), (3, "merged", True)),
    }
    mysql.run("ALTER TABLE glpi_documents_items ADD is_private tinyint NOT NULL DEFAULT 1", "glpi")
    assert {internal for _, _, internal in files_of(glpi)} == {True}


def test_a_login_without_the_documents_reads_the_rest(glpi, mysql):
    mysql.run("REVOKE SELECT ON glpi_documents_items FROM kb_reader", "glpi")
    assert (len(read(glpi)), files_of(glpi), glpi.check()) == (4, set(), [])
    (warning,) = DatabaseSource(mysql.url("glpi"), SourceOptions(), UTC, opens_files=True).check()
    assert "Grant the login" in warning


def test_the_directory_holds_every_author_and_address(glpi):
    tickets, people = read(glpi), set(glpi.people())
    assert tickets[1].author == Author(
        name="Zuleide Tavora", role="client", login="ztavora", email="zu@acme.example"
    )
    assert tickets[2].author == Author(role="client", email="visitante@fora.example")
    assert people - set().union(*(t.authors for t in tickets.values())) == {
        Author(email="zuzu@casa.example"),
        Author(name="Support", login="glpi-system", role="system"),
    }
    assert all(t.authors <= people for t in tickets.values())


@pytest.mark.parametrize(
    "table", ["glpi_itilfollowups", "glpi_tickettasks", "glpi_itilsolutions", "glpi_tickets"]
)
def test_an_edit_in_any_table_is_a_change(glpi, mysql, table):
    since = datetime(2024, 5, 1, tzinfo=UTC)
    before = glpi.mark(since)
    mysql.run(f"SET time_zone = '+00:00'; UPDATE {table} SET date_mod = '2024-05-01' WHERE id = 1", "glpi")
    assert dict(glpi.lines(since)) == {1: dict(glpi.lines())[1]}
    assert (read(glpi)[1].updated_at, glpi.mark(since) != before) == (since, True)
    assert read(glpi, since.replace(second=1)) == {}


def test_an_old_datetime_column_is_local_time(glpi, mysql):
    mysql.run("SET time_zone = '-02:00'; ALTER TABLE glpi_tickets MODIFY date datetime", "glpi")
    assert read(glpi)[1].opened_at == OPENED


def test_a_bad_row_costs_only_its_ticket(glpi, mysql):
    mysql.run(
        """SET sql_mode = '';
        UPDATE glpi_tickets SET date = '0000-00-00' WHERE id = 1;
        UPDATE glpi_tickets SET content = REPEAT('x', 11000000) WHERE id = 2;
        UPDATE glpi_tickets SET content = _utf8mb4 x'eda080' WHERE id = 3;
        UPDATE glpi_tickets SET content = 'a\\0b', date_mod = '0000-00-00' WHERE id = 4""",
        "glpi",
    )
    reasons = [getattr(ticket, "reason", None) for ticket in read(glpi).values()]
    assert reasons == ["missing_field", "too_large", "not_utf8", None]


@pytest.mark.parametrize(
    ("grant", "warns"),
    [
        ("GRANT ALL ON other.* TO kb_reader", False),
        ("GRANT UPDATE (name) ON glpi.glpi_tickets TO kb_reader", True),
        ("GRANT DELETE ON `gl%`.* TO kb_reader", True),
        ("GRANT ALL ON *.* TO kb_reader", True),
        (
            "CREATE OR REPLACE ROLE editor; GRANT INSERT ON glpi.* TO editor; GRANT editor TO kb_reader; "
            "SET DEFAULT ROLE editor FOR kb_reader",
            True,
        ),
    ],
)
def test_a_login_that_can_write_is_a_warning(glpi, mysql, grant, warns):
    assert glpi.check() == []
    mysql.run(grant)
    assert ["can write" in warning for warning in glpi.check()] == [True] * warns


def test_the_login_cannot_read_passwords_and_no_login_can_write(glpi, mysql, tmp_path):
    mysql.run("CREATE SEQUENCE counter", "glpi")
    queries = tmp_path / "queries.sql"
    for login, title, cause in (
        ("kb_reader:PASSWORD", "password", "may not"),
        ("root", "NEXTVAL(counter)", "tries to write"),
    ):
        columns = f"id, 'closed' AS status, NOW() AS opened_at, {title} AS title"
        queries.write_text(f"-- name: tickets\nSELECT {columns} FROM glpi_users")
        with pytest.raises(KbError, match=cause):
            read(source(mysql.url("glpi", login), queries=queries))


def test_a_wrong_password_and_a_silent_server_are_one_line_each(glpi, mysql, monkeypatch):
    with pytest.raises(KbError, match="source_login_refused"):
        source(mysql.url("glpi", "kb_reader:errado")).check()
    monkeypatch.setattr(engines, "CONNECT_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(KbError, match="source_unreachable"):
        source(f"mariadb://ana@127.0.0.1:{silent.getsockname()[1]}/glpi").check()


def test_load_search_edit_and_load_again(glpi, mysql, base, tmp_path):
    (folder := tmp_path / "files/TXT/aa").mkdir(parents=True)
    (folder / "solution.TXT").write_text("Erro FOL-7731 na rubrica")
    (folder / "private.TXT").write_text("Fila quasar parada")
    base.configure(attachments_dir=tmp_path / "files")
    loaded = base.kb("load", mysql.url("glpi"))
    assert loaded.returncode == 0, loaded.stderr
    assert base.search("XML autorizado monitor")[0] == 1
    assert base.search("FOL-7731")[0] == 2
    assert not any(text in base.dump("--schema=pronto") for text in ("Zuleide", "quasar"))
    assert "PASSWORD" not in base.dump() + loaded.stdout + loaded.stderr
    mysql.run(
        """UPDATE glpi_itilsolutions SET content = 'Recalibre o termostato', date_mod = NOW() WHERE id = 3;
        UPDATE glpi_tickets SET is_deleted = 1, date_mod = NOW() WHERE id = 1""",
        "glpi",
    )
    again = base.kb("load", mysql.url("glpi"))
    assert again.returncode == 0, again.stderr
    assert base.search("recalibre o termostato")[0] == 2
    assert 1 not in base.search("XML autorizado monitor")
