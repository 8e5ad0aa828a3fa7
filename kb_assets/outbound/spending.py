"""The token and cost ledger, and the monthly cap that it enforces."""

from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.outbound.routes import Route, Usage
from kb_assets.settings import Settings

_SQL = queries("models")
CHARACTERS_A_TOKEN = 3.5  # For estimates only; the cap counts bytes, which no tokenizer exceeds.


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


def reserve(service: Connection, settings: Settings, route: Route, most: Usage) -> None:
    """Book the most that a request can cost, so that processes side by side cannot pass the cap together."""
    with holding(service, Lock.SPENDING):
        check_cap(service, settings, route.dollars(most))
        settle(service, route, Usage(0, 0), most)


def settle(service: Connection, route: Route, reserved: Usage, billed: Usage) -> None:
    """Correct a reservation by what was billed."""
    for before, after, price in zip(reserved, billed, (route.input_price, route.output_price), strict=True):
        if after != before:
            cost = {"tokens": after - before, "price": str(price)}
            service.execute(_SQL["book"], {**cost, "destination": route.url, "model": route.model})
