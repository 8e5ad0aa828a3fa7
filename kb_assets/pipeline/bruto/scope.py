"""Which tickets belong in the base."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo

from kb_assets.cleaning.engine.normalise import GLPI_ID
from kb_assets.db.base import BaseRow
from kb_assets.errors import KbError
from kb_assets.settings import Settings
from kb_assets.sources.registry import DEMO
from kb_assets.ticket import CLOSED_STATUSES, Ticket, tidy
from kb_assets.vocabulary import key, status_of

_BETWEEN_LEVELS = re.compile(r">|»|::")


def _path(name: str) -> str:
    return "/".join(("", *map(key, _BETWEEN_LEVELS.split(name)), ""))


@dataclass(frozen=True, slots=True)
class Scope:
    timezone: tzinfo
    cutoff_date: date | None = None
    customers_only: bool = False
    left_out: tuple[str, ...] = ()  # Names of projects, entities, categories or queues.

    def leaves_out(self, ticket: Ticket) -> set[str]:
        """The names in `left_out` that the ticket lies under, at any depth."""
        if not self.left_out:
            return set()
        labels = filter(None, (ticket.client, ticket.module, ticket.nature, *(ticket.groups or ())))
        paths = [_path(spelling) for label in labels for spelling in (label, GLPI_ID.sub("", label))]
        return {name for name in self.left_out if any(_path(name) in path for path in paths)}

    def refuse_unmatched(self, matched: set[str]) -> None:
        """Refuse a name that no ticket lies under, since a misspelt or renamed queue would be served."""
        if names := [name for name in self.left_out if name not in matched]:
            raise KbError(
                "unknown_exclusion",
                f'No ticket of the source lies under "{names[0]}"; nothing was loaded. Write KB_EXCLUDE with the '
                "names that the helpdesk uses now, or set it to none.",
            )

    def is_open(self, ticket: Ticket) -> bool:
        """Whether it waits for a solution, and would belong in the base once it had one."""
        if ticket.status in CLOSED_STATUSES or ticket.status == "rejected":
            return False
        return not self.excludes(ticket.model_copy(update={"status": "closed"}))

    def excludes(self, ticket: Ticket) -> str | None:
        """The reason code that keeps `ticket` out of the base, if there is one."""
        if ticket.confidential:
            return "confidential"
        if self.leaves_out(ticket):
            return "left_out"
        if ticket.status not in CLOSED_STATUSES:
            return "not_closed" if status_of(ticket.status) else "unknown_status"
        if self.customers_only and ticket.client is None:
            return "no_customer"
        # The closing counts and not the opening, since a solution is as old as the day it was given.
        if self.cutoff_date and ticket.closing_time < datetime.combine(
            self.cutoff_date, time(), self.timezone
        ):
            return "before_cutoff"
        return None


def scope_for(base: BaseRow | None, settings: Settings, location: str) -> Scope:
    """This load's scope. The base remembers what is left out, so a forgotten variable cannot let it in."""
    names = base.excluidos if base else []
    if settings.exclude and location != DEMO:
        names = [
            name for name in map(tidy, re.split("[,;]", settings.exclude)) if key(name) not in ("", "none")
        ]
    return Scope(settings.timezone, settings.cutoff_date, settings.customers_only, tuple(names))


def scope_changed(base: BaseRow, settings: Settings) -> bool:
    return scope_for(base, settings, base.fonte).left_out != tuple(base.excluidos)
