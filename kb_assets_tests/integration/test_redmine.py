"""The Redmine preset on what Debian's Redmine itself writes to each of its three databases."""

import sqlite3
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from types import SimpleNamespace

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from kb_assets.pipeline.bruto.scope import Scope
from kb_assets.pipeline.step import Task
from kb_assets.ticket import Author, Link
from kb_assets_tests.examples import example
from kb_assets_tests.integration import mariadb
from kb_assets_tests.integration.redmine_server import fill, fill_sqlite
from kb_assets_tests.sources.databases import ZONE, read, source

pytestmark = pytest.mark.integration

OPENED = datetime(2024, 3, 1, 12, tzinfo=UTC)


@contextmanager
def on_sqlite(folder, _, tmp_path_factory):
    def run(sql):
        with closing(sqlite3.connect(folder / "redmine.db")) as connection:
            connection.executescript(sql)

    fill_sqlite(folder, tmp_path_factory)
    yield SimpleNamespace(url=f"sqlite:///{folder}/redmine.db", run=run)


@contextmanager
def on_postgresql(folder, server, _):
    def run(sql):
        with psycopg.connect(server.url("redmine")) as connection:
            connection.execute(sql)

    server.admin.execute("CREATE DATABASE redmine TEMPLATE template0")
    # Rails drops a URL's `host` option, so the socket's folder goes by libpq's variable.
    login = conninfo_to_dict(server.url("redmine"))
    fill(
        folder,
        "postgresql:///redmine",
        PGHOST=login["host"],
        PGUSER=login["user"],
        PGPASSWORD=login["password"],
    )
    run(example("login-redmine-postgresql.sql"))
    yield SimpleNamespace(url=server.url("redmine", "kb_reader", "PASSWORD"), run=run)
    server.admin.execute("DROP DATABASE redmine WITH (FORCE)")
    server.admin.execute("DROP ROLE kb_reader")


@contextmanager
def on_mariadb(folder, *_):
    with mariadb.running(ZONE.key) as mysql:
        mysql.run("CREATE DATABASE redmine CHARACTER SET utf8mb4")
        fill(folder, f"mysql2://root@localhost/redmine?encoding=utf8mb4&socket={mysql.socket}")
        mysql.run(example("login-redmine-mysql.sql"), "redmine")
        yield SimpleNamespace(url=mysql.url("redmine"), run=partial(mysql.run, database="redmine"))


@pytest.fixture(scope="module", params=[on_sqlite, on_postgresql, on_mariadb])
def redmine(request, server, tmp_path_factory):
    """Shared, so a test leaves alone what the others assert."""
    folder = tmp_path_factory.mktemp("redmine")
    with request.param(folder, server, tmp_path_factory) as filled:
        filled.files = folder / "files"
        yield filled


def test_the_manuals_login_reads_all_that_is_needed_and_cannot_write(redmine):
    assert source(redmine.url).check() == source(redmine.url, preset="redmine").check() == []


def test_scope_goes_by_the_name_of_the_status(redmine):
    tickets = read(source(redmine.url))
    assert [Scope(ZONE).excludes(ticket) for ticket in tickets.values()] == [
        *(None, None),
        *("not_closed", "confidential", "not_closed", "confidential"),
    ]
    assert tickets[6].updated_at - tickets[6].closed_at == timedelta(days=1)  # When Redmine archived it.


def test_a_status_of_the_desks_own_counts_by_its_meaning(redmine):
    for name, status in (("Concluída", "closed"), ("Duplicada", "rejected"), ("Rejeitada", "rejected")):
        redmine.run(
            f"UPDATE issue_statuses SET name = '{name}' WHERE id = (SELECT status_id FROM issues WHERE id = 3)"
        )
        assert read(source(redmine.url))[3].status == status


def test_an_issue_lies_under_every_project_above_it(redmine):
    invoice, leave, *_ = read(source(redmine.url)).values()
    assert (invoice.groups, leave.groups) == (
        ("Suporte", "acme"),
        ("Grupo Bravo", "Suporte", "bravo", "grupo"),
    )


def test_archiving_a_project_withdraws_its_issues_at_the_next_look_for_changes(redmine, base):
    base.configure(source_url=redmine.url)
    base.database.create()
    look = partial(base.run, Task("bruto/entrada"))
    look(source=redmine.url)
    base.catch_up()
    assert base.column("SELECT cliente FROM pronto.fio ORDER BY chamado") == ["acme", "bravo"]
    since = datetime(2024, 5, 1, tzinfo=UTC)
    before = source(redmine.url).mark(since)
    redmine.run(
        "UPDATE projects SET status = 9, updated_on = '2024-05-01 09:00:00' WHERE identifier = 'bravo'"
    )
    try:
        assert (list(read(source(redmine.url), since)), source(redmine.url).mark(since) != before) == (
            [2],
            True,
        )
        assert look(changes_only=True)["whole_source"] == 0
        assert base.column("SELECT cliente FROM pronto.fio") == ["acme"]
    finally:
        redmine.run("UPDATE projects SET status = 1 WHERE identifier = 'bravo'")


def test_an_issue_and_its_notes(redmine):
    invoice, leave, rejected, _, still_open, _ = read(source(redmine.url)).values()
    assert (invoice.client, leave.client) == ("acme", "bravo")
    assert (invoice.nature, invoice.module, invoice.version) == ("Defeito", "Fiscal", "10.2")
    assert (invoice.original_description, invoice.description) == (
        "a nota voltou",
        "A SEFAZ devolve a rejeição 539.",
    )
    assert (invoice.opened_at, invoice.closed_at) == (OPENED, OPENED.replace(hour=15))
    assert leave.closed_at == OPENED.replace(hour=18)
    assert [(m.text[:8], m.internal, m.author.role) for m in invoice.messages] == [
        ("Conferir", True, "agent"),
        ("Zuleide,", False, "agent"),
    ]
    assert leave.messages[0].author is None
    assert [t.links for t in (invoice, leave, rejected, still_open)] == [
        (),
        (Link(to=1, kind="duplicate"),),
        (Link(to=1),),
        (),
    ]


def test_the_file_of_a_private_note_is_internal_though_redmine_shows_it(redmine):
    assert [
        (number, (redmine.files / file.path).read_text(), file.internal)
        for number, ticket in read(source(redmine.url)).items()
        for file in ticket.files
    ] == [(1, "Fila quasar parada", True), (2, "Erro FOL-7731", False)]


def test_the_directory(redmine):
    people = set(source(redmine.url).people())
    assert {(person.login, person.role) for person in people} == {
        ("admin", "agent"),
        ("obrito", "agent"),
        ("ztavora", "client"),
        (None, None),
    }
    assert read(source(redmine.url))[1].authors | {Author(email="zuzu@casa.example")} <= people


def test_from_redmine_5_1_an_edited_note_is_a_change(redmine):
    helpdesk, since = source(redmine.url), datetime(2024, 5, 1, 12, tzinfo=UTC)
    before = helpdesk.mark(since)
    redmine.run("ALTER TABLE journals ADD updated_on timestamp NULL")
    redmine.run("UPDATE journals SET updated_on = '2024-05-01 09:00:00' WHERE journalized_id = 3")
    assert dict(helpdesk.lines(since))[3] == dict(helpdesk.lines())[3]
    assert (read(helpdesk, since)[3].updated_at, helpdesk.mark(since) != before) == (since, True)
    redmine.run("ALTER TABLE journals DROP COLUMN updated_on")
    assert read(helpdesk, since) == {}


def test_load_search_edit_and_load_again(redmine, base):
    base.configure(attachments_dir=redmine.files)
    loaded = base.kb("load", redmine.url, "--preset", "redmine")
    assert loaded.returncode == 0, loaded.stderr
    assert base.search("XML autorizado monitor")[0] == 1
    assert base.search("FOL-7731")[0] == 2
    assert not any(text in base.dump("--schema=pronto") for text in ("Zuleide", "quasar", "tesouraria"))
    # Before Redmine 5.1 this moves no timestamp.
    redmine.run("UPDATE journals SET notes = 'Recalibre o termostato.' WHERE notes LIKE 'Marque%'")
    again = base.kb("load", redmine.url, "--preset", "redmine")
    assert again.returncode == 0, again.stderr
    assert base.search("recalibre o termostato")[0] == 2
    assert "rubrica" not in base.dump("--schema=pronto")
