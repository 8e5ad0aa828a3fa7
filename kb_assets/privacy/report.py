"""The facts of the data-protection report, read from the live base: counts, times and codes, never text."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from typing import Any

from psycopg import sql

from kb_assets.db import conversation_term
from kb_assets.db.base import loaded_base
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.db.schema import SCHEMAS
from kb_assets.privacy.audit import sample
from kb_assets.privacy.tables import TABLES, Personal, granted_readers

_SQL = queries("report")
_STATUS = queries("status")
_MODELS = queries("models")
_AUDIT = queries("audit")
_SAMPLE, _SEED = 1000, 1  # They are the defaults of `kb audit`, so that the two agree.


def gather(database: Database) -> dict[str, Any]:
    settings, audit = database.settings, sample.report(database, sample.draw_sample(database, _SAMPLE, _SEED))
    roles = (Role.INSPECTOR, Role.READER, Role.SERVICE, Role.AUDITOR)
    with _one_snapshot(database, roles) as (inspector, reader, service, auditor):
        retired = {"retired": service.all(int, _SQL["retired"])}
        base, readers = loaded_base(database, inspector), granted_readers(inspector)
        return {
            "generated_at": datetime.now(UTC),
            "source": base.fonte,
            "read_at": base.lida_em,
            "flow": {
                **inspector.one(dict, _SQL["flow"]),
                "excluded": dict(inspector.all(tuple[str, int], _STATUS["excluded"])),
                "quarantined_lines": inspector.one(int, _STATUS["quarantined"]),
            },
            "states": dict(inspector.all(tuple[str, int], _SQL["states"], retired)),
            "open_states": dict(inspector.all(tuple[str, int], _SQL["open_states"])),
            "open_tickets": inspector.one(dict, _SQL["open_tickets"]),
            "layers": [_layer(name, readers) for name in SCHEMAS],
            "retention": {
                "bruto_days": settings.bruto_days,
                "log_days": settings.log_days,
                "conversation_days": conversation_term.days(service, settings),
                "conversation_term_unset": conversation_term.is_unset(service, settings),
                "activity_days": settings.activity_lasts,
                "backup_days": settings.backup_days,
                **service.one(dict, _SQL["oldest_conversation"]),
                **inspector.one(dict, _SQL["retention"]),
            },
            "rules": inspector.all(dict, _SQL["rules"]),
            "audit": {
                **{name: audit[name] for name in ("rules_version", "sampled", "reviewed", "errors")},
                "findings": dict(Counter(finding["detector"] for finding in audit["findings"])),
            },
            "held": _held(inspector, auditor),
            "sensitive": {
                "policy": base.sensiveis,
                **inspector.one(dict, _SQL["sensitive"], retired),
                **service.one(dict, _SQL["sensitive_sent"]),
                "by_category": inspector.all(dict, _SQL["sensitive_by_category"], retired),
            },
            "models": reader.all(dict, _SQL["models"]),
            "transfers": service.all(dict, _SQL["transfers"]),
            "spending": {
                "monthly_cap": settings.spending_cap,
                "months": service.all(dict, _MODELS["spending"]),
            },
            "erasures": inspector.all(dict, _SQL["erasures"]),
        }


@contextmanager
def _one_snapshot(database: Database, roles: tuple[Role, ...]) -> Iterator[list[Connection]]:
    """Connect as each role to the base as it is at one moment, so that figures add up while a load runs."""
    with ExitStack() as stack:
        first, *others = connections = [stack.enter_context(database.connect(role)) for role in roles]
        for connection in connections:
            stack.enter_context(connection.transaction())
            connection.execute(_SQL["one_moment"])
        snapshot = first.one(str, _SQL["export_snapshot"])
        for connection in others:
            connection.execute(sql.SQL(_SQL["join_snapshot"]).format(snapshot=snapshot))
        yield connections


def _held(inspector: Connection, auditor: Connection) -> dict[str, Any]:
    held = inspector.all(tuple[int, bool, bool], _SQL["held"])
    named = {"ids": [ticket for ticket, has_suspect_key, _ in held if not has_suspect_key]}
    keys = auditor.all(tuple[int, str | None], _AUDIT["keys"], named)
    return {
        "tickets": [ticket for ticket, *_ in held],
        "reported": [ticket for ticket, _, is_reported in held if is_reported],
        "keys": {ticket: key for ticket, key in keys if key},
        "barred_ranges": inspector.all(str, _AUDIT["barred_ranges"]),
        "by_detector": inspector.all(dict, _SQL["suspicions"]),
    }


def _layer(name: str, readers: dict[str, list[str]]) -> dict[str, Any]:
    relations = {table: roles for table, roles in readers.items() if table.startswith(f"{name}.")}
    roles = dict.fromkeys(role for roles in relations.values() for role in roles)
    return {
        "name": name,
        "relations": len(relations),
        "readers": {role: [table for table in relations if role in relations[table]] for role in roles},
        "personal_columns": {
            kind.value: {
                table: columns
                for table in relations
                if table in TABLES
                and (columns := [column.name for column in TABLES[table].columns if column.personal is kind])
            }
            for kind in (Personal.DIRECT, Personal.PSEUDONYMISED)
        },
    }
