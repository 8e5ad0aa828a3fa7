"""The one reason why a ticket is not in search."""

from typing import Any, NamedTuple

from kb_assets.layers.steps import Stage, Step


class Absence(NamedTuple):
    reason: str
    cause: str


UNKNOWN_KEY = Absence(
    "unknown_key",
    "No ticket is known by that key. If it has a number too, give that to learn why it is absent.",
)
_OUT_OF_SCOPE = {
    "confidential": "The source marks it as confidential.",
    "not_closed": "It is not closed or solved.",
    "no_customer": "It has no customer, and KB_CUSTOMERS_ONLY was set.",
    "before_cutoff": "It was closed before KB_CUTOFF_DATE.",
    "absent": "The source no longer has it.",
    "quarantined": "Its line was refused.",
    "left_out": "It lies under a name in KB_EXCLUDE.",
    "unknown_status": "Its status is not known, so it counts as open. Map it under [statuses] in a --columns file.",
    "restored": "It changed or left after the restored backup was made. Run `kb load`.",
    "erased": "It was erased on request, and no load brings it back.",
}
_NEXT_STEP = {
    Stage.READ: Step.EXTRACT,
    Stage.EXTRACTED: Step.MASK,
    Stage.MASKED: Step.CLEAN,
    Stage.CLEANED: Step.AUDIT,
    Stage.AUDITED: Step.PUBLISH,
}


def why_absent(
    ticket: Any, base: Any, quarantine: list[dict[str, Any]], nameless_lines: int
) -> Absence | None:
    """`ticket` and `base` are rows of `controle`; `nameless_lines` were quarantined with no readable id."""
    if ticket and ticket.servido:
        return None
    if quarantine and (not ticket or ticket.fora == "quarantined"):
        return Absence("quarantined", "Line {line} was refused: {cause}.".format(**quarantine[0]))
    if not ticket:
        doubt = f" Quarantined lines with no readable id: {nameless_lines}; see `kb status`."
        return Absence(
            "never_seen", f"No read of the source has met this id.{doubt if nameless_lines else ''}"
        )
    if ticket.fora:
        return Absence(ticket.fora, _OUT_OF_SCOPE.get(ticket.fora, "It is out of scope."))
    stage = Stage(ticket.etapa)
    if stage is Stage.AUDITED and ticket.retido:
        return Absence(
            "held", f"The leak audit suspects it. Add a rule, or run `kb audit release {ticket.id}`."
        )
    if ticket.sensivel and base.sensiveis == "exclude":
        return Absence(
            "sensitive",
            f"It holds sensitive data ({', '.join(ticket.sensivel)}), and KB_SENSITIVE is exclude.",
        )
    if stage is Stage.AUDITED and ticket.barrada:
        return Absence(
            "range_barred", f"The leak audit holds over 2% of its range, {ticket.faixa}. See `kb audit`."
        )
    if ticket.expirado_em and ticket.resumo is None:
        return Absence("stale", "It has expired from bruto and must be read again. Run `kb load`.")
    return Absence("waiting", f"It is waiting for {_NEXT_STEP.get(stage, Step.PUBLISH)}. Run `kb load`.")
