"""Named chat routes. Each is pinned to one server and model, and never stands in for another."""

from dataclasses import dataclass
from typing import NamedTuple

from pydantic import AnyHttpUrl, SecretStr, ValidationError

from kb_assets.errors import KbError
from kb_assets.outbound.providers import base_address
from kb_assets.settings import RouteSettings, Settings

_OFF = "off"


class Usage(NamedTuple):
    """The tokens that a request reads and writes."""

    input: int
    output: int


class Blocked(KbError):
    """The gate objected, so nothing was sent. `reasons` has a code for each blocked passage's index."""

    def __init__(self, reasons: dict[int, str]) -> None:
        kinds = ", ".join(sorted(set(reasons.values())))
        super().__init__("chat_blocked", f"The gate kept the text from the chat model ({kinds}).")
        self.reasons = reasons


@dataclass(frozen=True)
class Route:
    name: str
    url: str
    key: SecretStr | None
    model: str
    input_price: float
    output_price: float

    def dollars(self, usage: Usage) -> float:
        return (usage.input * self.input_price + usage.output * self.output_price) / 1e6


def is_on(settings: Settings, name: str) -> bool:
    return _model(settings, name) is not None


def route_named(settings: Settings, name: str) -> Route:
    own, prefix = settings.route.get(name, RouteSettings()), f"KB_ROUTE__{name.upper()}__"
    model, address = _model(settings, name), own.url or settings.chat_url
    if model is None:
        raise KbError("chat_off", f"The {name} route is off. Set KB_CHAT_URL and {prefix}MODEL to use it.")
    setting = f"{prefix}URL" if own.url else "KB_CHAT_URL"
    url = base_address(address or "", setting)
    if not _is_plain(url):  # It is recorded, so it must hold no credential.
        raise KbError(
            "bad_setting",
            f"{setting} must be a plain http or https address, "
            "such as https://api.openai.com/v1. The key has its own setting.",
        )
    # The shared key is meant for the shared server alone.
    is_shared = url == base_address(settings.chat_url or "", "KB_CHAT_URL")
    return Route(
        name,
        url,
        own.key or (settings.chat_key if is_shared else None),
        model,
        settings.chat_input_price if own.input_price is None else own.input_price,
        settings.chat_output_price if own.output_price is None else own.output_price,
    )


def _model(settings: Settings, name: str) -> str | None:
    model = settings.route.get(name, RouteSettings()).model or settings.chat_model
    return None if not model or model.lower() == _OFF else model


def _is_plain(address: str) -> bool:
    try:
        url = AnyHttpUrl(address)
    except ValidationError:
        return False
    return not (url.username or url.password or url.query or url.fragment)
