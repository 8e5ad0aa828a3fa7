"""The facts of the data-protection report, read from the live base: counts, times and codes, never text."""

from collections import Counter
from datetime import UTC, datetime
from typing import Any

from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, one, queries
from kb_assets.db.roles import Role
from kb_assets.privacy.tables import TABLES, Personal, granted_readers

_SQL = queries("report")
_CONTROL = queries("control")
_STATUS = queries("status")
_MODELS = queries("models")
_LAYERS = ("bruto", "limpo", "pronto", "servico", "controle", "acesso")


def gather(database: Database, audit: dict[str, Any]) -> dict[str, Any]:
    """`audit` is what `quality.audit_report.report` returns."""
    settings = database.settings
    with (
        database.connect(Role.INSPECTOR) as inspector,
        database.connect(Role.READER) as reader,
        database.connect(Role.SERVICE) as service,
    ):
        if not (base := one(inspector, _CONTROL["base"])):
            raise database.no_base()
        readers = granted_readers(inspector)
        return {
            "generated_at": datetime.now(UTC),
            "source": base.fonte,
            "read_at": base.lida_em,
            "flow": {
                **one(inspector, _SQL["flow"])._asdict(),
                "excluded": dict(inspector.execute(_STATUS["excluded"]).fetchall()),
                "quarantined_lines": one(inspector, _STATUS["quarantined"]).lines,
            },
            "open_tickets": one(inspector, _SQL["open_tickets"])._asdict(),
            "layers": [_layer(name, readers) for name in _LAYERS],
            "retention": {
                "bruto_days": settings.bruto_days,
                "log_days": settings.log_days,
                "conversation_days": settings.conversations_last,
                **one(service, _SQL["oldest_conversation"])._asdict(),
                **one(inspector, _SQL["retention"])._asdict(),
            },
            "rules": _rows(inspector, _SQL["rules"]),
            "audit": {
                **{name: audit[name] for name in ("rules_version", "sampled", "reviewed", "errors")},
                "findings": dict(Counter(finding["detector"] for finding in audit["findings"])),
            },
            "held": {
                "tickets": audit["held_tickets"],
                "barred_ranges": audit["barred_ranges"],
                "by_detector": _rows(inspector, _SQL["suspicions"]),
            },
            "sensitive": {
                "policy": base.sensiveis,
                **one(inspector, _SQL["sensitive"])._asdict(),
                **one(service, _SQL["sensitive_sent"])._asdict(),
                "by_category": _rows(inspector, _SQL["sensitive_by_category"]),
            },
            "models": _rows(reader, _SQL["models"]),
            "transfers": _rows(service, _SQL["transfers"]),
            "spending": {"monthly_cap": settings.spending_cap, "months": _rows(service, _MODELS["spending"])},
            "erasures": _rows(inspector, _SQL["erasures"]),
        }


def _rows(connection: Connection, statement: str) -> list[dict[str, Any]]:
    return [row._asdict() for row in connection.execute(statement)]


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
