"""Sends the replies that wait: each contact's in order, and many contacts at once.

Meta does not promise to deliver them in the order in which it took them.
"""

import asyncio
import logging
import re
import signal
import time
from contextlib import closing
from datetime import datetime, timedelta
from threading import Event
from typing import NamedTuple

import psycopg
from psycopg.types.json import Jsonb

from kb_assets.cleaning.engine.operator_rules import read_rules
from kb_assets.conversation.whatsapp.messages import addressed, messages_of
from kb_assets.db import schema
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding_if_free
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError, without_text
from kb_assets.hashing import hash64
from kb_assets.outbound import whatsapp
from kb_assets.outbound.gate import Gate, WhatsAppClient
from kb_assets.outbound.passage import Purpose
from kb_assets.outbound.whatsapp import UNANSWERED, NotSent
from kb_assets.settings import DEFAULT_LANGUAGE, Settings

_LOG = logging.getLogger("kb")
_SQL = queries("whatsapp_sending")
_WINDOW = timedelta(hours=24)
_FIRST_WAIT, _LONGEST_WAIT = timedelta(seconds=1), timedelta(minutes=2)
_POLL_SECONDS = 0.25
_UPKEEP_SECONDS = 60
_CONTACTS_AT_ONCE = 64
# A customer can ignore a repeated message but cannot answer a lost one, so a call with no answer is made again.
_MOST_UNANSWERED = 3
_PROTOCOL = re.compile(r"\b[0-9A-F]{4}-[0-9A-F]{4}-[0-9A-F]{4}(?![\w-])")
_WITHHELD = "Não posso enviar esta resposta por aqui, porque ela pode conter uma senha ou chave."


class _Reply(NamedTuple):
    id: int
    contact: int
    phone: str | None
    user_id: str | None
    number: str
    wrote_at: datetime
    text: str
    options: list[dict[str, str]]
    parts_sent: int
    unanswered: int
    attempts: int
    is_new: bool  # The gate has not seen it yet.
    obstacle: str | None


class Sender:
    """Only the calls overlap. The one connection holds the lock too, so nothing is sent once that is lost."""

    def __init__(self, service: Connection, settings: Settings) -> None:
        self._service, self._settings = service, settings
        self._target = whatsapp.target(settings)
        self._client = WhatsAppClient(self._target)
        self._loop = asyncio.Runner()
        self._busy: dict[int, asyncio.Task[None]] = {}

    def drain(self) -> None:
        """Send all that is due now."""
        while self._loop.run(self._step(_CONTACTS_AT_ONCE)):
            pass

    def run(self, stop: Event) -> None:
        """Send until told to stop, and then let the calls that are under way end."""
        self._service.execute(_SQL["try_all_now"])  # A new sender may have a new token.
        upkeep_at = 0.0
        while not stop.is_set():
            if time.monotonic() >= upkeep_at:
                if not schema.is_current(self._service):
                    raise schema.changed()
                self._service.execute(_SQL["forget_old"])
                upkeep_at = time.monotonic() + _UPKEEP_SECONDS
            if not self._loop.run(self._step(_CONTACTS_AT_ONCE)):
                stop.wait(_POLL_SECONDS)
        while self._loop.run(self._step(0)):
            pass

    def close(self) -> None:
        for task in self._busy.values():
            task.cancel()
        self._loop.run(self._client.close())
        self._loop.close()

    async def _step(self, at_once: int) -> bool:
        """Start what is due, and wait a moment for any of it to end. Tell whether there was anything to do."""
        wanted = {"window": _WINDOW, "busy": list(self._busy), "most": max(at_once - len(self._busy), 0)}
        for reply in self._service.all(_Reply, _SQL["due"], wanted):
            self._busy[reply.contact] = asyncio.create_task(self._attempt(reply))
        if not self._busy:
            return False
        await asyncio.wait(self._busy.values(), timeout=_POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        for contact in [contact for contact, task in self._busy.items() if task.done()]:
            self._busy.pop(contact).result()
        return True

    async def _attempt(self, reply: _Reply) -> None:
        """Send a reply's next message. Its row is read again for each, since it may be erased or refused meanwhile."""
        if reply.obstacle:
            return self._fail(reply, NotSent(reply.obstacle, is_final=True))
        if reply.unanswered >= _MOST_UNANSWERED:
            return self._fail(reply, UNANSWERED._replace(is_final=True))
        try:
            reply = self._cleared(reply) if reply.is_new else reply
            messages = messages_of(reply.text, reply.options)[reply.parts_sent :]
        except psycopg.OperationalError:
            raise
        except Exception as error:
            failure = without_text(error)
            _LOG.warning("WhatsApp reply %d cannot be prepared: %s", reply.id, failure)
            return self._fail(reply, NotSent(failure.code, is_final=failure.code == "unexpected_error"))
        message_id = None
        if messages:
            if not self._service.execute(
                _SQL["calling"], {"id": reply.id, "wrote_at": reply.wrote_at}
            ).rowcount:
                return None
            outcome = await self._client.send(
                reply.number, addressed(messages[0], reply.phone, reply.user_id)
            )
            if isinstance(outcome, NotSent):
                return self._fail(reply, outcome, was_answered=outcome != UNANSWERED)
            message_id = outcome
        # Meta's id encodes the phone.
        sent = {
            "id": reply.id,
            "hash": hash64(message_id) if message_id else None,
            "is_last": len(messages) <= 1,
        }
        if reason := self._service.first(str, _SQL["part_sent"], sent):
            self._fail(reply, NotSent(reason, is_final=True))
        return None

    def _cleared(self, reply: _Reply) -> _Reply:
        # Secrets are found with neither the directory nor the base's language.
        gate = Gate(
            self._settings, self._service, DEFAULT_LANGUAGE, (), read_rules(self._settings.rules_file)
        )
        texts = [reply.text, *(option["label"] for option in reply.options)]
        text, *labels = gate.without_secrets(self._target.origin, Purpose.WHATSAPP, texts)
        options = [{**option, "label": label} for option, label in zip(reply.options, labels, strict=True)]
        if reply.text and not text:
            text, options = _WITHHELD, []
        cleared = {"text": text, "options": Jsonb(options), "notice": _notice_in(text)}
        self._service.execute(_SQL["cleared"], {"id": reply.id, "wrote_at": reply.wrote_at, **cleared})
        return reply._replace(text=text, options=options)

    def _fail(self, reply: _Reply, why: NotSent, was_answered: bool = False) -> None:
        failure = {"id": reply.id, "reason": why.reason}
        if why.is_final:
            _LOG.warning("WhatsApp reply %d was not sent [%s].", reply.id, why.reason)
            self._service.execute(
                _SQL["give_up"], {**failure, "notice": _notice_in(reply.text), "wrote_at": reply.wrote_at}
            )
        else:
            wait = max(why.asked_wait, min(_FIRST_WAIT * 2 ** min(reply.attempts, 10), _LONGEST_WAIT))
            _LOG.warning("WhatsApp reply %d waits %d s [%s].", reply.id, wait.total_seconds(), why.reason)
            self._service.execute(_SQL["put_off"], {**failure, "wait": wait, "answered": was_answered})


def _notice_in(text: str) -> str | None:
    """Give what stays true however late it is read: the lines of their own that tell a case's protocol or number."""
    paragraphs = [each for each in text.split("\n\n") if "\n" not in each.strip() and _PROTOCOL.search(each)]
    return "\n\n".join(paragraphs) or None


def keep_sending(database: Database, stop: Event) -> None:
    """Send while no other sender does, and outlast a database that is down."""
    whatsapp.target(database.settings)
    said = ""
    while not stop.is_set():
        try:
            with (
                database.connect(Role.SERVICE) as service,
                holding_if_free(service, Lock.WHATSAPP_SENDER) as is_alone,
            ):
                if is_alone:
                    _LOG.warning(said := "Sending WhatsApp replies.")
                    with closing(Sender(service, database.settings)) as sender:
                        return sender.run(stop)
            why = "Another sender is at work. This one takes over if it stops."
        except (psycopg.OperationalError, KbError) as error:
            if without_text(error).code not in ("database_failed", "database_unreachable"):
                raise
            why = "The database does not answer. Replies wait for it."
        if why != said:
            _LOG.warning(said := why)
        stop.wait(1)
    return None


def send_until_stopped(database: Database) -> None:
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    keep_sending(database, stop)
