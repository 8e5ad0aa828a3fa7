"""The routes under /auth: to the company's provider and back, and sign-out."""

import hashlib
import logging
import re
import time
from contextlib import suppress

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import OctKey

from kb_assets.errors import KbError, without_text
from kb_assets.serving import sessions
from kb_assets.serving.pool import SearcherPool
from kb_assets.serving.sign_in.account import Account
from kb_assets.serving.sign_in.provider import ATTEMPT_SECONDS, Attempt, Provider, refusal
from kb_assets.serving.sign_in.registration import CALLBACK_PATH, Registration
from kb_assets.web.cookies import Cookies, csrf_token
from kb_assets.web.pages import PAGES
from kb_assets.web.rendering import templates

_LOG = logging.getLogger("kb")
_BACK_IN_PATH = "/auth/done"
_DESTINATIONS = {_BACK_IN_PATH, *(page.path for page in PAGES)}
_ADDRESS = re.compile(r"(?P<path>[^?#]+)([?#][!-~]{0,1000})?")
_SIGNED_OUT_SECONDS = 400 * 86_400  # The longest that a browser keeps a cookie.
_MOST_A_MINUTE = 300  # For each address. A whole desk may share one, and sign in at the same hour.
_STATUSES = {
    "attempt_expired": 400,
    "no_group": 403,
    "too_many_groups": 403,
    "not_asked_again": 403,
    "provider_refused": 403,
    "bad_token": 403,
    "rate_limited": 429,
}


class SignIn:
    def __init__(self, searchers: SearcherPool, registration: Registration) -> None:
        self._searchers, self._settings = searchers, searchers.database.settings
        self._provider, self._origin = Provider(registration), registration.origin
        self._cookies = Cookies(self._settings)
        # An attempt is kept in its browser, so a stranger's fill no table and a restart loses none.
        self._seal = OctKey.import_key(
            hashlib.sha256(f"attempt {registration.client_secret}".encode()).digest()
        )
        self._limit = min(_MOST_A_MINUTE, self._settings.rate_limit)
        self._template = templates().get_template("sign_in.html")

    async def leave_for_provider(self, request: Request, next: str = "/") -> Response:
        """Send the browser to the company's sign-in.

        `next` is the page to come back to. An address may make 300 sign-in requests a minute, or
        KB_RATE_LIMIT if that is lower.
        """
        address = _ADDRESS.fullmatch(next)
        destination = next if address and address["path"] in _DESTINATIONS else "/"
        attempt = Attempt(destination=destination, afresh=bool(self._cookies.read(request, "kb_signed_out")))
        try:
            self._count(request)
            response = RedirectResponse(await self._provider.sign_in_address(attempt), 303)
        except KbError as error:
            return self._failed(error, destination)
        self._cookies.write(response, "kb_attempt", jwt.encode({"alg": "HS256"}, dict(attempt), self._seal))
        return response

    async def come_back(self, request: Request, state: str = "", code: str = "", error: str = "") -> Response:
        """Finish a sign-in, and start the session.

        Register this as the redirect address. It works only in the browser that began the attempt, and for 15
        minutes.
        """
        attempt = self._attempt_of(request)
        destination = attempt.destination if attempt else "/"
        try:
            self._count(request)
            if not attempt or attempt.state != state or time.time() > attempt.began + ATTEMPT_SECONDS:
                return self._page("attempt_expired", destination)
            if error or not code:
                raise refusal(error)
            account = await self._provider.account_for(attempt, code)
            response = await run_in_threadpool(self._admit, request, account, destination)
        except Exception as failure:  # A person is reading, so even the database's failure gets a page.
            return self._failed(without_text(failure), destination)
        self._cookies.drop(response, "kb_attempt")
        return response

    async def sign_out(self, request: Request) -> Response:
        """End the session.

        It ends here first, so that it ends even while the provider is down. `next` is the provider's sign-out
        address, if it has one.
        """
        if not (token := self._cookies.proven_session(request)):
            raise KbError("unauthorized", "There is no session to end.")
        id_token = await run_in_threadpool(self._end, token)
        response = JSONResponse({"next": id_token and await self._provider.sign_out_address(id_token)})
        self._forget(response)
        return response

    async def proof(self, request: Request) -> dict[str, str | None]:
        """Give the session's CSRF token.

        Every request with the cookie, GET too, must send it as `X-CSRF-Token`. A browser lets only our own
        pages read this answer.
        """
        session = self._cookies.read(request, "kb_session")
        return {"csrf": session and csrf_token(session)}

    async def back_in(self) -> Response:
        """Tell a waiting page that sign-in worked."""
        return HTMLResponse(self._template.render(outcome="back_in"))

    async def left(self) -> Response:
        """Return to the first page after sign-out.

        Register this as the address after sign-out.
        """
        return RedirectResponse(f"{self._origin}/", 303)

    def _admit(self, request: Request, account: Account, destination: str) -> Response:
        if earlier := self._cookies.read(request, "kb_session"):
            self._end(earlier)
        with self._searchers.session() as session:
            token = sessions.sign_in(session.service, self._settings, account)
        if not token:
            response = self._page("no_group", destination, account)
            self._forget(response)  # Or the provider would offer no way to try another account.
            return response
        response = RedirectResponse(self._origin + destination, 303)
        self._cookies.write(response, "kb_session", token)
        self._cookies.drop(response, "kb_signed_out")
        return response

    def _end(self, token: str) -> str | None:
        with self._searchers.session() as session:
            return sessions.sign_out(session.service, token)

    def _forget(self, response: Response) -> None:
        self._cookies.drop(response, "kb_session")
        self._cookies.write(response, "kb_signed_out", "yes", _SIGNED_OUT_SECONDS)

    def _attempt_of(self, request: Request) -> Attempt | None:
        with suppress(JoseError, ValueError):
            sealed = self._cookies.read(request, "kb_attempt") or ""
            return Attempt.model_validate(jwt.decode(sealed, self._seal, ["HS256"]).claims)
        return None

    def _count(self, request: Request) -> None:
        address = request.client.host if request.client else ""
        if not self._searchers.shared.count(self._limit, "address", address):
            raise KbError("rate_limited", "Too many attempts to sign in came from one address.")

    def _failed(self, error: KbError, destination: str) -> Response:
        if error.code != "rate_limited":  # A flood must not fill the log.
            _LOG.error("A sign-in failed: %s", error)
        return self._page(error.code, destination)

    def _page(self, outcome: str, destination: str, account: Account | None = None) -> Response:
        about = {"destination": destination, "account": account, "contact": self._settings.oidc_contact}
        return HTMLResponse(self._template.render(outcome=outcome, **about), _STATUSES.get(outcome, 503))


def add_to(app: FastAPI, searchers: SearcherPool, registration: Registration) -> None:
    router, routes = APIRouter(include_in_schema=False), SignIn(searchers, registration)
    router.get("/auth/login")(routes.leave_for_provider)
    router.get(CALLBACK_PATH)(routes.come_back)
    router.get(_BACK_IN_PATH)(routes.back_in)
    router.get("/auth/session")(routes.proof)
    router.post("/auth/logout")(routes.sign_out)
    router.get("/auth/left")(routes.left)
    app.include_router(router)
