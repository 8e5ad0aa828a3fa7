"""The walk of `machine.py` through WhatsApp: signed deliveries in, and the real sender's messages out.

Deliveries also come in batches, and a crash may fall on any statement of the server. A reply's text and options
are read at Meta's stand-in. Only what no customer is sent is read from the stored turn: its route, its reason, and a
second tap's refusal.
"""

import hashlib
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest.mock import patch

from kb_assets.conversation import offers
from kb_assets.conversation.core.validation import SHIPPED_GRAPH
from kb_assets.conversation.inbound import Inbound
from kb_assets.conversation.results import Choice, Result
from kb_assets.conversation.resuming import resume_on
from kb_assets.conversation.whatsapp import attending, inbox
from kb_assets.db.queries import Connection
from kb_assets.db.roles import Role
from kb_assets_tests.conversation.machine import OWN, Crash, Machine, Message
from kb_assets_tests.conversation.whatsapp import meta
from kb_assets_tests.conversation.whatsapp.phones import Phone, line_of
from kb_assets_tests.models import fake_chat
from kb_assets_tests.outbound import fake_webhook

PENDING = "model_pending"
_TURN = """
    SELECT nome, rota, motivo, situacao, resposta ->> 0 FROM servico.turno JOIN servico.conversa c ON c.id = conversa
    WHERE chave = %(key)s AND conversa IN (
        SELECT c.id FROM servico.conversa c JOIN servico.whatsapp_conversa USING (nome)
        JOIN servico.whatsapp_contato p ON p.id = contato WHERE telefone = %(who)s)"""
_SENT = """
    SELECT s.id, telefone, partes, situacao FROM servico.whatsapp_saida s
    JOIN servico.whatsapp_contato c ON c.id = contato WHERE s.id > %(after)s ORDER BY s.id"""


class WhatsAppMachine(Machine):
    def __init__(self, line, model, receiver, job, seed):
        super().__init__(line.base, line.http.app.state.channel, model, receiver, job, seed)
        self.line, self.phones, self.written, self.values = line, {}, {}, {}
        self.owed, self.last_reply, self.parts_read = [], 0, defaultdict(int)

    def phone(self, talk):
        if id(talk) not in self.phones:
            self.phones[id(talk)] = Phone(self.line, talk.client).who
        return self.phones[id(talk)]

    def write(self):
        message = super().write()
        if self.network and self.network[-1].kind == "click" and self.draw.random() < 0.15:
            # Someone who knows the form does not wait for the summary.
            hasty = Inbound(idempotency_key=message.inbound.idempotency_key, text="Confirmar")
            message = Message(self.network[-1].talk, "word", hasty)
        self.written[message.inbound.idempotency_key] = time.time(), self.parts_read[self.phone(message.talk)]
        return message

    def is_early(self, message):
        """Whether a reply has come since it was written."""
        return self.written[message.inbound.idempotency_key][1] < self.parts_read[self.phone(message.talk)]

    def value(self, message):
        """The walk is faster than people, so one who has seen every reply is given a second to have read it."""
        inbound, who = message.inbound, self.phone(message.talk)
        if (key := inbound.idempotency_key) not in self.values:
            at = self.written[key][0] if self.is_early(message) else time.time() + 1
            make = meta.button if inbound.choice_id else meta.text
            self.values[key] = make(who, inbound.choice_id or inbound.text, at=at)
        return self.values[key]

    def turn(self, message):
        digest = hashlib.sha256(self.value(message)["messages"][0]["id"].encode()).hexdigest()
        key = Inbound(idempotency_key=digest, text="-").key
        return self.job.one(tuple, _TURN, {"key": key, "who": self.phone(message.talk)})

    def may_confirm(self, message):
        label, _ = message.talk.ever.get(message.inbound.choice_id, ("", ""))
        return message.kind == "word" or label == "Confirmar"

    def deliver(self, message):
        batch, calls, luck = [message], len(self.model.requests), self.draw.random()
        # A new case is traced to its message, so a batch holds only one that could confirm.
        while self.network and self.draw.random() < 0.2 and not self.may_confirm(self.network[0]):
            batch.append(self.network.pop(0))
        batch.sort(key=lambda each: int(self.value(each)["messages"][0]["timestamp"]))
        new = list({id(each): each for each in batch if not each.result}.values())
        self.tally.update(deliveries=1, duplicates=len(batch) - len(new), batches=len(batch) > 1)
        values = [self.value(each) for each in batch]
        if luck < 0.03:
            self.tally["sent twice at once"] += 1
            with ThreadPoolExecutor(2) as pool:
                list(pool.map(lambda _: (self.line.post(*values), self.line.work()), range(2)))
        elif luck < 0.13:
            self.fuse = self.draw.randrange(25)
            body, headers = self.line.api.deliver(*values)
            if not self.survives(self.line.reception.receive, body, headers["X-Hub-Signature-256"]):
                self.line.post(*values)  # Meta heard nothing, and tries again.
        else:
            self.line.post(*values)
        early = self.settle(new)
        self.network.extend(each for each in batch if self.draw.random() < 0.12)
        asked = [each for each in new if each.kind not in ("click", "forged", "command")]
        assert len(self.model.requests) - calls <= sum(
            each.result.reason.startswith("free_text") for each in asked
        )
        cases = self.tally["cases"]
        self.check_cases(message if message in new else None)
        if message.kind == "word" and id(message) in early:
            self.tally["early confirmations"] += 1
            assert self.tally["cases"] == cases, [(each.kind, each.result.reason) for each in batch]

    def survives(self, work, *arguments):
        try:
            work(*arguments)
        except Crash:
            self.tally["crashes"] += 1
            return False
        return True

    def settle(self, new=()):
        """Let the server and the sender finish. Each turn must have one reply, in order. Give the early messages."""
        deadline = time.monotonic() + 120
        while contacts := self.line.reception.due():
            for contact in contacts:
                self.survives(self.line.reception.attend, contact)
            # Until PostgreSQL notices a dead connection, its conversation is busy and the message is put off.
            self.job.execute("UPDATE servico.whatsapp_entrada SET proxima_em = now()")
            assert time.monotonic() < deadline
        self.fuse = None
        self.line.sender.drain()
        early = {id(each) for each in new if self.is_early(each)}
        replies, answered, notices = self.replies(), set(), self.channel.graph.notices
        for message in (*self.owed, *new):
            talk, is_late = message.talk, message.result is not None
            talk.name, route, reason, status, lead = self.turn(message)
            if is_late and status == PENDING:
                continue
            early |= {id(message)} if id(talk) in answered else set()
            is_silent = status == "cancelled" if is_late else reason.startswith("opted_out")
            coming = replies[self.phone(talk)]
            if lead == notices.not_offered and not (coming and coming[0][0].startswith(lead)):
                assert id(message) in early  # It crossed a reply, which stands for its own.
                options = talk.options
                reply = talk.ever[options[0].id][1] if options else lead
            else:
                reply, options = (notices.stopped, []) if is_silent else coming.pop(0)
                answered |= set() if is_silent else {id(talk)}
            if not is_late and status == "cancelled":
                status = PENDING  # A later message of its batch opted out, or asked for a person.
            assert (status == PENDING) <= (notices.pending in reply)
            self.hear(
                message, Result(status=status, reply=reply, options=options, route=route, reason=reason)
            )
            if is_late:
                self.tally["late replies"] += not is_silent
                talk.options = options
        assert not any(replies.values())
        self.owed = [each for each in (*self.owed, *new) if each.result.status == PENDING]
        for talk in self.talks[-6:]:
            talk.is_waiting = any(each.talk is talk for each in self.owed)
        return early

    def replies(self):
        """Give each phone's new replies, each put together from the messages that it was split into."""
        found = defaultdict(list)
        for number, who, parts, state in self.job.all(tuple, _SENT, {"after": self.last_reply}):
            assert state == "sent"
            self.last_reply = number
            sent = [each.message for each in self.line.api.taken[who][self.parts_read[who] :][:parts]]
            self.parts_read[who] += parts
            assert len(sent) == parts
            options = [
                Choice(id=row["id"], label=row["title"]) for each in sent for row in meta.options_of(each)
            ]
            found[who].append(("\n\n".join(map(meta.body_of, sent)), options))
        return found

    def misuse(self, message):
        """A late copy; or one from another phone, with other content or unsigned, which must change nothing."""
        kind = self.draw.choice(["late", "late", "other phone", "other content", "unsigned"])
        if kind == "late":
            self.network.append(message)
            return
        calls, same_id = len(self.model.requests), self.value(message)["messages"][0]["id"]
        who = self.phone(self.draw.choice(self.talks) if kind == "other phone" else message.talk)
        if kind == "unsigned":
            body, headers = meta.signed(meta.delivery(meta.text(who, "confirmar")), "another secret")
            assert self.line.http.post("/whatsapp", content=body, headers=headers).status_code == 403
        else:
            self.line.post(meta.text(who, "confirmar", id=same_id))
        self.settle()
        self.tally[f"refused {kind}"] += 1
        assert len(self.model.requests) == calls
        self.check_cases()

    def sensor(self):
        self.fuse = self.draw.randrange(14) if self.draw.random() < 0.15 else None
        self.survives(lambda: self.tally.update(resume_on(self.channel, at_once=True)))
        self.check_cases()
        if self.draw.random() < 0.7:  # Otherwise the next delivery finds late replies still untold.
            self.settle()
        self.fuse = None

    def finish(self):
        self.is_down = False
        while resume_on(self.channel, at_once=True)["still_pending"]:
            pass
        self.settle()
        assert not self.owed and not self.line.api.refused
        assert all(len(taken) == self.parts_read[who] for who, taken in self.line.api.taken.items())
        super().finish()
        elsewhere = self.base.dump(
            "--schema=servico", "-T", "*.whatsapp_contato", "-T", "*.whatsapp_remetente"
        )
        assert not [who for who in self.phones.values() if who[2:] in elsewhere] and "wamid" not in elsewhere

    @contextmanager
    def crashing(self):
        execute, statements = Connection.execute, list(attending._SQL.values())

        def dying(connection, statement, *values, **options):
            cursor = execute(connection, statement, *values, **options)
            if self.fuse is not None and statement in statements:
                self.fuse -= 1
                if self.fuse < 0:
                    self.fuse = None
                    connection.close()
                    raise Crash
            return cursor

        with super().crashing(), patch.object(Connection, "execute", dying):
            yield


def walk(base, turns, seed):
    text = SHIPPED_GRAPH.read_text(encoding="utf-8")
    for name in ("modulo", "natureza", "impacto"):
        text = text.replace(f'field = "{name}"', f'field = "{name}"\nroute = "local"')
    (graph := base.settings.home / "walk.toml").write_text(text, encoding="utf-8")
    for client in OWN:
        offers.set_suggestions(base.database, client, True)
    base.configure(spending_cap=1000, conversation_graph=graph, conversation_route="conversation")
    with (
        fake_chat.serving(base, "conversation") as model,
        fake_webhook.receiving(base) as receiver,
        line_of(base) as line,
        base.database.connect(Role.JOB) as job,
        patch.object(inbox, "MOST_A_MINUTE", turns),
    ):
        machine = WhatsAppMachine(line, model, receiver, job, seed)
        with machine.crashing():
            tally = machine.run(turns)
    met = (
        "duplicates",
        "batches",
        "sent twice at once",
        "reordered",
        "late replies",
        "early confirmations",
        "refused other phone",
    )
    assert all(tally[name] for name in met), tally
    return tally
