"""What `kb load` shows of a pass over the source, and of a dry run."""

from typing import Any

from kb_assets.cli.output import say

QUARANTINE_SHOWN = 5


def show_reading(summary: dict[str, Any]) -> None:
    excluded = ", ".join(f"{count:,} {reason}" for reason, count in sorted(summary["excluded"].items()))
    say(
        f"Read {summary['lines']:,} lines: {summary['in_scope']:,} tickets in scope, "
        f"{sum(summary['excluded'].values()):,} out of scope{f' ({excluded})' if excluded else ''}, "
        f"{summary['quarantined']:,} quarantined."
    )
    if "unknown_status" in summary["excluded"]:
        say(
            "  An unknown status counts as open. Give its meaning under [statuses] in a --columns file.",
            "yellow",
        )
    for line in summary["quarantine"][:QUARANTINE_SHOWN]:
        say(f"  line {line['line']}: {line['cause']} [{line['reason']}]", "yellow")


def show_forecast(expected: dict[str, Any]) -> None:
    for warning in expected["warnings"]:
        say(warning, "yellow", stderr=True)
    show_reading(expected)
    say(f"A load would clean {expected['to_clean']:,} tickets and remove {expected['removed']:,}.")
    seconds = expected["seconds"]
    duration = f"{seconds} s" if seconds < 100 else f"{seconds / 60:,.0f} min"
    beyond = (
        "" if expected["embedder"].startswith(("history", "pretrained")) else ", plus the embedder's own time"
    )
    say(f"Estimated time: about {duration}{beyond}.")
    if expected["embedder"].startswith("api"):
        say(
            f"Estimated cost: US$ {expected['dollars']:.2f}, for {expected['tokens']:,} tokens before trimming."
        )
    elif expected["card_dollars"] is None:
        say("Estimated cost: none; no text leaves this machine.")
    if expected["card_dollars"] is not None:
        say(f"Estimated cost of case cards for the changed tickets: US$ {expected['card_dollars']:.2f}.")
    say("Nothing was written.", "bold")
