"""The server's half of the channel: it receives deliveries, and gives each sender who is due a thread."""

import hmac
import logging
import threading
import time

from kb_assets.conversation.channel import Channel
from kb_assets.conversation.session import TurnSession
from kb_assets.conversation.whatsapp import attending, deliveries, inbox
from kb_assets.conversation.whatsapp.sealing import Seal
from kb_assets.db.pool import SessionPool
from kb_assets.errors import KbError, without_text

_LOG = logging.getLogger("kb")
_SENDERS_AT_ONCE = 10  # More than may wait for a model, so that a slow model holds up nobody else.
_GRACE_SECONDS = 3


class Reception:
    def __init__(self, channel: Channel, app_secret: str, verify_token: str | None, connections: int) -> None:
        """To `dispatch`, it needs `connections` for every sender and a few more for deliveries."""
        self._channel, self._app_secret, self._verify_token = channel, app_secret, verify_token
        self._seal = Seal(app_secret)
        self._sessions = SessionPool(channel.sessions.database, connections, TurnSession)
        self._places = threading.Semaphore(_SENDERS_AT_ONCE)
        self._threads: dict[int, threading.Thread] = {}
        self._logged: str | None = None

    def verify(self, mode: str, token: str) -> None:
        """Check the request by which Meta sets the webhook up."""
        expected = self._verify_token
        if not (mode == "subscribe" and expected and hmac.compare_digest(expected.encode(), token.encode())):
            raise KbError("forbidden", "The verify token is not this server's KB_WHATSAPP_VERIFY_TOKEN.")

    def receive(self, body: bytes, signature: str) -> None:
        if not deliveries.is_signed(body, signature, self._app_secret):
            raise KbError("forbidden", "X-Hub-Signature-256 is not the app secret's signature of this body.")
        delivery = deliveries.read_delivery(body)
        with self._sessions.session() as session:
            inbox.receive(session.service, self._channel.graph, self._seal, delivery)

    def due(self) -> list[int]:
        with self._sessions.session() as session:
            return attending.due(session.service)

    def attend(self, contact: int) -> None:
        with self._sessions.session() as session:
            attending.attend(self._channel, self._seal, session, contact)

    def dispatch(self) -> None:
        """Start a thread for each contact who is due and has none. Call it from one thread only."""
        self._threads = {contact: each for contact, each in self._threads.items() if each.is_alive()}
        for contact in self.due():
            if contact not in self._threads and self._places.acquire(timeout=_GRACE_SECONDS):
                # A turn that hangs must not keep the server from stopping.
                thread = threading.Thread(target=self._attend_in_thread, args=[contact], daemon=True)
                self._threads[contact] = thread
                thread.start()

    def close(self) -> None:
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in list(self._threads.values()):
            thread.join(max(0, deadline - time.monotonic()))
        self._sessions.close()

    def _attend_in_thread(self, contact: int) -> None:
        try:
            self.attend(contact)
            self._logged = None
        except Exception as error:
            failure = without_text(error)
            if failure.code != self._logged:  # An outage is one line, however long.
                _LOG.warning("A WhatsApp sender will be attended again: %s", failure)
            self._logged = failure.code
        finally:
            self._places.release()
