"""The token and cost ledger, the monthly cap that it enforces, and each customer's share of that cap."""

from typing import NamedTuple

from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.outbound.routes import Route, Usage
from kb_assets.settings import Settings

_SQL = queries("models")
CHARACTERS_A_TOKEN = 3.5  # For estimates only; the cap counts bytes, which no tokenizer exceeds.
CUSTOMERS_PART = 0.8  # Of what staff have not spent. The rest is theirs, whatever customers do.
# Of the customers' part. It is held in equal shares, and the rest goes to whoever asks first.
# Equal shares alone would waste most of it where few customers chat.
RESERVED_PART = 0.5


class ShareSpent(KbError):
    def __init__(self) -> None:
        super().__init__("spending_cap", "This customer has used its share of this month's KB_SPENDING_CAP.")


class Share(NamedTuple):
    spent: float
    reserved: float  # No other customer can take this.
    limit: float  # It falls as others spend, but never below what is reserved.

    def admits(self, cost: float) -> bool:
        # A request books far more than it costs, so a small reserve would otherwise admit none.
        return self.spent + cost <= self.limit or self.spent < self.reserved


def dollars(tokens: float, settings: Settings) -> float:
    return tokens * settings.api_price / 1e6


def check_cap(connection: Connection, settings: Settings, cost: float) -> None:
    spent = connection.one(float, _SQL["spent_this_month"])
    if cost and spent + cost > settings.spending_cap:
        raise KbError(
            "spending_cap",
            f"US$ {cost:.4f} more on top of this month's US$ {spent:.4f} would pass the cap of "
            f"US$ {settings.spending_cap:g}. Raise KB_SPENDING_CAP, or choose another model.",
        )


def shares(service: Connection, settings: Settings, also: str | None = None) -> dict[str, Share]:
    """Give this month's share of each customer that has a key, has chatted or has spent, and of `also`."""
    spent = dict(service.all(tuple[str | None, float], _SQL["spent_by_customer"], {"also": also}))
    part = CUSTOMERS_PART * max(0, settings.spending_cap - spent.pop(None, 0))
    # One more share waits for a customer that is yet to come.
    reserved = RESERVED_PART * part / (len(spent) + 1)
    free = part - reserved - sum(max(each, reserved) for each in spent.values())
    return {
        str(client): Share(own, reserved, max(reserved, max(own, reserved) + free))
        for client, own in spent.items()
    }


def reserve(service: Connection, settings: Settings, route: Route, most: Usage, payer: str | None) -> None:
    """Book the most that a request can cost, so that processes side by side cannot pass the cap together."""
    with holding(service, Lock.SPENDING):
        check_cap(service, settings, cost := route.dollars(most))
        if cost and payer is not None and not shares(service, settings, payer)[payer].admits(cost):
            raise ShareSpent
        settle(service, route, Usage(0, 0), most, payer)


def settle(service: Connection, route: Route, reserved: Usage, billed: Usage, payer: str | None) -> None:
    """Correct a reservation by what was billed."""
    for before, after, price in zip(reserved, billed, (route.input_price, route.output_price), strict=True):
        if after != before:
            cost = {"tokens": after - before, "price": str(price), "payer": payer}
            service.execute(_SQL["book"], {**cost, "destination": route.url, "model": route.model})
