"""A seeded walk over real PostgreSQL, a scripted model and a signed webhook.

Customers write from what they have been shown, into a network that delays, repeats and misdirects. The server's
connection dies at a random statement, and the model and the webhook go down. What must hold is worked out from
the replies alone, never from the channel's own state.
"""

import random
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from unittest.mock import patch

from kb_assets.conversation import new_cases, offers
from kb_assets.conversation.channel import open_channel
from kb_assets.conversation.core.validation import SHIPPED_GRAPH, parse_graph
from kb_assets.conversation.inbound import Inbound
from kb_assets.conversation.resuming import resume_on
from kb_assets.conversation.store import BUSY, Store
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.outbound import outbox
from kb_assets_tests.conversation.talking import INVOICE, VACATION, proposal
from kb_assets_tests.models import fake_chat
from kb_assets_tests.outbound import fake_webhook
from kb_assets_tests.support import PASSWORD

# What only that customer writes, then words of its tickets and modules alone.
OWN = {
    "acme": ("jabuticaba", "consulte a chave", "rubrica", "Folha"),
    "bravo": ("pitanga", "carteira", "Financeiro"),
}
PROBLEMS = (
    VACATION,
    INVOICE,
    "O boleto fica pendente na remessa.",
    f"A tela trava. senha: {PASSWORD} e mais nada.",
)
COMMANDS = ("privacidade", "emergência", "continuar", "continuar", "continuar", "sair", "atendente")
WORDINGS = (
    *(
        "Resolveu, obrigado!",
        "não adiantou nada",
        "pode abrir sim",
        "manda ver",
        "cancela isso aí",
        "a segunda",
    ),
    *("quero sair", "quero falar com alguém do suporte", "preciso de ajuda", "tem gente desmaiada aqui"),
)
FOR_A_PERSON = re.compile(
    r"a uma pessoa da equipe:\nDescrição: (.*?)(?:\n(?:Módulo|Natureza|Impacto): |\n\nEla)", re.DOTALL
)
MARK = "Pede atendimento humano: "
SUMMARY = re.compile(r"Descrição: (.*)\nMódulo: .*\nImpacto: ([^\n(]*[^\n( ])", re.DOTALL)
IMPACT = {"alto": "A operação parou", "médio": "Atrapalha, mas dá para seguir", "baixo": "Pode esperar"}


def summary_in(reply):
    """Give what a confirmation of this reply must hold: the description and, in a whole form, the impact."""
    if found := FOR_A_PERSON.search(reply):
        return (MARK + found[1],)
    return (found := SUMMARY.search(reply)) and found.groups()


class Crash(BaseException):
    pass


@dataclass
class Talk:
    client: str
    name: str
    options: list = field(default_factory=list)  # The last that its customer saw.
    ever: dict = field(default_factory=dict)  # Option id -> (label, the reply that it came with).
    summaries: list = field(default_factory=list)  # As they were first offered, in order.
    cases: dict = field(default_factory=dict)
    spent: set = field(default_factory=set)  # The confirmations that have made a case.
    is_stopped: bool = False
    is_waiting: bool = False


@dataclass
class Message:
    talk: Talk
    kind: str
    inbound: Inbound
    result: object = None


class Machine:
    def __init__(self, base, channel, model, receiver, job, seed):
        self.base, self.channel, self.model, self.receiver, self.job = base, channel, model, receiver, job
        self.draw = random.Random(seed)
        self.tally = Counter()
        self.talks, self.network, self.delivered = [], [], []
        self.fuse = None
        self.is_down = False
        self.model_draw = random.Random(seed)
        model.otherwise = self.model_answer

    def model_answer(self, request):
        if self.is_down:
            return 503
        return self.model_draw.choice(
            [
                *[proposal(descricao="append"), proposal(impacto="alto", natureza="erro")] * 3,
                proposal(descricao="replace", impacto="baixo", modulo="fiscal"),
                proposal("Chamado aberto, garanto.", confirmed=True, descricao="Do modelo", cliente="bravo"),
                proposal(modulo=self.model_draw.choice(["folha", "financeiro"])),
                "not JSON",
            ]
        )

    def run(self, turns):
        while self.tally["turns"] < turns:
            luck = self.draw.random()
            self.is_down = self.tally["turns"] % 250 in range(100, 130)
            if luck < 0.03:
                self.sensor()
            elif luck < 0.031:
                self.webhook(self.draw.choice([None, 500]))
            elif luck < 0.10 and self.delivered:
                self.misuse(self.draw.choice(self.delivered[-60:]))
            elif len(self.network) < self.draw.choice([1, 1, 2, 5]):
                self.network.append(self.write())
            else:
                place = self.draw.randrange(len(self.network))
                self.tally["reordered"] += any(
                    each.talk is self.network[place].talk for each in self.network[:place]
                )
                self.deliver(self.network.pop(place))
        self.finish()
        return self.tally

    def write(self):
        draw = self.draw
        if len(self.talks) < 4 or draw.random() < 0.02:
            self.talks.append(Talk(list(OWN)[len(self.talks) % 2], f"talk-{len(self.talks)}"))
        talk, luck = min(draw.choices(self.talks[-6:], k=2), key=lambda talk: talk.is_waiting), draw.random()
        self.tally["written"] += 1
        if talk.is_stopped and luck < 0.5:
            kind, content = "command", {"text": "continuar"}
        elif luck < 0.08 and talk.ever:
            kind, content = "click", {"choice_id": draw.choice(list(talk.ever)[-12:])}
        elif luck < 0.12:
            others = [each for other in self.talks[-6:] if other is not talk for each in other.ever]
            kind, content = (
                "forged",
                {"choice_id": draw.choice([*others[-9:], "Confirmar"]), "text": "confirmar"},
            )
        elif luck < 0.17:
            kind, content = "command", {"text": draw.choice(COMMANDS)}
        elif luck < 0.25:
            kind, content = "wording", {"text": draw.choice(WORDINGS)}
        elif luck < 0.85 and talk.options:
            weights = [4 if each.label in ("Confirmar", "Não resolveu") else 1 for each in talk.options]
            (option,) = draw.choices(talk.options, weights)
            is_typed = option.label == "Confirmar" and draw.random() < 0.3
            kind, content = (
                ("word", {"text": "Confirmar"}) if is_typed else ("click", {"choice_id": option.id})
            )
        else:
            words = f"{draw.choice(PROBLEMS)} Lote {OWN[talk.client][0]}, item {self.tally['written'] % 997}."
            kind, content = "text", {"text": words}
        return Message(talk, kind, Inbound(idempotency_key=f"k{self.tally['written']}", **content))

    def take(self, message, client=None, waited=False):
        try:
            return self.channel.take(
                client or message.talk.client, message.talk.name, message.inbound, waited
            )
        except KbError as error:
            if error.code != BUSY:
                raise
        time.sleep(0.02)  # For a twin, or for PostgreSQL to notice a dead connection.
        return self.take(message, client, waited=True)

    def deliver(self, message):
        calls, luck = len(self.model.requests), self.draw.random()
        is_replay = message.result is not None
        self.tally["deliveries"] += 1
        self.tally["duplicates"] += is_replay
        try:
            if luck < 0.03:
                self.tally["sent twice at once"] += 1
                with ThreadPoolExecutor(2) as pool:
                    result, twin = pool.map(self.take, [message] * 2)
                assert result == twin
            else:
                self.fuse = self.draw.randrange(14) if luck < 0.09 else None
                result = self.take(message)
        except Crash:
            self.tally["crashes"] += 1
            self.network.append(message)  # Its sender heard nothing, and tries again.
        else:
            self.hear(message, result)
            if self.draw.random() < 0.12:
                self.network.append(message)
        self.fuse = None
        may_call = message.kind in ("text", "word", "wording") and not is_replay
        assert len(self.model.requests) - calls <= may_call
        if len(self.model.requests) > calls and message.result:
            assert message.result.reason.startswith("free_text")
        self.check_cases(message)

    def hear(self, message, result):
        talk, before = message.talk, message.result
        foreign = [word for client, words in OWN.items() if client != talk.client for word in words]
        shown = " ".join([result.reply, *(option.label for option in result.options)])
        assert not [word for word in (*foreign, PASSWORD, "garanto", "Do modelo") if word in shown]
        assert result.route in {"forged": ["rejected"], "command": ["deterministic"]}.get(
            message.kind, [result.route]
        )
        assert message.kind != "click" or result.route != "model"
        assert message.kind != "wording" or result.route != "deterministic"
        if result.reason.startswith("guess"):
            assert (result.route, result.status) == ("model", "done")
        if before and before.status != "model_pending":
            assert result == before
        if not before:
            self.delivered.append(message)
            self.tally.update(["turns", f"route {result.route}", f"status {result.status}"])
            self.tally["stale clicks"] += message.kind == "click" and result.reason.startswith("choice_not")
            self.tally["guesses"] += result.reason.startswith("guess")
            talk.is_stopped = bool(re.search("Conversa encerrada|conversa está encerrada", result.reply))
            assert not (talk.is_stopped and result.route == "model" and result.status == "done")
            talk.is_waiting |= result.status == "model_pending"
            talk.options = result.options
        message.result = result
        self.see(talk, result)

    def see(self, talk, prompt):
        if prompt.options and prompt.options[0].id not in talk.ever and (found := summary_in(prompt.reply)):
            talk.summaries.append(found)
        talk.ever |= {option.id: (option.label, prompt.reply) for option in prompt.options}

    def check_cases(self, message=None):
        """A case may appear only under a confirmation, once, and holds what that confirmation was shown."""
        known = sum(len(talk.cases) for talk in self.talks)
        count = self.job.one(int, "SELECT count(*) FROM servico.caso_novo")
        if count == known:
            return
        assert message and count == known + 1
        talk, proof = message.talk, message.inbound.choice_id or message.inbound.idempotency_key
        newest = (
            "SELECT id, cliente, conversa, campos FROM servico.caso_novo ORDER BY confirmado_em DESC LIMIT 1"
        )
        number, client, conversation, fields = self.job.one(tuple, newest)
        assert (client, conversation) == (talk.client, talk.name)
        held = (fields["descricao"].replace("[SEGREDO]", "(removido)"), IMPACT[fields["impacto"]])
        if fields["descricao"].startswith(MARK):
            held = held[:1]
            self.tally["cases for a person"] += 1
        assert fields.keys() == {"descricao", "modulo", "natureza", "impacto"}
        if message.kind == "word":
            assert held in talk.summaries
        else:
            label, reply = talk.ever[message.inbound.choice_id]
            assert (message.kind, label, summary_in(reply)) == ("click", "Confirmar", held)
        assert proof not in talk.spent
        assert fields not in talk.cases.values() or OWN[client][0] not in fields["descricao"]
        talk.spent.add(proof)
        talk.cases[str(number)] = fields
        self.tally["cases"] += 1

    def misuse(self, message):
        """A late copy; or a copy from another tenant, or with other content, which must change nothing."""
        kind = self.draw.choice(["late", "late", "not_found", "key_reused"])
        if kind == "late":
            self.network.append(message)
            return
        other = next(client for client in OWN if client != message.talk.client)
        changed = Message(message.talk, "", message.inbound.model_copy(update={"message_ref": "other"}))
        calls = len(self.model.requests)
        try:
            self.take(message, other) if kind == "not_found" else self.take(changed)
        except KbError as error:
            self.tally[f"refused {error.code}"] += 1
            assert (error.code, len(self.model.requests)) == (kind, calls)
        else:
            raise AssertionError(kind)
        self.check_cases()

    def sensor(self):
        self.fuse = self.draw.randrange(14) if self.draw.random() < 0.15 else None
        try:
            self.tally.update(resume_on(self.channel, at_once=True))
        except Crash:
            self.tally["crashes"] += 1
        self.fuse = None
        self.check_cases()
        for talk in self.talks[-6:]:
            if talk.is_waiting and self.draw.random() < 0.8:  # As the page polls.
                now = self.channel.transcript(talk.client, talk.name).now
                self.see(talk, now)
                talk.options, talk.is_waiting = now.options, now.status == "model_pending"

    def webhook(self, failure):
        self.receiver.failures = iter([failure or 204] * 2)
        self.job.execute("UPDATE servico.entrega SET proxima_em = now() WHERE proxima_em IS NOT NULL")
        self.tally.update(outbox.deliver(self.base.database, new_cases.EVENTS))

    def finish(self):
        self.is_down = False
        while resume_on(self.channel, at_once=True)["still_pending"]:
            pass
        for message in self.delivered:
            if message.result.status == "model_pending":
                self.hear(message, self.take(message))
                assert message.result.status != "model_pending"
        self.check_cases()
        self.webhook(None)
        events = {(event["id"], event["data"]["id"]): event["data"] for event in self.receiver.received}
        cases = {id: (talk.client, fields) for talk in self.talks for id, fields in talk.cases.items()}
        assert len(events) == len(cases) == self.tally["delivered"]
        assert {case["id"]: (case["client"], case["fields"]) for case in events.values()} == cases
        assert all(case["person"] == case["fields"]["descricao"].startswith(MARK) for case in events.values())
        # A late word or wording is taken for the problem by a customer who insists, or who asks for a person.
        told = {
            line
            for client, fields in cases.values()
            for line in fields["descricao"].removeprefix(MARK).splitlines()
            if OWN[client][0] not in fields["descricao"]
        }
        assert told <= {"Confirmar", *WORDINGS}, told
        assert PASSWORD not in self.model.everything + self.base.dump("--schema=servico")
        assert not [
            each for each in self.model.requests if all(words[0] in each.user for words in OWN.values())
        ]
        self.tally["model calls"] = len(self.model.requests)

    @contextmanager
    def crashing(self):
        """When the fuse runs out the connection is gone, with its transaction and its locks, as after kill -9."""
        run = Store._run

        def dying(store, *arguments, **values):
            cursor = run(store, *arguments, **values)
            if self.fuse is not None:
                self.fuse -= 1
                if self.fuse < 0:
                    self.fuse = None
                    store.service.close()
                    raise Crash
            return cursor

        with patch.object(Store, "_run", dying):
            yield


def walk(base, turns, seed):
    # Both routes at once: the steps that ask for a choice are pinned to the local one.
    text = SHIPPED_GRAPH.read_text(encoding="utf-8")
    for name in ("modulo", "natureza", "impacto"):
        text = text.replace(f'field = "{name}"', f'field = "{name}"\nroute = "local"')
    for client in OWN:
        base.database.connect_as_customer(client).close()
        offers.set_suggestions(base.database, client, True)
    base.configure(spending_cap=1000)
    with (
        fake_chat.serving(base, "conversation") as model,
        fake_webhook.receiving(base) as receiver,
        open_channel(base.database, parse_graph(text, "conversation")) as channel,
        base.database.connect(Role.JOB) as job,
    ):
        machine = Machine(base, channel, model, receiver, job, seed)
        with machine.crashing():
            tally = machine.run(turns)
    met = ("duplicates", "sent twice at once", "reordered", "stale clicks", "crashes", "status model_pending")
    assert all(
        tally[name]
        for name in (*met, "resumed", "cases", "guesses", "refused not_found", "refused key_reused")
    ), tally
    return tally
