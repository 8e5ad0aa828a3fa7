"""Talks to the OpenID provider, through Authlib. It sends it no ticket text.

Nothing is cached: a sign-in is rare, and each one then meets the provider's present keys and addresses.
"""

import asyncio
import re
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuthError, StarletteIntegration, StarletteOAuth2App
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from pydantic import BaseModel, Field, ValidationError

from kb_assets.errors import KbError
from kb_assets.serving.sign_in.account import Account, Claims, account_of, lacks_something
from kb_assets.serving.sign_in.registration import Registration, is_protected

ATTEMPT_SECONDS = 15 * 60
_DISCOVERY_PATH = "/.well-known/openid-configuration"
# Only those with a public key: `none` proves nothing, and whoever knows the client's secret can sign HS256.
_ALGORITHMS = re.compile(r"(RS|PS|ES)(256|384|512)|EdDSA|Ed25519")
_LONGEST_WAIT_SECONDS = 10
_CLOCK_SKEW_SECONDS = 120
_ROUNDING_SECONDS = 2
_LONGEST_HINT = 4000  # A token with many groups makes an address that the provider's proxy refuses.
_BAD_CLIENT = ("invalid_client", "unauthorized_client")


def _random() -> str:
    return secrets.token_urlsafe(32)


class Attempt(BaseModel):
    """What a browser holds between leaving for the provider and coming back."""

    destination: str
    afresh: bool  # The provider must ask who it is, whatever session it has with this browser.
    state: str = Field(default_factory=_random)
    nonce: str = Field(default_factory=_random)
    verifier: str = Field(default_factory=_random)
    began: float = Field(default_factory=time.time)


class _Discovery(BaseModel):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    end_session_endpoint: str | None = None
    id_token_signing_alg_values_supported: list[str] = ["RS256"]
    token_endpoint_auth_methods_supported: list[str] = ["client_secret_basic"]


class Provider:
    def __init__(self, registration: Registration) -> None:
        self.registration = registration
        try:
            certificates = httpx2.create_ssl_context()
        except OSError:
            raise KbError(
                "bad_setting", "SSL_CERT_FILE is not a PEM file of certificates that this account can read."
            ) from None
        # What is meant for loopback must not go through the environment's proxy in the clear.
        self._http: dict[str, Any] = {
            "verify": certificates,
            "trust_env": registration.issuer.startswith("https:"),
            "timeout": _LONGEST_WAIT_SECONDS,
        }

    async def sign_in_address(self, attempt: Attempt) -> str:
        # Any `max_age` obliges the provider to send `auth_time`. Glewlwyd refuses 0, and loops on a short one.
        again = {"prompt": "login", "max_age": str(ATTEMPT_SECONDS)} if attempt.afresh else {}
        own = {"state": attempt.state, "nonce": attempt.nonce, "code_verifier": attempt.verifier}
        async with self._client() as client:
            made = await client.create_authorization_url(self.registration.redirect_uri, **own, **again)
        return str(made["url"])

    async def account_for(self, attempt: Attempt, code: str) -> Account:
        """Trade the code for an ID token, check that, and read the person from it."""
        groups_claim = self.registration.groups_claim
        async with self._client() as client:
            token = await client.fetch_access_token(
                self.registration.redirect_uri, code=code, code_verifier=attempt.verifier
            )
            claims = await client.parse_id_token(token, attempt.nonce, leeway=_CLOCK_SKEW_SECONDS)
            if not claims or not claims["sub"]:
                raise KbError("bad_token", "The provider sent no ID token with a subject. Check the client.")
            if attempt.afresh:
                _check_asked_again(attempt, claims, "end_session_endpoint" in client.server_metadata)
            userinfo: Claims = {}
            if lacks_something(claims, groups_claim) and "userinfo_endpoint" in client.server_metadata:
                # Given the claims, Authlib refuses an answer about anyone else.
                userinfo = await client.userinfo(token={**token, "userinfo": claims})
        return account_of(claims, userinfo, groups_claim, token["id_token"])

    async def sign_out_address(self, id_token: str) -> str | None:
        """Give where a browser ends its session with the provider, if that can be done now."""
        hint = id_token if len(id_token) <= _LONGEST_HINT else None
        with suppress(KbError):
            async with self._client() as client:
                if "end_session_endpoint" in client.server_metadata:
                    back, client_id = f"{self.registration.origin}/auth/left", self.registration.client_id
                    return str((await client.create_logout_url(back, hint, client_id=client_id))["url"])
        return None

    async def examine(self) -> tuple[str, list[str]]:
        """Try all that needs no person, and give what is well and any warnings."""
        async with self._client() as client:
            keys = len(KeySet.import_key_set(await client.fetch_jwk_set()).keys)
            try:
                # A provider refuses a made-up code in one way, and a wrong secret in another.
                await client.fetch_access_token(
                    self.registration.redirect_uri, code=_random(), code_verifier=_random()
                )
            except OAuthError as error:
                if error.error in _BAD_CLIENT:
                    raise
        warnings = []
        if "end_session_endpoint" not in client.server_metadata:
            warnings.append("The provider has no sign-out address, so Sair leaves its own session open.")
        return (
            f"the provider answers, has {keys} signing key{'s' * (keys != 1)}, and refuses no setting",
            warnings,
        )

    @asynccontextmanager
    async def _client(self) -> AsyncIterator[StarletteOAuth2App]:
        """Lend a client for one exchange, whose every failure becomes a `KbError` that quotes no token."""
        try:
            async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
                yield self._client_for(await self._discover())
        except (httpx2.HTTPError, TimeoutError) as error:
            raise _unreachable(error) from None
        except (AuthlibBaseError, JoseError) as error:
            raise _refused(error) from None
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            # The libraries raise these on an answer of the wrong shape.
            raise KbError(
                "bad_token", f"The provider's answer is malformed ({type(error).__name__}). Check the client."
            ) from None

    async def _discover(self) -> _Discovery:
        issuer = self.registration.issuer
        async with httpx2.AsyncClient(**self._http) as http:
            reply = (await http.get(issuer.removesuffix("/") + _DISCOVERY_PATH)).raise_for_status()
        try:
            found = _Discovery.model_validate_json(reply.content)
        except ValidationError:
            raise _unusable(f"KB_OIDC_ISSUER has no OpenID configuration under {_DISCOVERY_PATH}") from None
        if found.issuer != issuer:
            raise _unusable(f"The provider calls itself {found.issuer[:200]!r}, and KB_OIDC_ISSUER differs")
        for name, address in found:
            is_address = address and name.endswith(("_endpoint", "_uri"))
            if is_address and not (is_protected(address) and address.startswith(("https:", issuer[:5]))):
                raise _unusable(f"The provider's {name} is not https")
        return found

    def _client_for(self, found: _Discovery) -> StarletteOAuth2App:
        if not (
            algorithms := list(filter(_ALGORITHMS.fullmatch, found.id_token_signing_alg_values_supported))
        ):
            raise _unusable("The provider signs ID tokens with no public key, such as RS256's")
        takes_basic = "client_secret_basic" in found.token_endpoint_auth_methods_supported
        client = StarletteOAuth2App(
            StarletteIntegration("kb"),
            client_id=self.registration.client_id,
            client_secret=self.registration.client_secret,
            client_kwargs={
                **self._http,
                "scope": self.registration.scopes,
                "code_challenge_method": "S256",
                "token_endpoint_auth_method": "client_secret_basic" if takes_basic else "client_secret_post",
            },
        )
        client.server_metadata |= found.model_dump(exclude_none=True)
        client.server_metadata["id_token_signing_alg_values_supported"] = algorithms
        return client


def refusal(code: object) -> KbError:
    """Describe an error that the provider names. Its description is left out, since it may name the person."""
    name = code if isinstance(code, str) and re.fullmatch(r"[a-z_]{1,40}", code) else "an unknown error"
    if name in _BAD_CLIENT:
        return KbError(
            "provider_refused",
            f"The provider says {name}. Check KB_OIDC_CLIENT_ID and KB_OIDC_CLIENT_SECRET.",
        )
    return KbError("provider_refused", f"The provider says {name}. Its own log has the cause.")


def _check_asked_again(attempt: Attempt, claims: Claims, ends_sessions: bool) -> None:
    """Anyone can take `prompt=login` out of an address, so the token must show that it was heeded."""
    if not (authenticated := claims.get("auth_time")):
        if ends_sessions:
            return
        raise KbError(
            "not_asked_again",
            "The provider neither ends sessions nor says when a person signed in. Have it send `auth_time`.",
        )
    # Each side's clock measures a span of its own, so it does not matter if they differ.
    if claims["iat"] - authenticated > time.time() - attempt.began + _ROUNDING_SECONDS:
        raise KbError(
            "not_asked_again", "The provider reused a session after Sair. Have it heed `prompt=login`."
        )


def _refused(error: AuthlibBaseError | JoseError) -> KbError:
    if type(error) is OAuthError:
        return refusal(error.error)
    cause = error.__cause__ or error
    claim = getattr(cause, "claim", None)
    reason = f"{type(cause).__name__}: {claim}" if claim else type(cause).__name__
    return KbError(
        "bad_token", f"The provider's token was refused ({reason}). Check the client, and the clocks."
    )


def _unreachable(error: Exception) -> KbError:
    if isinstance(error, httpx2.HTTPStatusError):
        cause = f"answers {error.response.status_code}. Check it, and KB_OIDC_ISSUER."
    elif "CERTIFICATE_VERIFY_FAILED" in str(error):
        cause = "has a certificate that is not trusted here. Name your company's authority in SSL_CERT_FILE."
    else:
        cause = f"does not answer ({type(error).__name__}). Check it, KB_OIDC_ISSUER and the firewall."
    return KbError("provider_down", f"The sign-in provider {cause}")


def _unusable(cause: str) -> KbError:
    return KbError("provider_unusable", f"{cause}. Correct the setting or the provider.")
