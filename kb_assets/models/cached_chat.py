"""A chat route that is never asked the same thing twice. It stores only what code keeps of an answer.

A refusal is stored too, since asking until a draft passes would select for what the checks miss.
"""

import hashlib
from collections import Counter
from collections.abc import Callable
from typing import Any

from psycopg.types.json import Jsonb

from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.models.chat import Chat, Output
from kb_assets.models.no_answer import DECLINED, OUT_OF_ROOM, NoAnswer
from kb_assets.models.prompts import Parts, passages_of

Kept = dict[str, Any]

REFUSAL = "refusal"
BAD_IN_A_ROW = 5  # By then the fault is the server's, and going on would only cost.
_EDITION = 2  # Raise it when stored answers can no longer be trusted. The first may rest on a cut prompt.
_SQL = queries("model_answers")


class Outdated(KbError):
    def __init__(self) -> None:
        super().__init__("text_changed", "A ticket changed or left while the model was answering. Ask again.")


class CachedChat:
    def __init__(self, chat: Chat, service: Connection) -> None:
        self.chat = chat
        self.counts = Counter(asked=0, cached=0)
        self.dollars = 0.0
        self._service = service
        self._bad = 0

    def ask(
        self,
        instructions: str,
        parts: Parts,
        schema: type[Output],
        keep: Callable[[Output], Kept],
        is_current: Callable[[], bool],
        max_tokens: int,
    ) -> Kept:
        """Give what `keep` makes of the answer, or the code of its failure. One that lacked room is not stored.

        `is_current` reads the texts again. Nothing is stored or returned once they have changed.
        """
        route = self.chat.route
        # A passage carries its ticket, so two customers' equal texts never share an entry.
        asked = (route.name, route.url, route.model, instructions, schema.model_json_schema(), parts)
        entry: dict[str, Any] = {"digest": hashlib.sha256(repr((_EDITION, asked)).encode()).digest()}
        with holding(self._service, Lock.ANSWER, entry["digest"].hex()):  # A double click pays once.
            if found := self._service.first(tuple[Kept], _SQL["cached"], entry):
                self.counts["cached"] += 1
                # Or a second run would stop at the few long texts that the first one passed over.
                self._bad = 0
                return found[0]
            failure = None
            try:
                reply = self.chat.ask(instructions, parts, schema, max_tokens)
                value, dollars, self._bad = keep(reply.value), reply.dollars, 0
            except NoAnswer as error:
                value, dollars, failure = {REFUSAL: error.code}, error.dollars, error
                self._bad += error.code != DECLINED  # That is about one text, and says nothing of the next.
            self.counts["asked"] += 1
            self.dollars += dollars
            tickets = sorted({each.ticket for each in passages_of(parts) if each.ticket is not None})
            with self._service.transaction():
                self._service.execute(_SQL["hold_withdrawals"])
                if not is_current():
                    raise Outdated
                if not (failure and failure.code in OUT_OF_ROOM):
                    self._service.execute(_SQL["keep"], {**entry, "tickets": tickets, "value": Jsonb(value)})
        if failure and self._bad >= BAD_IN_A_ROW:
            raise failure
        return value

    def summary(self) -> dict[str, Any]:
        return {"model": self.chat.route.model, **self.counts, "dollars": round(self.dollars, 4)}
