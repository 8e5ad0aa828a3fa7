"""Reads who a person is, and their groups, from the claims that a provider has vouched for."""

import hashlib
import json
from base64 import b32encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kb_assets.errors import KbError
from kb_assets.serving.groups import is_a_name
from kb_assets.ticket import tidy

Claims = Mapping[str, Any]
_LONGEST_PART = 120
_MARKS = "#()"  # They set a name's parts apart, so no part may imitate another.


@dataclass(frozen=True)
class Account:
    tag: str  # ` #` and ten letters, from the issuer and the subject: the only claims that nobody can choose.
    full_name: str | None
    login: str | None
    groups: list[str]
    id_token: str | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        """As in `Ana Prado (ana@example.com) #k3vq7m2xpa`. No key may have a name that ends so."""
        both = self.full_name and self.login and f"{self.full_name} ({self.login})"
        return (both or self.full_name or self.login or "Conta") + self.tag


def lacks_something(claims: Claims, groups_claim: str) -> bool:
    """Tell whether the ID token leaves something for the provider's userinfo to say."""
    return _found_at(claims, groups_claim) is None or not _login(claims)


def account_of(claims: Claims, userinfo: Claims, groups_claim: str, id_token: str) -> Account:
    digest = hashlib.sha256(json.dumps([claims["iss"], claims["sub"]]).encode()).digest()
    groups = _found_at(claims, groups_claim)
    if groups is None:
        groups = _found_at(userinfo, groups_claim)
    if groups is None and _has_too_many(claims, groups_claim):
        raise KbError(
            "too_many_groups",
            "A person is in more groups than the provider's token holds. Have it send only the groups that are "
            "assigned to this application, or use app roles.",
        )
    return Account(
        tag=f" #{b32encode(digest).decode().lower()[:10]}",
        full_name=_readable(claims.get("name")) or _readable(userinfo.get("name")),
        login=_login(claims) or _login(userinfo),
        groups=list(filter(is_a_name, groups if isinstance(groups, list) else [groups])),
        id_token=id_token,
    )


def _found_at(claims: object, path: str) -> object:
    """Follow a path such as `realm_access.roles`. A claim's own name may have dots too, as a URL does."""
    if not isinstance(claims, Mapping):
        return None
    if path in claims:
        return claims[path]
    inner = (
        _found_at(value, path[len(name) + 1 :])
        for name, value in claims.items()
        if path.startswith(f"{name}.")
    )
    return next((each for each in inner if each is not None), None)


def _has_too_many(claims: Claims, groups_claim: str) -> bool:
    """Past 200 groups, Entra ID sends none, and one of these marks in their place."""
    elsewhere = _found_at(claims.get("_claim_names"), groups_claim)
    return bool(elsewhere or (groups_claim == "groups" and claims.get("hasgroups")))


def _login(claims: Claims) -> str | None:
    # Many providers let a person type any address, so it counts only once it is verified.
    email = claims.get("email") if claims.get("email_verified") in (True, "true") else None
    return _readable(claims.get("preferred_username")) or _readable(email)


def _readable(value: object) -> str | None:
    if not isinstance(value, str):
        return None
    shown = (each for each in tidy(value) if each.isprintable())
    return tidy("".join(" " if each in _MARKS else each for each in shown)[:_LONGEST_PART]) or None
