"""The token and cost ledger, and the monthly cap that it enforces."""

from collections.abc import Sequence
from dataclasses import dataclass

from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, one, queries
from kb_assets.errors import KbError
from kb_assets.models.routes import Route, Usage
from kb_assets.settings import Settings

_SQL = queries("models")
CHARACTERS_A_TOKEN = 3.5  # For estimates only; the cap counts bytes, which no tokenizer exceeds.


def dollars(tokens: float, settings: Settings) -> float:
    return tokens * settings.api_price / 1e6


def check_cap(connection: Connection, settings: Settings, cost: float) -> None:
    spent = float(one(connection, _SQL["spent_this_month"]).dollars)
    if cost and spent + cost > settings.spending_cap:
        raise KbError(
            "spending_cap",
            f"US$ {cost:.4f} more on top of this month's US$ {spent:.4f} would pass the cap of "
            f"US$ {settings.spending_cap:g}. Raise KB_SPENDING_CAP, or choose another model.",
        )


@dataclass(frozen=True)
class Spending:
    service: Connection
    settings: Settings
    destination: str
    model: str

    def reserve(self, texts: Sequence[str]) -> int:
        """Book the most that a request can cost, so that processes side by side cannot pass the cap together."""
        tokens = sum(len(text.encode()) for text in texts)
        with holding(self.service, Lock.SPENDING):
            check_cap(self.service, self.settings, dollars(tokens, self.settings))
            self._book(tokens)
        return tokens

    def settle(self, reserved: int, billed: int | None) -> None:
        if billed is not None:
            self._book(billed - reserved)

    def reserve_chat(self, route: Route, most: Usage) -> None:
        with holding(self.service, Lock.SPENDING):
            check_cap(self.service, self.settings, route.dollars(most))
            self.settle_chat(route, Usage(0, 0), most)

    def settle_chat(self, route: Route, reserved: Usage, billed: Usage) -> None:
        self._book(billed.input - reserved.input, route.input_price)
        self._book(billed.output - reserved.output, route.output_price)

    def _book(self, tokens: int, price: float | None = None) -> None:
        if tokens:
            cost = {"tokens": tokens, "price": str(self.settings.api_price if price is None else price)}
            self.service.execute(_SQL["book"], {**cost, "destination": self.destination, "model": self.model})
