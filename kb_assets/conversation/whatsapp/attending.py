"""Takes one sender's waiting messages as turns, in order, and queues what is to be said.

A message is deleted in the transaction that queues its reply. After a crash it is taken again under the same
idempotency key, which replays the stored turn.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import NamedTuple, Self
from uuid import uuid4

from psycopg.types.json import Jsonb
from pydantic import ValidationError

from kb_assets.conversation.channel import Channel
from kb_assets.conversation.core import prompts
from kb_assets.conversation.core.state import Status
from kb_assets.conversation.inbound import Inbound
from kb_assets.conversation.results import Prompt
from kb_assets.conversation.session import TurnSession
from kb_assets.conversation.store import BUSY, NEW_TICKET, Store, Turn
from kb_assets.conversation.whatsapp import notices
from kb_assets.conversation.whatsapp.deliveries import Content
from kb_assets.conversation.whatsapp.sealing import LOST, Seal
from kb_assets.db.customers import UNKNOWN_SENDER
from kb_assets.db.locks import Lock, holding, holding_if_free
from kb_assets.db.queries import Connection, queries
from kb_assets.db.whatsapp import start_over
from kb_assets.errors import KbError, without_text
from kb_assets.serving.keys import Caller

_LOG = logging.getLogger("kb")
_SQL = queries("whatsapp_inbox")
# Only these would recur whatever the wait. Any other failure is an outage, which a message outlasts.
_FAULTS = ("unexpected_error", "key_reused")
_MOST_FAULTS = 6  # With waits that double, a minute in all.
_BUSY_SECONDS, _OUTAGE_SECONDS = 0.2, 5
_SHORT_ANSWER, _CHARACTERS_A_SECOND = 15, 3
_NEVER_READABLE = ("empty_question", "question_held")


class _Waiting(NamedTuple):
    id: int
    digest: bytes
    sealed: bytes
    faults: int
    waited: bool  # It was written before the last reply had left.
    crossed: bool  # So it was, and that reply has not been given up.
    seconds_after_reply: float | None
    was_answered_lately: bool

    @property
    def key(self) -> bytes:
        return self.inbound(text="-").key

    def inbound(self, text: str, choice_id: str = "") -> Inbound:
        return Inbound(idempotency_key=self.digest.hex(), text=text, choice_id=choice_id)

    def was_being_typed(self, text: str) -> bool:
        """Whether it came too soon, for its length, to have been begun after the last reply."""
        typing = (len(text) - _SHORT_ANSWER) / _CHARACTERS_A_SECOND
        return self.seconds_after_reply is not None and self.seconds_after_reply < typing


class _MovedError(Exception):
    """The sender was mapped to another customer, or erased, while a reply was being made."""


def due(service: Connection) -> list[int]:
    return service.all(int, _SQL["due"], {"kind": NEW_TICKET})


def attend(channel: Channel, seal: Seal, session: TurnSession, contact: int) -> None:
    """Do all that is due for a contact, unless another thread or server is at it."""
    service = session.service
    with holding_if_free(service, Lock.WHATSAPP_CONTACT, str(contact)) as taken:
        if not taken:
            return
        message = service.first(_Waiting, _SQL["next_message"], {"contact": contact})
        if not message and (chat := _Chat.open(channel, session, contact, may_begin=False)):
            chat.tell_late()
        while message:
            service.execute(_SQL["begin_message"], {"message": message.id})
            try:
                if chat := _Chat.open(channel, session, contact, may_begin=True):
                    chat.answer(message, seal.open(message.sealed))
            except Exception as error:
                if not _put_off(service, message, without_text(error)):
                    _give_up(service, contact, message)
            message = service.first(_Waiting, _SQL["next_message"], {"contact": contact})


def _put_off(service: Connection, message: _Waiting, failure: KbError) -> bool:
    """Have a message tried again later, unless it has failed too often."""
    is_fault = failure.code in _FAULTS
    if failure.code == BUSY:  # A pending turn is being resumed.
        seconds = _BUSY_SECONDS
    else:
        _LOG.warning("A WhatsApp message could not be answered: %s", failure)
        seconds = 2 ** (message.faults + 1) if is_fault else _OUTAGE_SECONDS
    if is_fault and message.faults + 1 >= _MOST_FAULTS:
        return False
    facts = {"message": message.id, "wait": timedelta(seconds=seconds), "faults": int(is_fault)}
    service.execute(_SQL["put_off"], facts)
    return True


def _give_up(service: Connection, contact: int, message: _Waiting) -> None:
    with service.transaction():
        if service.execute(_SQL["drop_message"], {"message": message.id}).rowcount:
            _queue(service, contact, notices.unread(LOST))


def _queue(service: Connection, contact: int, lead: str, prompt: Prompt | None = None) -> None:
    reply = "\n\n".join(filter(None, (lead, prompt.reply if prompt else "")))
    options = [option.model_dump() for option in prompt.options] if prompt else []
    service.execute(_SQL["queue_reply"], {"contact": contact, "reply": reply, "options": Jsonb(options)})


class _Chat:
    """A contact's present conversation."""

    def __init__(self, channel: Channel, store: Store, contact: int, name: str) -> None:
        self._channel, self._store, self._contact, self._name = channel, store, contact, name
        self._service, self._reader = store.service, Caller("whatsapp", store.client)

    @classmethod
    def open(cls, channel: Channel, session: TurnSession, contact: int, may_begin: bool) -> Self | None:
        service = session.service
        with holding(service, Lock.WHATSAPP_SENDERS, shared=True):
            facts = {"contact": contact, "unknown": UNKNOWN_SENDER}
            if not (found := service.first(tuple[str | None, str, str], _SQL["conversation"], facts)):
                return None
            name, client, mapped_to = found
            if name and client != mapped_to:
                start_over(service, [contact])
                name = None
            if not name:
                if not may_begin:
                    return None
                name = str(uuid4())
                service.execute(_SQL["add_conversation"], {**facts, "name": name, "client": mapped_to})
        return cls(channel, channel.open(session, mapped_to, name), contact, name)

    def answer(self, message: _Waiting, content: Content) -> None:
        """If the sender's customer changes meanwhile, the message stays, and is taken in the new conversation."""
        turn = self._store.turn(message.key) or self._take(message, content)
        if turn:
            lead, prompt = notices.partly_read(content), self._shown(turn)
            is_stopped = turn.reason.startswith("opted_out") or turn.status == Status.CANCELLED
        else:
            is_stopped = self._store.state().stopped
            lead = notices.unread(content)
            prompt = self._channel.transcript(self._store.client, self._name, self._reader).now
        with suppress(_MovedError), self._telling():
            if not self._service.execute(_SQL["drop_message"], {"message": message.id}).rowcount:
                return
            # Someone who opted out and comes back days later is reminded how to go on.
            if not (is_stopped and message.was_answered_lately) and not self._is_second_tap(message, turn):
                _queue(self._service, self._contact, "" if is_stopped else lead, prompt)
            if turn and turn.status == Status.PENDING:
                self._service.execute(_SQL["owe"], {"name": self._name, "key": turn.key})

    def tell_late(self) -> None:
        with suppress(_MovedError), self._telling():
            if not self._store.state().stopped:
                for case in self._store.take_news():
                    _queue(self._service, self._contact, prompts.news_of(self._channel.graph, *case))

    def _is_second_tap(self, message: _Waiting, turn: Turn | None) -> bool:
        """A stale click that crossed a reply needs none of its own, unless that brings news too."""
        return bool(turn and message.crossed and turn.reply[:1] == [self._channel.graph.notices.not_offered])

    def _take(self, message: _Waiting, content: Content) -> Turn | None:
        try:
            inbound = message.inbound(content.text, content.choice_id)
        except ValidationError:
            return None
        is_caption = bool(notices.partly_read(content))  # It answers no summary.
        waited, continues = message.waited or is_caption, message.was_being_typed(content.text)
        try:
            self._channel.take(self._store.client, self._name, inbound, waited, continues=continues)
        except KbError as error:
            if error.code not in _NEVER_READABLE:
                raise
        return self._store.turn(message.key)

    def _shown(self, turn: Turn) -> Prompt:
        return self._channel.result_of(self._store.client, turn, self._reader)

    @contextmanager
    def _telling(self) -> Iterator[None]:
        """Open the transaction that queues replies. Those of earlier turns that have resumed go first."""
        service, scope = self._service, {"name": self._name}
        with service.transaction():
            if not service.first(bool, _SQL["hold_conversation"], scope):
                raise _MovedError
            for key in service.all(bytes, _SQL["take_owed"], scope):
                if turn := self._store.turn(key):
                    _queue(service, self._contact, "", self._shown(turn))
            yield
