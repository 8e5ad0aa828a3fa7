"""An investigation, for people."""

from kb_assets.cli.output import plain, say, show_indented, show_table
from kb_assets.investigation.store import Act
from kb_assets.investigation.view import Shown

_BARS = "▁▂▃▄▅▆▇█"
_TICKETS = 12
_ACTS = {"approve": "approved", "reject": "rejected", "reopen": "reopened", "close": "incident closed"}
_STYLES = {"concluded": "bold green", "awaiting_confirmation": "bold yellow", "inconclusive": "bold"}


def show_trail(shown: Shown) -> None:
    say(f"Investigation {shown.id}. {shown.question}\n", "bold underline")
    for step in shown.trail:
        chooser = f" ({step.planner})" if step.planner != "default" else ""
        heading = f"{step.step}. {step.hypothesis}? {step.action_text.capitalize()}{chooser}"
        say(f"{heading}  [{step.confidence:.2f}]", "bold")
        stand_in = f"\nThe default planner chose this step. [{step.planner_failure}]" * bool(
            step.planner_failure
        )
        cited = f" Tickets: {_names(step.tickets, shown.keys)}" * bool(step.tickets)
        show_indented(plain(step.observation + cited + stand_in))
    say(shown.status.replace("_", " ").capitalize(), _STYLES[shown.status])
    show_table("", ("", ""), [row for row in _summary(shown) if row[1]])
    if shown.history and (len(shown.history) > 1 or not shown.decision):
        show_table("History", ("", "by", "when", "in", "why"), list(map(_act, shown.history)))
    if shown.can_close:
        say(f"Agents see it as a known incident. When it is over: `kb investigate close {shown.id}`.")
    if shown.can_decide and shown.status != "concluded":
        say(f"Nothing has been done. To decide: `kb investigate approve {shown.id}`, or `reject`.")
    if shown.can_resume and shown.stop_reason != "no_gain":
        say(f"To go on: `kb investigate resume {shown.id}`.")


def _summary(shown: Shown) -> list[tuple[str, object]]:
    cost, decision = shown.cost, shown.decision
    most = max((week.tickets for week in shown.weeks), default=0) or 1
    lacking = [f"{mark.text} ({mark.weight:.2f})" for mark in shown.criteria if not mark.met]
    spent = f", {cost.tokens:,} tokens, US$ {cost.dollars:.4f}" * bool(cost.tokens)
    source = decision and decision.investigation
    elsewhere = f", in investigation {source}" if source and source != shown.id else ""
    return [
        ("cause", shown.cause.summary if shown.cause else "none found"),
        ("its words", shown.cause and ", ".join(shown.cause.terms)),
        ("tickets", _names(shown.tickets, shown.keys)),
        ("left the base", shown.tickets_gone and f"{shown.tickets_gone} of its tickets"),
        ("by week", "".join(_BARS[round(7 * week.tickets / most)] for week in shown.weeks)),
        ("confidence", shown.criteria and f"{shown.confidence:.2f}; the threshold is {shown.threshold:.2f}"),
        ("missing", "; ".join(lacking)),
        ("advice", shown.advice and shown.advice.text),
        ("stopped", shown.stop_text),
        ("cost", f"{cost.probes} step{'s' * (cost.probes != 1)}, {cost.seconds:.1f} s{spent}"),
        (
            "approved" if decision and decision.approved else "rejected",
            decision and f"by {decision.by}, {plain(decision.at)}{elsewhere}",
        ),
        ("incident", shown.incident),
    ]


def _act(act: Act) -> tuple[object, ...]:
    scope = f", for {', '.join(act.customers)}" if act.customers else ""
    return _ACTS[act.action], act.by, act.at, f"{act.investigation}{scope}", act.reason


def _state(shown: Shown) -> str:
    if shown.decision and not shown.decision.approved:
        return "rejected"
    return shown.status.replace("_", " ") + ", incident open" * (shown.incident == "open")


def _names(tickets: list[int], keys: dict[int, str]) -> str:
    more = f" and {len(tickets) - _TICKETS} more" * (len(tickets) > _TICKETS)
    return ", ".join(keys.get(each, str(each)) for each in tickets[:_TICKETS]) + more


def show_listing(every: list[Shown]) -> None:
    if not every:
        say("There is no investigation yet. Open one with `kb investigate spike`.")
        return
    rows = [
        (
            str(each.id),
            each.opened_at,
            each.opened_by,
            each.question,
            _state(each),
            each.cause and f"{each.cause.kind} {each.cause.value}",
            f"{each.confidence:.2f}" if each.criteria else None,
        )
        for each in every
    ]
    show_table("Investigations", ("", "opened", "by", "question", "status", "cause", "confidence"), rows)
