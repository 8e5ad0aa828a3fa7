"""The one way to ask a chat model: any OpenAI-compatible server, through the gate, bound to a schema.

    chat = Chat(gate, "judge", Purpose.JUDGE)      # KbError chat_off, unless is_on(settings, "judge")
    reply = chat.ask(INSTRUCTIONS, ["Pergunta:", Passage(question), "Caso:", Passage(text, 101)], Verdict)

`ask` fails with Blocked (chat_blocked), BadOutput (chat_bad_output), or KbError chat_failed, chat_refused
or spending_cap.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from kb_assets.errors import KbError
from kb_assets.models.prompts import passages_of
from kb_assets.outbound.gate import Gate
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.outbound.routes import Usage, route_named

Output = TypeVar("Output", bound=BaseModel)
_TEMPLATE_TOKENS = 100  # What a server wraps around two messages.


@dataclass(frozen=True)
class Reply(Generic[Output]):
    """`value` fits the schema, and is otherwise as untrusted as the text that the model read."""

    value: Output
    tokens: Usage  # The most that it could have been, if the server does not say.
    dollars: float


class BadOutput(KbError):
    """The model answered, and was paid, but not in the schema."""

    def __init__(self, route: str, cause: str, tokens: Usage, dollars: float) -> None:
        super().__init__(
            "chat_bad_output",
            f"The {route} route's answer {cause}. Its server and model must support JSON schema output.",
        )
        self.tokens = tokens
        self.dollars = dollars


class Chat:
    def __init__(
        self, gate: Gate, route: str, purpose: Purpose, seconds: float = 120, retries: int = 2
    ) -> None:
        """`retries` are for a busy or unreachable server. An answer is never asked for twice."""
        self.route = route_named(gate.settings, route)
        self._gate = gate
        self._purpose = purpose
        self._patience: dict[str, Any] = {"timeout": seconds, "max_retries": retries}

    def ask(
        self, instructions: str, parts: Sequence[str | Passage], schema: type[Output], max_tokens: int = 500
    ) -> Reply[Output]:
        """`parts`, a line each, are the user message. Only a Passage is screened and recorded, so
        `instructions`, the schema and a bare string must be the program's or the operator's own words."""
        body = self._body(instructions, parts, schema, max_tokens)

        def request(client: Any) -> tuple[Any, Usage | None]:
            answer = client.with_options(**self._patience).chat.completions.create(**body)
            return answer, _usage(answer)

        most = _most(body, max_tokens)
        answer, tokens = self._gate.chat(self.route, self._purpose, passages_of(parts), most, request)
        dollars, cause = self.route.dollars(tokens), "does not fit the schema"
        try:
            choice = answer.choices[0]
            if choice.finish_reason == "length":
                cause = f"was cut at {max_tokens} tokens"
            return Reply(schema.model_validate_json(choice.message.content), tokens, dollars)
        except (ValidationError, AttributeError, IndexError, KeyError, TypeError):
            pass  # The error is raised below, so that the answer's text is not chained to it.
        raise BadOutput(self.route.name, cause, tokens, dollars)

    def most_dollars(
        self, instructions: str, parts: Sequence[str | Passage], schema: type[Output], max_tokens: int = 500
    ) -> float:
        """Give the cost that the same `ask` would book against the cap."""
        return self.route.dollars(_most(self._body(instructions, parts, schema, max_tokens), max_tokens))

    def _body(
        self, instructions: str, parts: Sequence[str | Passage], schema: type[BaseModel], max_tokens: int
    ) -> dict[str, Any]:
        bound = _strict(schema.model_json_schema())
        # OpenAI's reasoning models refuse the older pair; several other servers ignore the newer name.
        limits = (
            {"max_completion_tokens": max_tokens}
            if self.route.is_openai
            else {"max_tokens": max_tokens, "temperature": 0}
        )
        text = "\n".join(part.text if isinstance(part, Passage) else part for part in parts)
        return {
            "model": self.route.model,
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": text}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": schema.__name__, "strict": True, "schema": bound},
            },
            **limits,
        }


def _most(body: dict[str, Any], max_tokens: int) -> Usage:
    """Bound a request's tokens by its bytes, since a token is at least a byte with any tokenizer."""
    return Usage(len(json.dumps(body, ensure_ascii=False).encode()) + _TEMPLATE_TOKENS, max_tokens)


def _usage(answer: Any) -> Usage | None:
    usage = getattr(answer, "usage", None)
    counts = [getattr(usage, name, None) for name in ("prompt_tokens", "completion_tokens")]
    known = [count for count in counts if isinstance(count, int) and count >= 0]
    return Usage(*known) if len(known) == len(counts) and any(known) else None


def _strict(node: Any) -> Any:
    """Adapt a schema to strict mode, which wants every property required, no other allowed, and no defaults."""
    if isinstance(node, list):
        return [_strict(each) for each in node]
    if not isinstance(node, dict):
        return node
    strict = {
        key: {name: _strict(each) for name, each in value.items()}
        if key in ("properties", "$defs")
        else _strict(value)
        for key, value in node.items()
        if key != "default"
    }
    if "properties" in strict:
        strict |= {"required": list(strict["properties"]), "additionalProperties": False}
    return strict
