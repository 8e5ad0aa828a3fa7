"""The GLPI preset on a real MariaDB, as the login that the manual creates."""

import socket
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

import pytest

from kb_assets.cleaning.engine.normalise import normalise
from kb_assets.errors import KbError
from kb_assets.pipeline.bruto.scope import Scope
from kb_assets.sources.database import engines
from kb_assets.sources.database.source import DatabaseSource
from kb_assets.sources.source import SourceOptions
from kb_assets.ticket import Author, Link
from kb_assets_tests.examples import example
from kb_assets_tests.integration import mariadb
from kb_assets_tests.sources.databases import ZONE, read, source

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
    mysql.run(example("login-glpi.sql"), "glpi")
    return source(mysql.url("glpi"))


def test_tickets_and_their_customers(glpi):
    tickets = read(glpi)
    assert {number: (t.status, t.client) for number, t in tickets.items()} == {
        1: ("closed", "Matriz #1"),
        2: ("solved", "Matriz #2"),
        3: ("closed", "Sal & Mar #3"),
        4: ("open", "Matriz #1"),
        5: ("rejected", "Matriz #1"),
        6: ("rejected", "Sal & Mar #3"),
    }
    assert (tickets[1].nature, tickets[1].module, tickets[1].subject) == (
        "incidente",
        "Fiscal",
        "Fiscal > NF-e",
    )
    assert (tickets[2].nature, tickets[2].module) == ("requisição", "Folha")
    assert (tickets[1].opened_at, tickets[1].closed_at) == (OPENED, OPENED.replace(day=11))
    assert [tickets[n].links for n in (1, 2, 3)] == [(), (Link(to=1, kind="duplicate"),), (Link(to=1),)]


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
        (5, "merged", False),
    }
    mysql.run("ALTER TABLE glpi_documents_items ADD is_private tinyint NOT NULL DEFAULT 1", "glpi")
    assert {internal for _, _, internal in files_of(glpi)} == {True}


def merge(mysql, origin, target, follow_ups=True):
    """What GLPI's Ticket::merge writes."""
    mysql.run(
        f"""INSERT INTO glpi_itilfollowups (itemtype, items_id, sourceitems_id, content)
        SELECT 'Ticket', {target}, id, content FROM glpi_tickets WHERE id = {origin};
        INSERT INTO glpi_itilfollowups (itemtype, items_id, sourceitems_id, content, is_private, date)
        SELECT itemtype, {target}, items_id, content, is_private, date FROM glpi_itilfollowups
        WHERE itemtype = 'Ticket' AND items_id = {origin} AND {follow_ups};
        INSERT INTO glpi_tickettasks (tickets_id, sourceitems_id, content, is_private, date)
        SELECT {target}, tickets_id, content, is_private, date FROM glpi_tickettasks
        WHERE tickets_id = {origin} AND {follow_ups};
        INSERT INTO glpi_documents_items (documents_id, itemtype, items_id)
        SELECT documents_id, itemtype, {target} FROM glpi_documents_items
        WHERE itemtype = 'Ticket' AND items_id = {origin};
        INSERT INTO glpi_tickets_tickets VALUES ({origin}, {target}, 3);
        UPDATE glpi_tickets SET is_deleted = 1 WHERE id = {origin}""",
        "glpi",
    )


@pytest.mark.parametrize(
    ("entities", "purged", "internal"),
    [
        ((1, 1), None, False),
        ((1, 1, 1, 1, 1), None, False),
        ((3, 1), None, True),
        ((3, 1), 10, True),
        ((3, 1, 1), None, True),
        ((3, 1, 1, 1, 1), None, True),
        ((3, 1, 1), 10, True),
        ((3, 1, 1), 11, True),
    ],
)
def test_what_a_chain_of_merges_brings_is_public_only_if_it_is_surely_the_entitys_own(
    glpi, mysql, entities, purged, internal
):
    chain = range(10, 10 + len(entities))
    rows = ", ".join(
        f"({n}, {entity}, 'Relato {n}', NOW())" for n, entity in zip(chain, entities, strict=True)
    )
    mysql.run(
        f"""INSERT INTO glpi_tickets (id, entities_id, content, date) VALUES {rows};
        INSERT INTO glpi_tickettasks (tickets_id, content) VALUES (10, 'Tarefa 10'), ({chain[-1]}, 'Própria');
        INSERT INTO glpi_documents (id, filepath) VALUES (20, 'TXT/aa/far.TXT');
        INSERT INTO glpi_documents_items (documents_id, itemtype, items_id) VALUES (20, 'Ticket', 10)""",
        "glpi",
    )
    for origin, target in pairwise(chain):
        merge(mysql, origin, target)
    if purged:
        mysql.run(
            f"""DELETE FROM glpi_tickets WHERE id = {purged};
            DELETE FROM glpi_itilfollowups WHERE items_id = {purged};
            DELETE FROM glpi_tickettasks WHERE tickets_id = {purged};
            DELETE FROM glpi_documents_items WHERE items_id = {purged};
            DELETE FROM glpi_tickets_tickets WHERE {purged} IN (tickets_id_1, tickets_id_2)""",
            "glpi",
        )
    last = read(glpi)[chain[-1]]
    marks = {message.text: message.internal for message in last.messages}
    assert [marks["Relato 10"], marks["Tarefa 10"], *(file.internal for file in last.files)] == [internal] * 3
    assert not marks["Própria"]


def test_a_merged_file_stays_as_private_as_it_was(glpi, mysql):
    merge(mysql, 1, 4, follow_ups=False)
    assert {(4, "opening", False), (4, "private", True)} <= files_of(glpi)
    mysql.run("DELETE FROM glpi_itilfollowups WHERE sourceitems_id = 5", "glpi")
    assert (3, "merged", True) in files_of(glpi)


def test_labels_and_names_lose_their_entities(glpi, mysql):
    mysql.run(
        """UPDATE glpi_entities SET name = 'P&amp;D &#60;Sul&#62; &para' WHERE id = 1;
        UPDATE glpi_itilcategories SET completename = 'Compras &#38; Vendas &gt; NF-e' WHERE id = 1;
        UPDATE glpi_users SET realname = 'D&#039;Ávila' WHERE id = 7""",
        "glpi",
    )
    first = read(glpi)[1]
    assert (first.client, first.module) == ("P&D <Sul> &para #1", "Compras & Vendas")
    assert first.author.name == "Zuleide D'Ávila"
    assert first.author in glpi.people()


def test_leaving_out_an_entity_or_a_category_leaves_out_all_below_it(glpi):
    tickets = read(glpi)
    expected = {
        **{"Sal & Mar": [2, 3, 6], "Sal & Mar #3": [2, 3, 6], "Raiz > Matriz": [1, 4, 5], "Sal #4": []},
        **{"Matriz": [1, 2, 4, 5], "Raiz #0": [1, 2, 3, 4, 5, 6], "Folha": [2], "Férias": [2], "Sal": []},
    }
    assert expected == {
        name: [n for n, ticket in tickets.items() if Scope(ZONE, left_out=(name,)).leaves_out(ticket)]
        for name in expected
    }


def test_a_login_that_cannot_see_the_entities_tree_cannot_leave_one_out(glpi, mysql):
    mysql.run("REVOKE SELECT (completename) ON glpi_entities FROM kb_reader", "glpi")
    assert len(read(glpi)) == 6
    with pytest.raises(KbError, match="source_denied"):
        DatabaseSource(mysql.url("glpi"), SourceOptions(), ZONE, leaves_out=True).check()


@pytest.mark.parametrize(
    ("rights", "role"), [(168989, "client"), (140295, "agent")], ids=["Observer", "Hotliner"]
)
def test_a_stock_profile_has_its_role(glpi, mysql, rights, role):
    mysql.run(f"UPDATE glpi_profilerights SET rights = {rights} WHERE profiles_id = 1", "glpi")
    assert read(glpi)[1].author.role == role


@pytest.mark.parametrize(
    "unknown",
    [
        "UPDATE glpi_configs SET value = '0' WHERE name = 'timezone'",
        "UPDATE glpi_configs SET value = NULL WHERE name = 'timezone'",
        "REVOKE SELECT ON glpi_configs FROM kb_reader",
    ],
)
def test_without_a_time_zone_of_its_own_glpi_writes_local_time_in_the_servers_zone(glpi, mysql, unknown):
    written = "date = '2018-01-10 10:00:00', date_mod = '2024-05-01 09:00:00'"
    mysql.run(f"{unknown}; UPDATE glpi_tickets SET {written} WHERE id = 1", "glpi")
    changed = datetime(2024, 5, 1, 12, tzinfo=UTC)
    assert [(t.opened_at, t.updated_at) for t in read(glpi, changed).values()] == [(OPENED, changed)]


def test_a_ticket_sent_to_the_bin_is_a_change(glpi, mysql):
    mysql.run("UPDATE glpi_tickets SET is_deleted = 1, date_mod = NOW() WHERE id = 1", "glpi")
    assert [t.status for t in read(glpi, datetime(2024, 5, 1, tzinfo=UTC)).values()] == ["rejected"]


def test_a_login_without_the_documents_reads_the_rest(glpi, mysql):
    mysql.run("REVOKE SELECT ON glpi_documents_items FROM kb_reader", "glpi")
    assert (len(read(glpi)), files_of(glpi), glpi.check()) == (6, set(), [])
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
    assert reasons == ["missing_field", "too_large", "not_utf8", None, None, None]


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
