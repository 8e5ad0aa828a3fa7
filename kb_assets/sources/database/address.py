"""A source's URL: the one spelling of it, and the part of it that may be recorded."""

import re
from pathlib import Path

from sqlalchemy.engine import URL, make_url
from sqlalchemy.exc import ArgumentError

from kb_assets.errors import KbError

_ALIASES = {"postgres": "postgresql", "mariadb": "mysql", "sqlite3": "sqlite", "mysql2": "mysql"}
_DEFAULT_PORTS = {"postgresql": 5432, "mysql": 3306}
_CREDENTIAL = re.compile(r"pass|pwd|secret|token|credential|key|^user(?:name| id)?$|^uid$", re.IGNORECASE)
# One `name=value;` of an ODBC connection string, whose value may be in braces.
_ODBC_SETTING = re.compile(r"([^=;]+)=(?:\s*\{(?:[^}]|\}\})*\}|[^;]*);?")


def parse(url: str) -> URL:
    """Normalise a URL. PostgreSQL, MySQL and SQLite lose any driver's name, since the product brings its own."""
    try:
        address = make_url(url.strip())
    except (ArgumentError, ValueError):
        raise _bad_url() from None
    scheme = address.drivername.lower()
    backend = scheme.partition("+")[0]
    backend = _ALIASES.get(backend, backend)
    if backend in ("http", "https", "redmine", "glpi", "zendesk", "jira"):
        raise KbError(
            "bad_url",
            "For a helpdesk's API, write its kind and then its home page, as in redmine+https://desk.example. "
            "The kinds are in docs/how-to/connect-a-helpdesk.md.",
        )
    if backend == "sqlite":
        if address.host or address.database in (None, "", ":memory:"):
            raise KbError(
                "bad_url", "The URL names no SQLite file. Write sqlite:///relative or sqlite:////absolute."
            )
        return URL.create("sqlite", database=str(Path(address.database or "").expanduser().resolve()))
    if _splits_a_password(address):
        raise _bad_url()
    port = None if address.port == _DEFAULT_PORTS.get(backend) else address.port
    if backend in _DEFAULT_PORTS and not (address.database or {"dbname", "service"} & set(address.query)):
        raise KbError("bad_url", "The URL names no database. End it with /NAME.")
    host = address.host if not address.host or "/" in address.host else address.host.lower()
    return address._replace(drivername=backend if backend in _DEFAULT_PORTS else scheme, host=host, port=port)


def location_of(url: str) -> str:
    """Strip the user, the password and any other credential from a URL, so that it can be recorded."""
    address = parse(url)
    query = {name: value for name, value in sorted(address.query.items()) if not _CREDENTIAL.search(name)}
    if "odbc_connect" in query:
        settings = _ODBC_SETTING.finditer(str(query["odbc_connect"]))
        query["odbc_connect"] = "".join(
            each[0] for each in settings if not _CREDENTIAL.search(each[1].strip())
        )
    return URL.create(
        address.drivername, host=address.host, port=address.port, database=address.database, query=query
    ).render_as_string()


def _splits_a_password(address: URL) -> bool:
    """After an unescaped @, the rest of a password would be recorded as the host or the database."""
    recorded = [address.host, address.database, *address.query]
    recorded += [str(value) for name, value in address.query.items() if not _CREDENTIAL.search(name)]
    if "odbc_connect" in address.query:
        return False
    return any("@" in part for part in recorded if part) or bool(
        re.search(r"/.*\?.*=", address.password or "")
    )


def _bad_url() -> KbError:
    return KbError(
        "bad_url",
        "The source is not a database URL. Write postgresql://user:password@host/database, "
        "with @ in a password as %40.",
    )
