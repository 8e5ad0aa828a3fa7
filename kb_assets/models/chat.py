"""The one way to ask a chat model: any OpenAI-compatible server, through the gate, bound to a schema.

    chat = Chat(gate, "judge", Purpose.JUDGE)      # KbError chat_off, unless is_on(settings, "judge")
    reply = chat.ask(INSTRUCTIONS, ["Pergunta:", Passage(question), "Caso:", Passage(text, 101)], Verdict)

`ask` fails with Blocked (chat_blocked), NoAnswer (its codes are in no_answer.py), or KbError chat_failed,
chat_refused or spending_cap.
"""

import json
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from kb_assets.models.completion import Completion
from kb_assets.models.dialect import Dialect
from kb_assets.models.no_answer import ANSWER_CUT, BAD_OUTPUT, DECLINED, PROMPT_TOO_LONG, NoAnswer
from kb_assets.models.prompts import passages_of
from kb_assets.models.strict_schema import strict
from kb_assets.outbound.gate import Gate, Send
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.outbound.providers import provider_of
from kb_assets.outbound.rejections import About, Rejected
from kb_assets.outbound.routes import Route, Usage, route_named

Output = TypeVar("Output", bound=BaseModel)
Body = dict[str, Any]

_TEMPLATE_TOKENS = 100  # What a server wraps around the messages.
_LEAST_ROOM = 250
_LEAST_SECONDS = 5  # For a call's later requests, however long the first one took.
# A count of prompt tokens is doubted when it is too low for any usual tokenizer, yet could be a context's size.
_MOST_CHARACTERS_A_TOKEN, _SMALLEST_CONTEXT = 5, 256
_dialects: dict[tuple[str, str], Dialect] = {}  # What this process has learnt, by address and model.


@dataclass(frozen=True)
class Reply(Generic[Output]):
    """`value` fits the schema, and is otherwise as untrusted as the text that the model read."""

    value: Output
    tokens: Usage  # The most that it could have been, if the server does not say.
    dollars: float


class Chat:
    def __init__(
        self, gate: Gate, route: str, purpose: Purpose, seconds: float = 120, retries: int = 2
    ) -> None:
        """`retries` are for a busy or unreachable server. A whole answer is never asked for twice."""
        self.route = route_named(gate.settings, route)
        self._gate = gate
        self._purpose = purpose
        self._seconds = seconds
        self._retries = retries

    def ask(
        self,
        instructions: str,
        parts: Sequence[str | Passage],
        schema: type[Output],
        max_tokens: int = 500,
        budget: int = sys.maxsize,
    ) -> Reply[Output]:
        """`parts`, a line each, are the user message. Only a Passage is screened and recorded, so
        `instructions`, the schema and a bare string must be the program's or the operator's own words.

        `max_tokens` is for the answer alone. Reasoning gets its own room, within `budget` tokens in all.
        """
        send = self._gate.chat(self.route, self._purpose, passages_of(parts))
        call = _Call(self.route, send, self._seconds, self._retries)
        body = _body(self.route, instructions, parts, schema)
        completion = call.complete(body, max_tokens, self._gate.settings.chat_reasoning_tokens, budget)
        if completion.is_refusal:
            raise call.failure(DECLINED)
        if completion.is_cut:
            raise call.failure(ANSWER_CUT)
        if _may_have_cut(self.route, body, completion) and not call.has_read_all(body, completion):
            raise call.failure(PROMPT_TOO_LONG)
        with suppress(ValidationError):  # Its message holds the answer's text.
            return Reply(schema.model_validate_json(completion.answer), call.tokens, call.dollars)
        raise call.failure(BAD_OUTPUT)

    def most_dollars(
        self, instructions: str, parts: Sequence[str | Passage], schema: type[Output], max_tokens: int = 500
    ) -> float:
        """Give the cost that the same `ask` would first book against the cap."""
        room = self._gate.settings.chat_reasoning_tokens if _dialect(self.route).reasons else 0
        read = _most_read(_body(self.route, instructions, parts, schema))
        return self.route.dollars(Usage(read, max_tokens + room))


class _Call:
    """The requests behind one answer. Each is booked against the spending cap before it is made."""

    def __init__(self, route: Route, send: Send, seconds: float, retries: int) -> None:
        self.tokens = Usage(0, 0)
        self.dollars = 0.0
        self._route = route
        self._send = send
        self._dialect = _dialect(route)
        self._deadline = time.monotonic() + seconds
        self._least_seconds = min(seconds, _LEAST_SECONDS)
        self._retries = retries

    def complete(self, body: Body, answer_tokens: int, reasoning_tokens: int, budget: int) -> Completion:
        """Only a model that reasons gets room for it, so that one which rambles is stopped early."""

        def room() -> int:
            left = budget - sum(self.tokens) - _most_read(body) - answer_tokens
            return max(0, min(reasoning_tokens, left))

        had_room = self._dialect.reasons
        completion = self._negotiate(body, answer_tokens, room() if had_room else 0)
        if not had_room and completion.shows_reasoning(answer_tokens):
            self._dialect = replace(self._dialect, reasons=True)
            self._remember()
            if completion.is_cut and not completion.is_refusal and room():
                return self._negotiate(body, answer_tokens, room())
        return completion

    def has_read_all(self, body: Body, completion: Completion) -> bool:
        """Whether the prompt and all that the model wrote fit its context together.

        Ollama cuts what does not fit and counts only the rest, cached or not, so no count alone tells. But it
        drops an older turn whole. So the exchange is sent as one, and counts for more only if it fits.
        """
        system, user = body["messages"]
        exchange = "\n".join((user["content"], completion.thought, completion.answer))
        turns = [_turn("user", exchange), _turn("assistant", "OK"), _turn("user", "OK")]
        tokens = self.tokens
        try:
            again = self._request({**body, "messages": [system, *turns]}, 1)
        except Rejected:
            # Some servers refuse a cap of one token or a prompt that is too long, and those cut nothing in silence.
            return not completion.is_ollama
        self.tokens = tokens  # A caller's budget is for the model's work. The dollars still count.
        return bool(again.usage and completion.usage and again.usage.input > completion.usage.input)

    def failure(self, code: str) -> NoAnswer:
        return NoAnswer(code, self._route.name, self.tokens, self.dollars)

    def _negotiate(self, body: Body, answer_tokens: int, room: int) -> Completion:
        """Word the request again for as long as the server names something that it can do without."""
        tried = set()
        while True:
            tried.add(self._dialect)
            try:
                completion = self._request(body, answer_tokens + room)
            except Rejected as rejected:
                if About.CONTENT in rejected.about:
                    self._count(Usage(_most_read(body), 0))
                    raise self.failure(DECLINED) from None
                if room and rejected.about & {About.CONTEXT, About.CAP_SIZE}:
                    room = room // 2 if room > _LEAST_ROOM else 0
                elif About.CONTEXT in rejected.about:
                    raise self.failure(PROMPT_TOO_LONG) from None
                elif untried := [
                    each for each in self._dialect.alternatives(rejected.about) if each not in tried
                ]:
                    self._dialect = untried[0]
                else:
                    raise
            else:
                # Only now, since a rejection may name a field merely by quoting the request.
                self._remember()
                return completion

    def _request(self, body: Body, cap: int) -> Completion:
        seconds = max(self._deadline - time.monotonic(), self._least_seconds)

        def request(client: Any) -> tuple[Completion, Usage | None]:
            chat = client.with_options(timeout=seconds, max_retries=self._retries).chat
            completion = Completion.of(chat.completions.create(**body, **self._dialect.fields(cap)))
            return completion, completion.usage

        completion, billed = self._send(Usage(_most_read(body), cap), request)
        self._count(billed)
        return completion

    def _count(self, billed: Usage) -> None:
        self.tokens = Usage(self.tokens.input + billed.input, self.tokens.output + billed.output)
        self.dollars += self._route.dollars(billed)

    def _remember(self) -> None:
        reasons = self._dialect.reasons or _dialect(self._route).reasons  # Another thread may have seen it.
        _dialects[self._route.url, self._route.model] = replace(self._dialect, reasons=reasons)


def _dialect(route: Route) -> Dialect:
    return _dialects.get((route.url, route.model)) or Dialect.guess(route)


def _body(route: Route, instructions: str, parts: Sequence[str | Passage], schema: type[BaseModel]) -> Body:
    bound, limits = strict(schema.model_json_schema())
    if limits:  # Local servers do not show the schema to the model, so its descriptions would not do.
        instructions += f"\nJSON Schema limits: {'; '.join(limits)}."
    text = "\n".join(part.text if isinstance(part, Passage) else part for part in parts)
    return {
        "model": route.model,
        "messages": [_turn("system", instructions), _turn("user", text)],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": schema.__name__, "strict": True, "schema": bound},
        },
    }


def _turn(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


def _most_read(body: Body) -> int:
    """Bound a request's tokens by its bytes, since a token is at least a byte with any tokenizer."""
    return len(json.dumps(body, ensure_ascii=False).encode()) + _TEMPLATE_TOKENS


def _may_have_cut(route: Route, body: Body, completion: Completion) -> bool:
    """Ollama is always checked, and any server whose count is low, since a gateway may hide Ollama.

    Behind such a gateway a small cut can go unseen.
    """
    if not completion.usage or not completion.usage.input or provider_of(route.url):
        return False
    characters = sum(len(turn["content"]) for turn in body["messages"])
    is_low = _SMALLEST_CONTEXT <= completion.usage.input < characters / _MOST_CHARACTERS_A_TOKEN
    return completion.is_ollama or is_low
