"""The facts of the data-protection report, read from the live base: counts, times and codes, never text."""

from collections import Counter
from datetime import UTC, datetime
from typing import Any

from kb_assets.db.base import loaded_base
from kb_assets.db.database import Database
from kb_assets.db.queries import queries
from kb_assets.db.roles import Role
from kb_assets.db.schema import SCHEMAS
from kb_assets.privacy.tables import TABLES, Personal, granted_readers

_SQL = queries("report")
_STATUS = queries("status")
_MODELS = queries("models")


def gather(database: Database, audit: dict[str, Any]) -> dict[str, Any]:
    """Gather the facts of the report. `audit` is what `audit.sample.report` gives."""
    settings = database.settings
    with (
        database.connect(Role.INSPECTOR) as inspector,
        database.connect(Role.READER) as reader,
        database.connect(Role.SERVICE) as service,
    ):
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
            "open_tickets": inspector.one(dict, _SQL["open_tickets"]),
            "layers": [_layer(name, readers) for name in SCHEMAS],
            "retention": {
                "bruto_days": settings.bruto_days,
                "log_days": settings.log_days,
                "conversation_days": settings.conversations_last,
                **service.one(dict, _SQL["oldest_conversation"]),
                **inspector.one(dict, _SQL["retention"]),
            },
            "rules": inspector.all(dict, _SQL["rules"]),
            "audit": {
                **{name: audit[name] for name in ("rules_version", "sampled", "reviewed", "errors")},
                "findings": dict(Counter(finding["detector"] for finding in audit["findings"])),
            },
            "held": {
                "tickets": audit["held_tickets"],
                "barred_ranges": audit["barred_ranges"],
                "by_detector": inspector.all(dict, _SQL["suspicions"]),
            },
            "sensitive": {
                "policy": base.sensiveis,
                **inspector.one(dict, _SQL["sensitive"]),
                **service.one(dict, _SQL["sensitive_sent"]),
                "by_category": inspector.all(dict, _SQL["sensitive_by_category"]),
            },
            "models": reader.all(dict, _SQL["models"]),
            "transfers": service.all(dict, _SQL["transfers"]),
            "spending": {
                "monthly_cap": settings.spending_cap,
                "months": service.all(dict, _MODELS["spending"]),
            },
            "erasures": inspector.all(dict, _SQL["erasures"]),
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
