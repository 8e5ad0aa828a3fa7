"""A customer who talks to a channel, and a model's usual answer."""

import itertools
from uuid import uuid4

from kb_assets.conversation.inbound import Inbound

VACATION = "As férias saíram sem a média de horas extras."
INVOICE = "A nota fiscal acusa duplicidade na SEFAZ."


def proposal(reply="Entendi o seu relato.", **patch):
    return {"patch": patch, "reply": reply}


class Customer:
    def __init__(self, channel, client="acme", name=None):
        self.channel, self.client, self.name = channel, client, name or uuid4().hex
        self._keys = itertools.count()

    def send(self, **content):
        self.sent = Inbound(**{"idempotency_key": f"k{next(self._keys)}", **content})
        self.last = self.again(self.sent)
        return self.last

    def again(self, inbound):
        return self.channel.take(self.client, self.name, inbound)

    def says(self, text):
        return self.send(text=text)

    def option(self, label):
        return {option.label: option.id for option in self.now.options}[label]

    def clicks(self, *labels):
        for label in labels:
            self.send(choice_id=self.option(label))
        return self.last

    @property
    def now(self):
        return self.channel.transcript(self.client, self.name).now

    def reaches_the_summary(self, text=VACATION):
        self.says(text)
        usual = ("Não resolveu", "Outro ou não sei", "Erro", "Pode esperar")
        while "Confirmar" not in (offered := labels(self.now)):
            self.clicks(next(label for label in usual if label in offered))
        return self.last

    def cases(self, base):
        return base.column(
            "SELECT campos FROM servico.caso_novo WHERE conversa = %s ORDER BY confirmado_em", [self.name]
        )


def labels(result):
    return [option.label for option in result.options]
