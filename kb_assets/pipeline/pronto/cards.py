"""`pronto/cartao`: a served ticket's symptom, cause and fix, as a chat model sums them up."""

import time
from collections import Counter
from datetime import timedelta
from typing import Any

from pydantic import BaseModel

from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.hashing import hash64
from kb_assets.models.cached_chat import BAD_IN_A_ROW
from kb_assets.models.chat import Chat
from kb_assets.models.no_answer import DECLINED, OUT_OF_ROOM, NoAnswer
from kb_assets.models.prompts import DATA_ONLY, LANGUAGES, Parts, text_of
from kb_assets.models.written import fault_in, visible
from kb_assets.outbound.gate import Gate, open_gate
from kb_assets.outbound.passage import Purpose
from kb_assets.outbound.routes import Blocked, is_on
from kb_assets.outbound.spending import check_cap
from kb_assets.pipeline.step import Counts, Step, StepContext
from kb_assets.search.material import case_parts, served_cases
from kb_assets.search.shown.cards import Card
from kb_assets.settings import Settings

ROUTE = "card"
BOUND = "run_bound"
CAP_SHARE = 0.8  # The rest is left for loads, questions and conversations, which someone is waiting for.
INSTRUCTIONS = (
    "You sum up one solved support ticket for the agents who will meet the same problem. Write in {language}, "
    "one or two short sentences a field. symptom: what the customer saw, with any error code. cause: why it "
    "happened. fix: what solved it. Use only what the ticket says, and give null for a cause or a fix that it "
    f"does not state. Name no person, and add no link or number of your own. {DATA_ONLY}"
)
_SQL = queries("cards")
_MAX_TOKENS = 400
_LONGEST_FIELD = 700
# A run holds the base's lock, and an erasure or a read of the source must not wait long for it.
_RUN_SECONDS = 60
_REST, _WAIT = timedelta(seconds=30), timedelta(minutes=10)
_WAIT_FOR_ROOM = timedelta(days=1)  # Each try is paid for, and only a new setting can help.


class Summary(BaseModel):
    symptom: str
    cause: str | None
    fix: str | None


def adopt_route(job: Connection, settings: Settings) -> None:
    """Tell the planner whether the route is on. Another model, price or cap also ends a pause."""
    prices = (settings.chat_input_price, settings.chat_output_price, settings.spending_cap)
    model = (settings.chat_url, settings.chat_model, settings.chat_reasoning_tokens)
    setting = hash64(repr((settings.route.get(ROUTE), model, prices)))
    job.execute(_SQL["adopt"], {"setting": setting if is_on(settings, ROUTE) else None})


def write_cards(context: StepContext) -> Counts:
    """Write a bounded number of cards. A stop is no failure: it is recorded, and the planner waits a while.

    The base is whole without cards, and a failed step would be asked for again.
    """
    job, settings = context.job, context.database.settings
    counts = Counter({f"cards_{name}": 0 for name in ("written", "blocked", "refused")})
    deadline, stop = time.monotonic() + _RUN_SECONDS, None
    ids = job.all(int, _SQL["next"], {"limit": settings.cards_per_run + 1})
    with open_gate(context.database) as gate:
        try:
            writer = _Writer(job, gate)
            for done, ticket in enumerate(ids):
                if done == settings.cards_per_run or (done and time.monotonic() > deadline):
                    stop = BOUND
                    break
                counts[f"cards_{writer.write(ticket)}"] += 1
        except KbError as error:
            stop = error.code
    wait = timedelta() if stop is None else _REST if stop == BOUND else _WAIT
    job.execute(_SQL["pause"], {"code": stop, "wait": wait})
    return {**counts, **({"stopped": stop} if stop else {}), **context.totals(_SQL["totals"])}


class _Writer:
    def __init__(self, job: Connection, gate: Gate) -> None:
        self._job = job
        self._gate = gate
        self._chat = Chat(gate, ROUTE, Purpose.CARD, retries=1)
        self._instructions = INSTRUCTIONS.format(language=LANGUAGES[gate.language])
        self._bad = 0

    def write(self, ticket: int) -> str:
        """Give the card's outcome. It is committed at once, so a killed run loses one answer at most."""
        (case,) = served_cases(self._job, [ticket])
        if not case.respondido:
            return self._record(ticket, "no_answer")
        parts = case_parts(case)
        place = {"id": ticket, "client": case.cliente, "digest": hash64(text_of(parts))}
        place["solution"] = case.solucao
        if twin := self._job.first(Card, _SQL["twin"], place):
            return self._save(place, twin)
        try:
            card = self._ask(parts)
        except Blocked as error:
            return self._record(ticket, "blocked", min(error.reasons.values()))
        except NoAnswer as error:
            self._bad += error.code != DECLINED
            if error.code in OUT_OF_ROOM:
                outcome = self._record(ticket, "failed", error.code, _WAIT_FOR_ROOM)
            else:
                outcome = self._record(ticket, "refused", error.code)
            if self._bad >= BAD_IN_A_ROW:
                raise
            return outcome
        except KbError as error:
            if error.code in ("chat_failed", "chat_refused"):
                self._record(ticket, "failed", error.code, _WAIT)
            raise
        self._bad = 0
        fault = self._fault(card, text_of(parts))
        return self._record(ticket, "refused", fault) if fault else self._save(place, card)

    def _ask(self, parts: Parts) -> Card:
        settings = self._gate.settings
        if most := self._chat.most_dollars(self._instructions, parts, Summary, _MAX_TOKENS):
            check_cap(self._gate.service, settings, most + (1 - CAP_SHARE) * settings.spending_cap)
        summary = self._chat.ask(self._instructions, parts, Summary, _MAX_TOKENS).value
        symptom, cause, fix = (" ".join(visible(text or "").split()) for _, text in summary)
        return Card(symptom, cause or None, fix or None, self._chat.route.model)

    def _fault(self, card: Card, source: str) -> str | None:
        if not card.symptom:
            return "empty"
        if max(map(len, card.texts)) > _LONGEST_FIELD:
            return "too_long"
        return fault_in("\n".join(card.texts), self._gate, source, source)

    def _save(self, place: dict[str, Any], card: Card) -> str:
        with self._job.transaction():
            if not self._job.first(bool, _SQL["is_current"], place):
                return "outdated"
            outcome = self._record(place["id"], "written")
            self._job.execute(_SQL["save"], {**place, **vars(card)})
        return outcome

    def _record(
        self, ticket: int, outcome: str, reason: str | None = None, wait: timedelta | None = None
    ) -> str:
        self._job.execute(_SQL["record"], {"id": ticket, "outcome": outcome, "reason": reason, "wait": wait})
        return outcome


STEP = Step(
    "pronto/cartao",
    "Each case's symptom, cause and fix, written by a chat model. Off, and never run, until the `card` route "
    "has a model. A run is bounded; `stopped` says why cards are still due.",
    inputs=("pronto/fio",),
    run=write_cards,
    is_due=lambda job, rules: job.one(bool, _SQL["is_due"]),
)
