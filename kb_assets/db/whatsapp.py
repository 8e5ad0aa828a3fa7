"""What the WhatsApp channel, erasure and staff's pages all ask of its tables.

A sender's phone goes into no ticket and no event, where an erasure could not reach it.
"""

from collections.abc import Iterable

from kb_assets.db.queries import Connection, queries

_INBOX = queries("whatsapp_inbox")
_SENDERS = queries("whatsapp_senders")


def start_over(connection: Connection, contacts: list[int]) -> None:
    """End these contacts' conversations, and drop the replies that have not left."""
    with connection.transaction():
        for statement in ("end_conversations", "drop_replies"):
            connection.execute(_INBOX[statement], {"contacts": contacts})


def addresses(connection: Connection, conversations: Iterable[str]) -> dict[str, str]:
    """Give the phone, or else the user id, behind each conversation that came by WhatsApp. It is for staff."""
    return dict(connection.all(tuple[str, str], _SENDERS["addresses"], {"names": list(conversations)}))
