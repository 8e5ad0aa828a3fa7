"""An upgrade, without the repository's history. `integration/upgrade/` runs the releases' own code."""

import subprocess

import psycopg
import pytest
import yoyo

from kb_assets.db.roles import Role, role_name
from kb_assets.db.server import programs
from kb_assets.db.serving import Logins, ServingDatabase
from kb_assets.errors import KbError
from kb_assets.files import SHIPPED
from kb_assets.privacy import retention

MIGRATIONS_OF_RELEASES = [8]


def schema_of(base):
    name = base.database.job_login()["dbname"]
    command = [programs() / "pg_dump", "--schema-only", "--create", "--restrict-key=same", base.url]
    dump = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return dump.replace(role_name(name, ""), "").replace(name, "")


@pytest.mark.parametrize("released", MIGRATIONS_OF_RELEASES)
def test_a_releases_migrations_and_then_the_rest_give_a_fresh_schema(server, tmp_path, released):
    with (
        server.base(tmp_path / "old", "template0") as old,
        server.base(tmp_path / "fresh", "template0") as fresh,
    ):
        with psycopg.connect(old.url) as job:
            job.execute("CREATE EXTENSION vector; CREATE EXTENSION unaccent; CREATE SCHEMA migracao")
        migrations = yoyo.read_migrations(str(SHIPPED / "sql" / "migrations"))
        url = f"{old.url.replace(':', '+psycopg:', 1)}&options=-csearch_path%3Dmigracao,public"
        with yoyo.get_backend(url) as backend:
            backend.apply_migrations(migrations.filter(lambda each: int(each.id[:4]) <= released))
        with psycopg.connect(old.url) as job:
            job.execute(
                "INSERT INTO servico.conversa VALUES (DEFAULT, 'c', 'acme', '{}', now() - interval '9 years')"
            )
        old.database.create()
        fresh.database.create()
        retention.expire(old.database)
        assert old.column("SELECT nome FROM servico.conversa") == ["c"]
        assert [each.column("SELECT dias FROM servico.prazo") for each in (old, fresh)] == [[], [90]]
        assert schema_of(old) == schema_of(fresh)


def test_nothing_is_served_from_another_releases_schema_until_the_job_has_upgraded_it(server, base):
    base.database.create()
    serving = ServingDatabase(base.settings, Logins.of(base.database))
    base.rows("COMMENT ON SCHEMA controle IS 'of another release'")
    with pytest.raises(KbError, match="schema_changed"):
        serving.connect(Role.READER)
    base.configure(database_url=server.url(base.database.job_login()["dbname"], password="withheld"))
    with pytest.raises(KbError, match="upgrade_needed"):
        base.database.connect(Role.READER)

    base.configure(database_url=base.url)
    base.database.connect(Role.READER).close()
    serving.connect(Role.READER).close()
