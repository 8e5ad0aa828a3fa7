"""The sign-in's cookies, and the proof that a request comes from one of our pages."""

import hashlib
import hmac
from typing import Literal

from fastapi import Request, Response

from kb_assets.errors import KbError
from kb_assets.settings import Settings

CSRF_HEADER = "X-CSRF-Token"
UNATTENDED_HEADER = "X-Unattended"
Name = Literal["kb_session", "kb_attempt", "kb_signed_out"]


class Cookies:
    def __init__(self, settings: Settings) -> None:
        self._secure = (settings.public_url or "").startswith("https:")
        # With the prefix, a browser lets no other host of the company's domain plant the cookie.
        self.prefix = "__Host-" if self._secure else ""

    def read(self, request: Request, name: Name) -> str | None:
        return request.cookies.get(self.prefix + name) or None

    def write(self, response: Response, name: Name, value: str, seconds: int | None = None) -> None:
        """Without `seconds` it goes when the browser closes. Strict would keep it from the provider's redirect."""
        response.set_cookie(
            self.prefix + name, value, seconds, secure=self._secure, httponly=True, samesite="lax"
        )

    def drop(self, response: Response, name: Name) -> None:
        self.write(response, name, "", 0)

    def proven_session(self, request: Request) -> str | None:
        """Give the session's cookie, if there is one. A GET needs the proof too, since reading writes to the log."""
        if not (session := self.read(request, "kb_session")):
            return None
        sent = request.headers.get(CSRF_HEADER, "")
        if not hmac.compare_digest(sent.encode(), csrf_token(session).encode()):
            raise KbError("bad_csrf", f"Send the `csrf` of GET /auth/session as {CSRF_HEADER}, or use a key.")
        return session


def csrf_token(session: str) -> str:
    """It is good for that session alone, and tells nothing of its cookie."""
    return hmac.new(session.encode(), b"csrf", hashlib.sha256).hexdigest()
