"""Where a ticket is in the helpdesk, by the template in KB_TICKET_URL."""

from urllib.parse import quote

from kb_assets.settings import Settings
from kb_assets.ticket import is_derived


def link_to(settings: Settings, ticket: int, key: str | None) -> str | None:
    name = quote(key or str(ticket), safe="")
    number = name if is_derived(ticket) else str(ticket)  # The helpdesk does not know a derived id.
    return settings.ticket_url and settings.ticket_url.replace("{id}", number).replace("{key}", name)
