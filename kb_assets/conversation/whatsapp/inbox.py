"""Stores a delivery's messages, each of them once. It takes no turn, so Meta is answered at once."""

import logging

from kb_assets.conversation.core.graph import Graph, token_of
from kb_assets.conversation.inbound import MOST_CHARACTERS
from kb_assets.conversation.whatsapp.deliveries import Content, Delivery, Message
from kb_assets.conversation.whatsapp.sealing import Seal
from kb_assets.conversation.whatsapp.statuses import note_status
from kb_assets.db.queries import Connection, queries
from kb_assets.db.whatsapp import start_over

MOST_A_MINUTE = 20

_LOG = logging.getLogger("kb")
_SQL = queries("whatsapp_inbox")


def receive(service: Connection, graph: Graph, seal: Seal, delivery: Delivery) -> None:
    for message in delivery.messages:
        facts = message._asdict()
        with service.transaction():
            if not service.execute(_SQL["first_seen"], facts).rowcount:
                continue
            facts["contact"] = _contact(service, message)
            if content := _admitted(graph, message.content, service.one(int, _SQL["count_message"], facts)):
                service.execute(_SQL["add_message"], {**facts, "sealed": seal.close(content)})
    for status in delivery.statuses:
        note_status(service, *status)
    if delivery.unreadable:
        _LOG.warning("WhatsApp messages without an id or a sender were passed over: %d", delivery.unreadable)


def _contact(service: Connection, message: Message) -> int:
    service.execute(_SQL["add_contact"], message._asdict())
    (contact, has_changed), *twins = service.all(tuple[int, bool], _SQL["contacts"], message._asdict())
    if has_changed or twins:  # The phone may have a new owner, who must not see the last one's form.
        start_over(service, [contact, *(twin for twin, _ in twins)])
    for twin, _ in twins:  # One was known by the phone and the other by the user id.
        service.execute(_SQL["move_to_contact"], {"contact": contact, "twin": twin})
        service.execute(_SQL["drop_contact"], {"twin": twin})
    return contact


def _admitted(graph: Graph, content: Content, count: int) -> Content | None:
    """Give what is kept of a sender's `count`th message in a minute. Only the first past the limit is answered."""
    if len(content.text) > MOST_CHARACTERS:
        content = Content("too_long")
    # Someone in a hurry must still be able to call for help, or to leave.
    if count <= MOST_A_MINUTE * (2 if token_of(content.text) in graph.command_tokens else 1):
        return content
    return Content("too_fast") if count == MOST_A_MINUTE + 1 else None
