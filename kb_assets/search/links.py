"""Where a ticket is in the helpdesk, by the template in KB_TICKET_URL."""

from urllib.parse import quote

from kb_assets.settings import Settings


def link_to(settings: Settings, ticket: int, key: str | None) -> str | None:
    name = quote(key or str(ticket), safe="")
    return settings.ticket_url and settings.ticket_url.replace("{id}", str(ticket)).replace("{key}", name)
