"""What WhatsApp keeps of a person. A sender's conversations are wholly theirs, so they are deleted, not masked."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from kb_assets.cleaning.suppression import Suppression
from kb_assets.db.queries import Connection, queries
from kb_assets.db.whatsapp import start_over
from kb_assets.pipeline.step import Counts

_SQL = queries("whatsapp_privacy")
_CONVERSATIONS = queries("conversation_privacy")


class Mapping(NamedTuple):
    address: str
    customer: str
    since: datetime


class Held(NamedTuple):
    contacts: list[int]
    mappings: list[Mapping]
    conversations: list[str]


def held_of(job: Connection, suppression: Suppression) -> Held:
    """Find the senders on the list. A contact's phone leads to its user id's mapping, and the other way round."""
    contacts = {
        contact: addresses
        for contact, *addresses in job.all(tuple[int, str | None, str | None], _SQL["contacts"])
        if any(map(suppression.has_sender, filter(None, addresses)))
    }
    theirs = {address for addresses in contacts.values() for address in addresses}
    mappings = [
        each
        for each in job.all(Mapping, _SQL["mappings"])
        if each.address in theirs or suppression.has_sender(each.address)
    ]
    return Held(list(contacts), mappings, job.all(str, _SQL["conversations"], {"contacts": list(contacts)}))


def erase(
    job: Connection, suppression: Suppression, customers: Collection[str], tickets: Collection[int]
) -> Counts:
    """Delete the senders on the list, the senders of erased `customers`, and the replies that quote too much."""
    held = held_of(job, suppression)
    scope = {
        "customers": list(customers),
        "addresses": [each.address for each in held.mappings],
        "names": held.conversations,
        "tickets": list(tickets),
    }
    contacts = {"contacts": [*held.contacts, *job.all(int, _SQL["contacts_of_customers"], scope)]}
    start_over(job, contacts["contacts"])
    sent = job.one(int, _CONVERSATIONS["sent_cases"], scope)
    job.execute(_SQL["drop_conversations"], scope)
    counts = {
        "conversations": len(held.conversations),
        "cases_sent_to_the_helpdesk": sent,
        "whatsapp_contacts": job.execute(_SQL["drop_contacts"], contacts).rowcount,
        "whatsapp_mappings": job.execute(_SQL["drop_mappings"], scope).rowcount,
    }
    replies = [
        reply
        for reply, text, may_quote in job.all(tuple[int, str, bool], _SQL["replies"], scope)
        if may_quote or any(suppression.find_in_ticket([text]))
    ]
    job.execute(_SQL["drop_replies"], {"replies": replies})
    return {name: count for name, count in counts.items() if count}
