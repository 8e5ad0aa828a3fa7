"""Invented helpdesks for benchmarks/investigations.py: a noisy history, and many different last weeks for it."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count
from random import Random

INCIDENTS = ("version", "module", "customer", "term", "module_term", "version_module", "precedent")
CONFOUNDERS = (None, "rollout", "duplicates", None, "busy")
QUIET = ("ordinary", "busy", "rollout", "duplicates", "holiday", "ordinary", "busy_rollout")

_THINGS = {
    "fiscal": "nota imposto alíquota apuração inutilização danfe retenção escrituração",
    "folha": "holerite rubrica rescisão adiantamento ponto admissão provisão encargo",
    "estoque": "inventário saldo lote depósito romaneio etiqueta contagem requisição",
    "financeiro": "boleto remessa conciliação extrato fatura juros cheque tesouraria",
    "compras": "cotação fornecedor aprovação orçamento recebimento frete licitação entrega",
    "vendas": "pedido comissão desconto vitrine cupom devolução proposta catálogo",
}
_FAULTS = (
    "não abre|sai em branco|demora demais|aparece duplicado|não grava|some da lista|trava a tela|"
    "vem com total errado|não imprime|fica pendente|não exporta|perde o filtro"
)
_PLACES = (
    "consulta cadastro painel relatório importação fechamento revisão planilha filial matriz servidor "
    "navegador terminal rotina agenda histórico resumo gráfico lixeira atalho assistente calendário anexo "
    "rodapé cabeçalho coluna janela perfil permissão backup sincronização integração simulação auditoria"
)
_ERRORS = (
    "falha de handshake",
    "estouro de buffer",
    "deadlock detectado",
    "checksum inválido",
    "token expirado",
)
_WEEK = timedelta(days=7)
# Who opens a desk's tickets: the customers' own people, those and a chat robot, one integration account, or nobody.
_AUTHORSHIP = ("people", "robot", "people", "integration", "people", "people", "nobody")
_ROBOTS_SHARE = 0.4


@dataclass
class Period:
    kind: str
    confounder: str | None
    cause: dict[str, str]  # Empty when nothing was planted.
    tickets: list[dict]
    innocent: dict[str, str] = field(default_factory=dict)  # What a confounder would have one blame.


class InventedDesk:
    """`size` tickets a week at `until`. Desks share a base by living in different years."""

    def __init__(self, seed: int, number: int, size: int, weeks: int, until: datetime) -> None:
        draw = self.draw = Random(f"{seed} {number}")
        self.size, self.until = size, until
        self._authors, self._authorship = (
            Random(f"{seed} {number} authors"),
            _AUTHORSHIP[number % len(_AUTHORSHIP)],
        )
        self._ids = count(1_000_000 * (number + 1))
        self.modules = {f"{name}{number}": _THINGS[name].split() for name in draw.sample(sorted(_THINGS), 5)}
        self._module_weights = [draw.uniform(1, 3) for _ in self.modules]
        many = draw.choice([max(6, size // 4), max(12, size), max(25, 2 * size)])
        self.customers = [f"cliente-{number}-{n}" for n in range(many)]
        self._customer_weights = [1 / (n + 3) ** 0.7 for n in range(many)]
        self._lag = {customer: draw.uniform(0, 4) for customer in self.customers}
        self._major, self._cadence = number + 3, draw.choice([7, 9, 13])
        self._growth, self._noise = draw.uniform(-0.003, 0.015), draw.choice([0.03, 0.1, 0.2])
        self._days = [draw.uniform(0.7, 1.5) for _ in range(5)] + [draw.choice([0, 0.2])] * 2
        self._unlabelled = {"module": draw.choice([0, 0.1, 0.3]), "version": draw.choice([0, 0.15, 0.4])}
        self._month_start = draw.choice([1, 1, 3])  # How much busier the first module is as a month begins.
        self._phase = draw.uniform(0, 52)
        self._codes = [f"E{n}" for n in draw.sample(range(1000, 9999), 400)]
        self._earlier = [(draw.choice(list(self.modules)), self._message()) for _ in range(2)]
        self.history = [ticket for ago in range(weeks, 0, -1) for ticket in self._week(ago)]
        for (module, message), ago in zip(self._earlier, (weeks - 2, weeks // 2), strict=True):
            self.history += self._incident(ago, {"module": module}, message)

    def incident(self, kind: str, confounder: str | None) -> Period:
        draw = self.draw
        cause, message = {}, None
        if "module" in kind:
            cause["module"] = draw.choice(list(self.modules))
        if "term" in kind:
            message = self._message()
        if kind == "precedent":
            cause["module"], message = draw.choice(self._earlier)
        if kind == "customer":
            cause["customer"] = draw.choice(self.customers)
        moved, innocent = {}, {}
        if confounder == "rollout":
            moved = self._release(0.8, f"{self._major}.90")
            innocent["version"] = f"{self._major}.90"
        if "version" in kind:
            cause["version"] = f"{self._major}.91"
            moved |= self._release(0.25, cause["version"])
        tickets = self._week(0, 1.4 if confounder == "busy" else 1, moved) + self._incident(
            0, cause, message, moved
        )
        if confounder == "duplicates":
            innocent["customer"] = draw.choice([c for c in self.customers if c != cause.get("customer")])
            tickets += self._flood(innocent["customer"], moved)
        if confounder == "batch":
            innocent["term"], batch = self._batch(moved)
            tickets += batch
        return Period(kind, confounder, cause | ({"term": message[0]} if message else {}), tickets, innocent)

    def quiet(self, kind: str) -> Period:
        moved = self._release(self.draw.uniform(0.5, 0.95), f"{self._major}.90") if "rollout" in kind else {}
        tickets = self._week(0, 1.8 if "busy" in kind else 0.5 if kind == "holiday" else 1, moved)
        if kind == "duplicates":
            tickets += self._flood(self.draw.choice(self.customers), moved)
        if kind == "batch":
            tickets += self._batch(moved)[1]
        return Period(kind, None, {}, tickets)

    def _message(self) -> tuple[str, str]:
        return self._codes.pop(), self.draw.choice(_ERRORS)

    def _release(self, share: float, version: str) -> dict[str, str]:
        chosen = self.draw.sample(self.customers, max(3, round(share * len(self.customers))))
        return dict.fromkeys(chosen, version)

    def _extra(self) -> int:
        return round(self.draw.uniform(1, 2) * (5 + 2.5 * math.sqrt(self.size)))

    def _moment(self, ago: int, days: int = 7) -> datetime:
        end = self.until - ago * _WEEK
        while True:
            moment = end - timedelta(days=self.draw.uniform(0, days))
            if 8 <= moment.hour < 19 and self.draw.uniform(0, 1.5) < self._days[moment.weekday()]:
                return moment

    def _poisson(self, mean: float) -> int:
        events, clock = 0, self.draw.expovariate(1)
        while clock < mean:
            events, clock = events + 1, clock + self.draw.expovariate(1)
        return events

    def _week(self, ago: int, busy: float = 1, moved: dict[str, str] | None = None) -> list[dict]:
        draw = self.draw
        season = 1 + 0.2 * math.sin(2 * math.pi * (ago + self._phase) / 52)
        level = self.size * busy * season * math.exp(-self._growth * ago + draw.gauss(0, self._noise))
        tickets = []
        for place, (module, weight) in enumerate(zip(self.modules, self._module_weights, strict=True)):
            mean = level * weight / sum(self._module_weights) * math.exp(draw.gauss(0, self._noise / 2))
            peak = 1 if place else self._month_start
            for _ in range(self._poisson(mean * peak)):
                moment = self._moment(ago)
                if moment.day <= 6 or draw.random() < 1 / peak:
                    tickets.append(self._ticket(moment, {"module": module}, None, moved or {}))
        return tickets

    def _incident(
        self,
        ago: int,
        cause: dict[str, str],
        message: tuple[str, str] | None,
        moved: dict[str, str] | None = None,
    ) -> list[dict]:
        days = self.draw.choice([4, 5, 7])
        return [
            self._ticket(self._moment(ago, days), cause, message, moved or {}, 0.85)
            for _ in range(self._extra())
        ]

    def _flood(self, customer: str, moved: dict[str, str]) -> list[dict]:
        first = self._ticket(self._moment(0), {"customer": customer}, self._message(), moved, 1)
        nags = ("", " Urgente.", " Ainda sem retorno.", " Segue acontecendo, aguardo.")
        return [
            first
            | {"id": next(self._ids), "opened_at": self._moment(0).isoformat()}
            | {"description": first["description"] + self.draw.choice(nags)}
            for _ in range(self._extra())
        ]

    def _batch(self, moved: dict[str, str]) -> tuple[str, list[dict]]:
        """Distinct tickets with one code and one module, which one analyst opens for many customers."""
        cause, message = {"module": self.draw.choice(list(self.modules))}, self._message()
        tickets = [self._ticket(self._moment(0), cause, message, moved) for _ in range(self._extra())]
        return message[0], [each | {"author": {"login": "analista", "role": "agent"}} for each in tickets]

    def _author(self, customer: str) -> dict[str, str] | None:
        if self._authorship == "nobody":
            return None
        is_robot = self._authorship == "robot" and self._authors.random() < _ROBOTS_SHARE
        if is_robot or self._authorship == "integration":
            return {"login": "integracao", "role": "client"}
        return {"login": f"{customer}-{self._authors.randrange(4)}", "role": "client"}

    def _ticket(
        self,
        moment: datetime,
        cause: dict[str, str],
        message: tuple[str, str] | None,
        moved: dict[str, str],
        still_open: float = 0.4,
    ) -> dict:
        draw = self.draw
        module = cause.get("module") or draw.choices(list(self.modules), self._module_weights)[0]
        customer = cause.get("customer") or draw.choices(self.customers, self._customer_weights)[0]
        if "version" in cause:
            customer = draw.choice([each for each, version in moved.items() if version == cause["version"]])
        ago = (self.until - moment) / _WEEK
        usual = f"{self._major}.{int(20 - (ago + self._lag[customer] + self._phase % 7) / self._cadence)}"
        thing, fault = draw.choice(self.modules[module]), draw.choice(_FAULTS.split("|"))
        text = "Em {}, ao usar {} e {}, o item {} {}.".format(*draw.sample(_PLACES.split(), 3), thing, fault)
        if message and draw.random() < 0.9:  # Some customers do not quote the error.
            text += " A tela mostra o erro {}: {}.".format(*message)
        elif draw.random() < 0.1:
            text += f" A tela mostra o erro {draw.choice(self._codes[:60])}."
        labels = {"module": module, "version": moved.get(customer, usual)}
        is_open = ago < 1 and draw.random() < still_open
        return {
            "id": next(self._ids),
            "title": f"{thing.capitalize()} {fault}",
            "description": text,
            "client": customer,
            "author": self._author(customer),
            "status": "open" if is_open else "closed",
            "opened_at": moment.isoformat(),
            **{name: value for name, value in labels.items() if draw.random() >= self._unlabelled[name]},
        }
