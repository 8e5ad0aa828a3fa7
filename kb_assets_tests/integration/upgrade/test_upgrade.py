"""A home and a backup written by the real code of each earlier release open whole in this one.

The code comes from the repository's history, so no dump or password is committed.
"""

import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from kb_assets_tests.integration.processes import free_port, is_listening, running, wait_for
from kb_assets_tests.integration.upgrade import past
from kb_assets_tests.integration.upgrade.homes import Home, code_of
from kb_assets_tests.outbound.fake_webhook import receiving

pytestmark = pytest.mark.integration
RELEASES = [
    "44e8d27",
]
MIGRATIONS = "SELECT migration_id FROM migracao._yoyo_migration ORDER BY 1"
DAGSTER_REVISION = "SELECT version_num FROM dagster.alembic_version"


@pytest.fixture(scope="module", params=RELEASES)
def old(request, tmp_path_factory):
    code = code_of(request.param, tmp_path_factory.mktemp("code"))
    folder = tmp_path_factory.mktemp("old")
    with Home(folder / "home", code) as home:
        desk = past.live_through(home, folder)
        assert home.column(MIGRATIONS) == sorted(file.stem for file in code.glob("**/migrations/*.sql"))
    desk.code = code
    return desk


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fresh")
    with Home(folder / "home") as home:
        home.kb("load", past.write_history(folder))
        yield home


@contextmanager
def copy_of(old, folder, code=None):
    subprocess.run(["cp", "-a", old.folder, folder / "home"], check=True)  # It keeps the server's ownership.
    with Home(folder / "home", code) as home:
        yield home


@contextmanager
def restored(old, folder):
    (folder / "home").mkdir()
    for name in ("erasure.key", "erasures.jsonl"):
        shutil.copy(old.folder / name, folder / "home")
    with Home(folder / "home") as home:
        home.kb("db", "restore", old.backup)
        yield home


def schema_of(home):
    """The lines of each object, with grants and the database's settings. A column's place may differ."""
    # PostgreSQL numbers the names of NOT NULL constraints anew when it loads a dump.
    dump = re.sub(r"CONSTRAINT \w+ NOT NULL", "NOT NULL", home.dump("--schema-only", "--create"))
    objects = (each.partition("\n") for each in dump.split("\n-- Name: "))
    return {
        (name, line.strip(" ,"))
        for name, _, lines in objects
        if "_hnsw" not in name
        for line in lines.split("\n")
    }


def check_keys(api, old, home):
    signed_in = {name for name, key in old.keys.items() if api.status(key, "me") == 200}
    assert signed_in == {"agent", "lead", "acme", "person"}
    assert {key["name"] for key in home.json("keys", "list")} == set(old.keys)
    assert [api.status(old.keys[name], "insights") for name in ("lead", "agent")] == [200, 403]


def check_who_sees_what(api, keys):
    seen = {
        name: {each["id"] for each in past.HISTORY if api.status(keys[name], f"tickets/{each['id']}") == 200}
        - {past.RETIRED, past.OPEN}
        for name in ("agent", "acme", "person")
    }
    of_acme = {past.INVOICE, past.VACATION, past.OF_THE_ERASED}
    assert seen["agent"] == of_acme | {past.SLIP, past.CITING, past.SENSITIVE, past.OF_A_PERSON}
    assert seen["acme"] == of_acme
    assert seen["person"] == {past.OF_A_PERSON}
    assert past.SENSITIVE not in api.found(keys["acme"], "afastamento no eSocial")
    assert api.found(keys["person"], "carnê sem código de barras") == [past.OF_A_PERSON]
    assert api.found(keys["agent"], "boleto com carteira inválida")[0] == past.SLIP
    assert (
        api.get(keys["acme"], f"tickets/{past.OPEN}/suggestions")["suggestions"][0]["ticket"] == past.INVOICE
    )
    paths = ("filters", f"tickets/{past.OF_A_PERSON}", f"tickets/{past.INVOICE}")
    served = str([api.get(keys["agent"], path) for path in paths])
    assert [word for word in ("Anacleto", "318.604", "Aurora") if word in served] == []


def check_what_people_said(api, old):
    insights = api.get(old.keys["lead"], "insights")
    assert [(case["ticket"], case["helped"]) for case in insights["most_reused"]] == [(past.VACATION, 1)]
    assert [(case["ticket"], case["by"]) for case in insights["retired"]] == [(past.RETIRED, "lead")]
    assert past.RETIRED not in api.found(old.keys["agent"], "impressora de etiquetas")
    trail = api.get(old.keys["agent"], f"investigations/{old.trail['id']}")
    assert trail["trail"] == old.trail["trail"] != []
    # A later release may add fields, but every one that the old one gave must be as it was.
    cases = api.get(old.keys["acme"], "new-cases")
    assert old.new_case in [{name: case[name] for name in old.new_case} for case in cases]
    assert api.get(old.token, "conversations/unfinished")["now"]["options"] == old.prompt["options"]


def check_everything(home, old):
    with home.listening("serve") as api:
        check_keys(api, old, home)
        check_who_sees_what(api, old.keys)
        check_what_people_said(api, old)
    stored = home.dump("--data-only").lower()
    assert "holerite" in stored
    assert [word for word in ("valadares", "jabuticaba", "tesouraria") if word in stored] == []
    assert home.json("chat", "status")["suggestions_for"] == ["acme"]
    assert (home.folder / "rules.toml").read_text(encoding="utf-8") == past.RULES


@pytest.mark.parametrize("opening", [copy_of, restored])
def test_everything_is_there_before_and_after_a_reload_and_goes_on_working(old, fresh, tmp_path, opening):
    with opening(old, tmp_path) as home:
        if opening is restored:
            assert home.column(DAGSTER_REVISION) == fresh.column(DAGSTER_REVISION)
        check_everything(home, old)
        reload = home.json("load")
        assert (reload["removed"], reload["quarantined"], reload["searchable"]) == (0, 0, 8)
        assert schema_of(home) == schema_of(fresh)
        in_use = {each["embedder"] for each in home.json("models")["models"] if each["state"] == "in use"}
        assert in_use == {"history", "pretrained"}
        check_everything(home, old)

        with home.listening("serve") as api:
            click = {"idempotency_key": "click", "choice_id": old.prompt["options"][0]["id"]}
            api.post(old.keys["acme"], "conversations/unfinished/turns", **click)
            for text in ("Pode esperar", "Confirmar"):
                api.say(old.keys["acme"], "unfinished", text)
        with receiving(home) as helpdesk, home.listening("ui") as ui:

            def new_cases():
                events = (each["data"] for each in helpdesk.received if each["type"] == "case.confirmed")
                return {case["conversation"]: case for case in events}

            wait_for(lambda: len(new_cases()) == 2, process=ui.process)
            listed = ui.http.post(
                "/graphql", json={"query": "{runsOrError {... on Runs {results {id}}}}"}
            ).text
        assert new_cases()["finished"]["protocol"] == old.new_case["protocol"]
        assert new_cases()["unfinished"]["fields"]["descricao"] == past.UNFINISHED[0]
        assert old.runs and all(run in listed for run in old.runs)


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        (["search", "boleto"], "Boleto não registra"),
        (["status"], "history.jsonl"),
        (["keys", "list"], "revoked"),
        (["load"], "8 tickets are searchable"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_whichever_command_comes_first_upgrades_the_base(old, fresh, tmp_path, command, shown):
    with copy_of(old, tmp_path) as home:
        home.environment["COLUMNS"] = "300"
        assert shown in home.kb(*command)
        assert home.column(MIGRATIONS) == fresh.column(MIGRATIONS)


def test_the_ui_upgrades_the_base_and_dagsters_tables_before_it_listens(old, fresh, tmp_path):
    with copy_of(old, tmp_path) as home, home.listening("ui"):
        for state in (MIGRATIONS, DAGSTER_REVISION):
            assert home.column(state) == fresh.column(state)


def test_a_machine_that_cannot_bring_the_base_up_to_date_says_what_to_run(old, fresh, tmp_path):
    port = free_port()
    redis = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with copy_of(old, tmp_path, old.code) as home, running(redis, stdout=subprocess.DEVNULL) as broker:
        home.kb("status")
        other = Home(tmp_path / "other")
        shutil.copytree(home.folder / "logins", other.folder / "logins", ignore=shutil.ignore_patterns("job"))
        other.configure(database_url=home.url(password=""))
        refused = other.attempt("serve", "--port", free_port())
        assert "Run `kb doctor`" in refused.stderr
        assert "[upgrade_needed]" in refused.stderr

        wait_for(lambda: is_listening(port), process=broker)
        other.configure(database_url=home.url(), broker_url=f"redis://127.0.0.1:{port}/0")
        assert "Start `kb ui` first" in other.attempt("worker").stderr  # It lacks rules.toml.
        for state in (MIGRATIONS, DAGSTER_REVISION):
            assert home.column(state) == fresh.column(state)
