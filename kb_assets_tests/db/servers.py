"""Ways to make the tests' server look like another, and to see what a refused command left on it."""

import psycopg

from kb_assets.db.roles import role_name

_WRITTEN = """
SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|public$|information_schema$)'
UNION ALL SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace
UNION ALL SELECT extname FROM pg_extension WHERE extname <> 'plpgsql'
UNION ALL SELECT rolname FROM pg_roles WHERE starts_with(rolname, %s)
"""


def written(url):
    """The schemas, tables, extensions and roles that an empty database would not have."""
    with psycopg.connect(url) as superuser:
        return sorted(name for (name,) in superuser.execute(_WRITTEN, [role_name(superuser.info.dbname, "")]))


def offer_pgvector(server, base, version):
    """Have the server report that version's package to this database. The code that runs stays the same."""
    folder = server.home / "postgres" / f"pgvector-{version}" / "extension"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "vector.control").write_text(f"default_version = '{version}'\n")
    (data,) = server.admin.execute("SHOW data_directory").fetchone()
    name = base.database.job_login()["dbname"]
    server.admin.execute(f"ALTER DATABASE {name} SET extension_control_path = '{data}/{folder.parent.name}'")
