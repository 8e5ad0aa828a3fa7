"""A driver's error as one safe line. Only its code is read: its message may quote a ticket or a password."""

import re

from sqlalchemy.exc import DataError, NoSuchModuleError

from kb_assets.errors import KbError

_LOGIN = (
    "source_login_refused",
    "The source refused the login. Check the user and password in KB_SOURCE_URL.",
)
_NO_DATABASE = (
    "missing_source",
    "The source has no such database for this login. Check its name and the grants.",
)
_UNREACHABLE = ("source_unreachable", "The source does not answer. Check the URL's host, port and options.")
_DENIED = ("source_denied", "reads what the login may not. Grant it SELECT on those tables and columns")
_NO_TABLE = ("bad_queries", "names a table that the database lacks. Check the database and the query")
_NO_COLUMN = ("bad_queries", "names a column that the database lacks. Check the query")
_WRITES = ("bad_queries", "tries to write. Make it a plain SELECT")
_SLOW = ("source_too_slow", "was cancelled or waited too long. Try again, or index its ids and dates")
_NOT_SQLITE = ("broken_source", "found no SQLite database in the file. Check the path")
_LOST = ("source_unreachable", "lost its connection. Check the server and run the command again")
_OTHER = ("bad_queries", "failed. Run it in your SQL client, as a subquery, to see why")

# PostgreSQL's SQLSTATE, MySQL's error number, SQLite's result code.
_CONNECTING = {"1045": _LOGIN, "1698": _LOGIN, "1130": _LOGIN, "1044": _NO_DATABASE, "1049": _NO_DATABASE}
_QUERYING = {
    **dict.fromkeys(("42501", "1142", "1143"), _DENIED),
    **dict.fromkeys(("42P01", "1146"), _NO_TABLE),
    **dict.fromkeys(("42703", "1054"), _NO_COLUMN),
    **dict.fromkeys(("25006", "1792", "SQLITE_READONLY"), _WRITES),
    **dict.fromkeys(("57014", "40001", "1205", "1969", "3024", "SQLITE_BUSY"), _SLOW),
    **dict.fromkeys(("SQLITE_NOTADB", "SQLITE_CORRUPT"), _NOT_SQLITE),
}
# For errors that come without a code of their own. The message is searched, never repeated.
_WORDING = (
    (re.compile(r'authentication failed|no password supplied|pg_hba|role ".*" does not exist'), _LOGIN),
    (re.compile(r'database ".*" does not exist|permission denied for database'), _NO_DATABASE),
)
_SQLITE_WORDING = {"no such table": _NO_TABLE, "no such column": _NO_COLUMN}


def of_connecting(error: Exception, scheme: str) -> KbError:
    if isinstance(error, KbError):
        return error
    if isinstance(error, NoSuchModuleError):
        return KbError(
            "missing_driver",
            f"No SQLAlchemy dialect for {scheme} is installed. Install one, or mend the URL.",
        )
    if isinstance(error, ImportError):
        return KbError(
            "missing_driver", f"{scheme} needs the Python module {error.name}. Install it with pip."
        )
    worded = (cause for wording, cause in _WORDING if wording.search(str(error)))
    return KbError(*_CONNECTING.get(_code(error)) or next(worded, _UNREACHABLE))


def of_querying(error: Exception, place: str) -> KbError:
    code = _code(error)
    if isinstance(error, DataError | UnicodeError):
        return KbError(
            "bad_source_value", f"{place} met a value that cannot be read. Mend it, or leave its row out."
        )
    if getattr(error, "connection_invalidated", False):
        reason, cause = _LOST
    else:
        worded = _SQLITE_WORDING.get(str(getattr(error, "orig", "")).partition(":")[0], _OTHER)
        reason, cause = _QUERYING.get(code, worded)
    return KbError(reason, f"{place} {cause}{f' (error {code})' if code else ''}.")


def is_absence(error: KbError) -> bool:
    """Whether a query failed for what it names, and not for the state of the server."""
    return error.code in ("bad_queries", "source_denied")


def _code(error: Exception) -> str:
    cause = getattr(error, "orig", error)
    number = cause.args[0] if cause.args and isinstance(cause.args[0], int) else None
    return str(number or getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", None) or "")
