"""`kb status`."""

from typing import Any

from kb_assets.cli.output import Json, plain, say, show_table, write_json

_QUARANTINE_SHOWN = 20
_TIMES = ("read_at", "reconciled_at", "up_to_date_at", "watermark")


def status(as_json: Json = False) -> None:
    """Show what is loaded, held, quarantined or still to do.

    It also shows each step's latest run, the failing checks and the last backup. "held" counts every closed
    ticket that is held out of search, and "reported" those of them with a reported leak.
    """
    from kb_assets.db.database import Database
    from kb_assets.pipeline.status import read_status

    state = read_status(Database.from_environment())
    if as_json:
        write_json(state)
        return
    facts = [(name.replace("_", " "), state[name]) for name in ("source", "language", *_TIMES)]
    pending = f"{state['next_step']}; run `kb load`" if state["next_step"] else "none"
    show_table(
        "Base",
        ("", ""),
        [
            *facts,
            ("rules", f"v{state['rules_version']}"),
            ("sensitive tickets", state["sensitive_policy"]),
            ("stale step", pending),
            ("daemon seen at", state["daemon_seen_at"] or "never"),
            *_backups(state["backups"]),
        ],
    )
    counts = [(name.replace("_", " "), count) for name, count in state["tickets"].items()]
    excluded = [(f"out of scope: {reason}", count) for reason, count in state["excluded"].items()]
    counts += [(f"open and {name}", count) for name, count in state["open_tickets"].items()]
    show_table("Tickets", ("", ""), [*counts, *excluded, ("quarantined lines", state["quarantined"])])
    show_table(
        "Ranges",
        ("range", "tickets", "searchable", "suspect", "audit"),
        [
            (
                each["name"],
                each["tickets"],
                each["searchable"],
                each["held"],
                "FAILED" if each["barred"] else "ok",
            )
            for each in state["ranges"]
        ],
    )
    if state["attachments"]:
        rows = [(each["files"], each["reason"], each["cause"]) for each in state["attachments"]]
        show_table("Attachments", ("files", "reason", "cause"), rows)
    if state["quarantine"]:
        show_table(
            f"Quarantine (at most {_QUARANTINE_SHOWN} lines; --json gives 1,000)",
            ("line", "reason", "cause"),
            [
                (str(line["line"]), line["reason"], line["cause"])
                for line in state["quarantine"][:_QUARANTINE_SHOWN]
            ],
        )
    barred = ["limpo/auditoria" for each in state["ranges"] if each["barred"]]
    verdicts = dict.fromkeys([*state["failed_checks"], *barred], "FAILED")
    rows = [
        (run["step"], run["started_at"], run["failure"] or verdicts.get(run["step"], "ok"))
        if run["ended_at"]
        else (run["step"], run["started_at"], "unfinished")
        for run in state["steps"]
    ]
    show_table("Latest run of each step", ("step", "started", "result"), rows)
    if state["failing"]:
        shown = ("check", "level", "reason", "partitions", "since")  # More would not fit in 80 columns.
        show_table(
            "Failing (`kb doctor` and Dagster's Checks tab name the cause)",
            shown,
            [[each[column] for column in shown] for each in state["failing"]],
        )
    for warning in state["warnings"]:
        say(warning, "yellow", stderr=True)


def _backups(backups: dict[str, Any]) -> list[tuple[str, object]]:
    def told(last: dict[str, Any] | None) -> str:
        return f"{plain(last['at'])}, {last['failure'] or 'ok'}" if last else "none recorded"

    return [
        ("last backup", told(backups["backup"])),
        ("last backup check", told(backups["check"])),
        ("last backup that restored", backups["restorable_from"] or "none recorded"),
    ]
