"""What a server must offer. `integration/postgresql/` has an old server, Neon and PgBouncer."""

import psycopg
import pytest

from kb_assets.errors import KbError
from kb_assets_tests.db.servers import offer_pgvector, written

# Azure's words and SQLSTATE. Event triggers stand in for its hook.
ALLOW_LIST = """
CREATE FUNCTION public.azure() RETURNS event_trigger LANGUAGE plpgsql AS $$
DECLARE
    asked text := substring(current_query() FROM 'EXTENSION (?:IF NOT EXISTS )?"?(\\w+)');
BEGIN
    IF asked <> ALL (string_to_array(current_setting('azure.extensions'), ',')) THEN
        RAISE feature_not_supported USING MESSAGE = format(
            'extension "%s" is not allow-listed for "azure_pg_admin" users in Azure Database for PostgreSQL', asked);
    END IF;
END $$;
CREATE EVENT TRIGGER azure ON ddl_command_start WHEN TAG IN ('CREATE EXTENSION') EXECUTE FUNCTION public.azure()
"""


@pytest.fixture
def empty(server, tmp_path):
    with server.base(tmp_path, "template0") as base:
        yield base


def run(base, statement):
    with psycopg.connect(base.url) as superuser:
        superuser.execute(statement.replace("{database}", superuser.info.dbname))


def test_an_old_pgvector_is_refused_with_the_versions_found_and_needed(server, empty):
    offer_pgvector(server, empty, "0.7.4")
    found_and_needed = (
        r"PostgreSQL 18\.\d+ with pgvector 0\.7\.4, .* PostgreSQL 17 or later with pgvector 0\.8 or"
    )
    with pytest.raises(KbError, match=found_and_needed):
        empty.database.create()
    assert written(empty.url) == []


def test_azures_allow_list_is_named_with_the_extensions_to_put_on_it(empty):
    run(empty, ALLOW_LIST + "; ALTER DATABASE {database} SET azure.extensions = 'vector'")
    with pytest.raises(KbError, match=r"azure\.extensions .* Add vector and unaccent to that list"):
        empty.database.create()
    assert written(empty.url) == []

    # What an administrator has made is not asked for again.
    run(empty, "CREATE EXTENSION vector; ALTER DATABASE {database} SET azure.extensions = 'unaccent'")
    empty.database.create()
    assert {"pronto", "unaccent"} <= set(written(empty.url))


def test_an_extension_in_another_schema_is_refused_with_the_statement_that_moves_it(empty):
    run(empty, "CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions")
    with pytest.raises(KbError, match="ALTER EXTENSION vector SET SCHEMA public"):
        empty.database.create()
