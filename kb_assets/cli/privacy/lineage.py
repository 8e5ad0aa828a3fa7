"""`kb lineage`."""

from collections.abc import Sequence
from itertools import groupby
from typing import Annotated, Any

import typer

from kb_assets.cli.output import Json, plain, say, show_table, write_json

NEGATIVE_IDS = {"ignore_unknown_options": True}  # Otherwise -7 is read as an option.
_NOTE_STATES = {
    "removing": "still there, to be removed",
    "left": "it or a copy is out of reach: remove it by hand",
}


def lineage(
    ticket: Annotated[str, typer.Argument(help="An id, or a key such as SUP-101.")], as_json: Json = False
) -> None:
    """Trace a ticket through every step, or say why it is absent.

    It shows each text's reason codes, the attachments, suspicions, vectors, transfers and private notes, and
    never the text. It exits with 0 for an absent ticket too. Times are in this machine's zone.

    A stage is "superseded" if the ticket or the rules have changed since, and "skipped" if the sensitive
    policy kept the ticket out of it.
    """
    from kb_assets.db.database import Database
    from kb_assets.privacy.lineage import trace

    (write_json if as_json else _show)(trace(Database.from_environment(), ticket))


def _show(found: dict[str, Any]) -> None:
    _show_state(found)
    if found["open"]:
        _show_open(found["open"])
    _table(
        "Stages",
        ("stage", "when", "rules", "Dagster run", ""),
        [
            (s["stage"], s["at"], _version(s), _short_run(s), s["state"].removeprefix("current"))
            for s in found["stages"]
        ],
    )
    _table(
        "Cleaning",
        ("text", "action", "since", "routines"),
        [
            (label, each["action"], _version(each), _routines(each))
            for text in found["texts"]
            for label, each in [(_place(text), text), *(("  earlier", old) for old in text["earlier"])]
        ],
    )
    _table(
        "Attachments",
        ("file", "text", "reason", "cause"),
        [
            (str(n), f"mensagem {a['order']}" if a["read"] else "skipped", a["reason"], a["cause"])
            for n, a in enumerate(found["attachments"], 1)
        ],
    )
    _table(
        "Audit suspicions",
        ("text", "detector", "shape", "released"),
        [(_place(s), s["detector"], s["shape"], s["released_at"] or "no") for s in found["suspicions"]],
    )
    _table(
        "Leak reports",
        ("when", "by", "kind", "text"),
        [
            (r["at"], r["by"] or "", r["kind"] or "", _place(r) if r["field"] else "")
            for r in found["reports"]
        ],
    )
    _table(
        "Vectors",
        ("model", "embedder", "where", "chunks", ""),
        [
            (m["model"], m["embedder"], m["destination"] or "this machine", _spans(m), m["active"] * "in use")
            for m in found["models"]
        ],
    )
    _table(
        "Transfers",
        ("destination", "purpose", "result", "texts", "chunks", "last"),
        [
            (t["destination"], t["purpose"], _result(t), t["texts"], _spans(t), t["last_at"])
            for t in found["transfers"]
        ],
    )
    show_notes("Private notes on it, or that quote it", found["notes"])
    if found["ticket"] is not None and all(transfer["blocked_by"] for transfer in found["transfers"]):
        say("The ledger has no text of this ticket leaving the machine.")


def show_notes(title: str, notes: list[dict[str, Any]]) -> None:
    rows = [
        (
            str(note["ticket"]),
            note["destination"],
            ", ".join(map(str, note["cases"])),
            note["posted_at"],
            _NOTE_STATES.get(note["state"], note["state"]),
            ", ".join(filter(None, (note["reason"], note["failure"]))),
        )
        for note in notes
    ]
    _table(title, ("on ticket", "helpdesk", "quotes", "posted", "state", "reason"), rows)


def _show_state(found: dict[str, Any]) -> None:
    name = "That ticket" if found["ticket"] is None else f"Ticket {found['key'] or found['ticket']}"
    if absent := found["absent"]:
        say(f"{name} is not in search. {absent['cause']} [{absent['reason']}]", "bold")
    else:
        say(f"{name} is in search.", "bold")
    if found["sensitive"]:
        say(f"Sensitive data: {', '.join(found['sensitive'])}.")
    if found["expired_at"]:
        say(f"It expired from bruto on {plain(found['expired_at'])}.")
    if found["stale"]:
        say("It is stale: it cannot be cleaned again until the source is read.", "yellow")
    say(f"The source was last read on {plain(found['source_read_at'])}.\n")
    _table(
        "Quarantine",
        ("line", "reason", "cause"),
        [(str(line["line"]), line["reason"], line["cause"]) for line in found["quarantine"]],
    )


def _show_open(complaint: dict[str, Any]) -> None:
    held = f"no, held by {complaint['held_by']}" if complaint["held_by"] else "no"
    show_table(
        "While it is open, its complaint is kept to get suggestions",
        ("", ""),
        [
            ("extracted", complaint["extracted_at"]),
            (
                "cleaned",
                f"{_version(complaint)} {_short_run(complaint)}" if complaint["rules_version"] else "not yet",
            ),
            ("in pronto", "yes" if complaint["served"] else held),
            ("sensitive data", ", ".join(complaint["sensitive"]) or "none found"),
            ("suggestions made", complaint["suggested_at"] or "not yet"),
        ],
    )


def _table(title: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        show_table(title, columns, rows)


def _place(text: dict[str, Any]) -> str:
    return f"{text['field']} {text['order'] or ''}".strip()


def _version(facts: dict[str, Any]) -> str:
    return f"v{facts['rules_version']}" if facts["rules_version"] else ""


def _short_run(stage: dict[str, Any]) -> str:
    """Shorten a run's id as Dagster's UI does. The whole id would fold an 80-column table."""
    return str(stage["run"] or "")[:8]


def _routines(cleaning: dict[str, Any]) -> str:
    lines = (f"{name}: {', '.join(codes)}" for name, codes in cleaning["routines"].items())
    return "\n".join(lines) or ("unchanged" if cleaning["action"] == "kept" else "")


def _result(transfer: dict[str, Any]) -> str:
    return f"blocked: {transfer['blocked_by']}" if transfer["blocked_by"] else "sent"


def _spans(facts: dict[str, Any]) -> str:
    """Write chunks 0, 1, 2 and 5 as `#0-2, #5`. A bare 0 would read as a count."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(facts["chunks"]), lambda at: at[1] - at[0]))
    return ", ".join(f"#{run[0]}-{run[-1]}" if run[1:] else f"#{run[0]}" for run in runs)
