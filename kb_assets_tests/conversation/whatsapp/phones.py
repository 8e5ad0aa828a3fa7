"""People who write to the server's webhook, and read what the real sender gives Meta's stand-in."""

import itertools
import time
from contextlib import contextmanager
from typing import NamedTuple

from kb_assets.conversation.whatsapp import senders
from kb_assets_tests.conversation.talking import VACATION
from kb_assets_tests.conversation.whatsapp import meta
from kb_assets_tests.web.serving import app_of

_LINES = itertools.count(87_650_001)


class Line(NamedTuple):
    base: object
    http: object
    api: meta.Meta
    sender: object

    @property
    def reception(self):
        return self.http.app.state.whatsapp

    def post(self, *values):
        body, headers = self.api.deliver(*values)
        self.http.post("/whatsapp", content=body, headers=headers).raise_for_status()

    def work(self):
        for contact in self.reception.due():
            self.reception.attend(contact)

    def settle(self):
        self.work()
        self.sender.drain()


@contextmanager
def line_of(base):
    with meta.serving(base) as api, meta.sender_of(base) as sender, app_of(base) as http:
        yield Line(base, http, api, sender)


class Phone:
    """Its `wa_id` lacks the ninth digit, as many do, and it is mapped as people write it."""

    def __init__(self, line, client=None, who=None):
        self.line, self.who = line, who or f"5548{next(_LINES)}"
        self.typed = who or f"(48) 9{self.who[4:8]}-{self.who[8:]}"
        self._read, self.options = 0, {}
        if client:
            self.map(client)

    def map(self, client):
        return senders.map_senders(self.line.base.database, {senders.address_of(self.typed): client})

    def text(self, body, **how):
        """It is dated the next second, since whoever has read a reply has taken that long."""
        return meta.text(self.who, body, **{"at": time.time() + 1, **how})

    def sends(self, *values):
        self.line.post(*values)
        self.line.settle()
        return self.reads()

    def says(self, body):
        return self.sends(self.text(body))

    def click(self, title):
        return meta.button(self.who, self.options[title])

    def reads(self):
        """Give what has come since the last reading."""
        api, start = self.line.api, self._read
        self._read = len(api.taken[self.who])
        self.options = {each["title"]: each["id"] for each in api.options(self.who, start)} or self.options
        return "\n\n".join(api.texts(self.who)[start:])

    def reaches_the_last_question(self, text=VACATION):
        self.says(text)
        while "Pode esperar" not in self.options:
            usual = ("Não resolveu", "Outro ou não sei", "Erro")
            self.sends(self.click(next(title for title in usual if title in self.options)))

    def opens_a_case(self, text=VACATION):
        self.reaches_the_last_question(text)
        self.sends(self.click("Pode esperar"))
        return self.sends(self.click("Confirmar"))
