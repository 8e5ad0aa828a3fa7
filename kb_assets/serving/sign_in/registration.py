"""How this server is registered with the provider: the `KB_OIDC_*` settings, checked as a whole.

Only what serves or checks the sign-in reads them, so a mistake here stops no load.
"""

import ipaddress
import re
from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import AnyHttpUrl, ValidationError

from kb_assets.errors import KbError
from kb_assets.settings import Settings

CALLBACK_PATH = "/auth/callback"
_NEEDED = ("oidc_issuer", "oidc_client_id", "oidc_client_secret")
_ORIGIN = re.compile(r"https?://[^/?#@\\\s]+/?")
_ISSUER = re.compile(r"https?://[^/?#@\\\s]+(/[^?#\s]*)?")


@dataclass(frozen=True)
class Registration:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    origin: str  # Every address of ours starts with it. A request's Host header is the caller's to choose.
    scopes: str
    groups_claim: str

    @property
    def redirect_uri(self) -> str:
        return self.origin + CALLBACK_PATH


def registration_of(settings: Settings) -> Registration | None:
    """Give None when the sign-in is off, and refuse one that is half set."""
    if not any(getattr(settings, name) for name in _NEEDED):
        return None
    issuer, client_id, secret = settings.oidc_issuer, settings.oidc_client_id, settings.oidc_client_secret
    if not (issuer and client_id and secret and (public := settings.public_url)):
        unset = [f"KB_{name.upper()}" for name in (*_NEEDED, "public_url") if not getattr(settings, name)]
        raise KbError(
            "bad_setting",
            f"The company's sign-in is half set. Set {', '.join(unset)} too, or unset every KB_OIDC_ setting.",
        )
    for name, address, form, example in (
        ("KB_OIDC_ISSUER", issuer, _ISSUER, "https://login.example.com/realms/desk"),
        ("KB_PUBLIC_URL", public, _ORIGIN, "https://kb.example.com, with no path"),
    ):
        if not (form.fullmatch(address) and is_protected(address)):
            raise KbError("bad_setting", f"{name} must be like {example}. Only loopback may use http.")
    scopes = " ".join(dict.fromkeys(["openid", *settings.oidc_scopes.replace(",", " ").split()]))
    origin = public.removesuffix("/")
    return Registration(
        issuer, client_id, secret.get_secret_value(), origin, scopes, settings.oidc_groups_claim.strip()
    )


def is_protected(address: str) -> bool:
    """Tell whether what is sent there is encrypted, or stays on this machine."""
    with suppress(ValidationError, ValueError):
        url = AnyHttpUrl(address)
        host = (url.host or "").strip("[]")
        return url.scheme == "https" or host == "localhost" or ipaddress.ip_address(host).is_loopback
    return False
