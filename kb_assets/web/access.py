"""Who is calling, and the limits on them. Both are settled before a request's body is read."""

import hmac
import math
from collections.abc import Callable, Coroutine
from typing import Annotated, Any, TypeVar, cast

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from kb_assets.errors import KbError
from kb_assets.serving import keys, sessions
from kb_assets.serving.keys import Caller
from kb_assets.serving.pool import SearcherPool
from kb_assets.ticket import HIGHEST_ID
from kb_assets.web.cookies import UNATTENDED_HEADER, Cookies
from kb_assets.web.failures import RESPONSES

MAX_BODY_BYTES = 1024 * 1024
_BEARER = HTTPBearer(auto_error=False, description="A key from `kb keys add`.")
_FROM_THE_LINK = Caller("link", is_lead=True)


class AccessControl:
    def __init__(self, searchers: SearcherPool, link_key: bytes | None) -> None:
        """`link_key` is the digest of a lead's key that lasts as long as this server, or as the demo."""
        self._searchers, self._shared = searchers, searchers.shared
        self._link_key = link_key
        # A process that starts after the demo has made way must not take the demo's link for a lasting one.
        self._link_is_for_demo = bool(link_key) and self._shared.settle(
            "demo link", self._is_demo(), math.inf
        )
        self._limit = searchers.database.settings.rate_limit
        self._cookies = Cookies(searchers.database.settings)

    def caller_of(self, key: str) -> Caller | None:
        if self._link_key and hmac.compare_digest(self._link_key, keys.digest(key)):
            return None if self._link_is_for_demo and not self._is_demo() else _FROM_THE_LINK
        with self._searchers.session() as session:
            return keys.caller_of(session.service, key)

    def _is_demo(self) -> bool:
        with self._searchers.session() as session:
            return session.cleaner.is_demo

    def _holder_of(self, token: str, attended: bool) -> Caller | None:
        with self._searchers.session() as session:
            return sessions.caller_of(session.service, session.database.settings, token, attended)

    async def _admit_person(self, token: str, attended: bool) -> Caller:
        """The count is the person's, so that signing in again does not reset it."""
        session = "refused session", keys.digest(token)
        name = self._shared.recall(session)  # So that only a first refusal costs a query.
        if name is None or self._shared.is_within(self._limit, "person", name):
            if not (caller := await run_in_threadpool(self._holder_of, token, attended)):
                raise KbError("session_ended", "The session has ended. Sign in again.")
            if self._shared.count(self._limit, "person", caller.name):
                return caller
            self._shared.settle(session, caller.name, 60)
        raise KbError("rate_limited", f"A person may make {self._limit:,} requests a minute. Wait.")

    async def admit(self, request: Request, route: "KeyedRoute") -> Caller:
        bearer, identify = await _BEARER(request), route.identify
        if not bearer and route.takes_sessions and (token := self._cookies.proven_session(request)):
            request.state.credential = token
            return await self._admit_person(token, UNATTENDED_HEADER not in request.headers)
        name = keys.digest(bearer.credentials).hex() if bearer else ""
        # Testing first spares a query for a key past its limit. Counting last keeps made-up keys out of memory.
        if self._shared.is_within(self._limit, "key", name):
            if not bearer or not (caller := await run_in_threadpool(identify, request, bearer.credentials)):
                raise KbError("unauthorized", "Send a key in force, as `Authorization: Bearer KEY`.")
            if self._shared.count(self._limit, "key", name):
                request.state.credential = bearer.credentials
                return caller
        raise KbError("rate_limited", f"A key may make {self._limit:,} requests a minute. Wait.")


Endpoint = TypeVar("Endpoint", bound=Callable[..., object])
_KEEP_TO_A_LIMIT: set[Callable[..., object]] = set()


def keeps_to_a_limit(endpoint: Endpoint) -> Endpoint:
    """Open a route to staff who are limited to some customers. It must read through `searchers.searcher(caller)`."""
    _KEEP_TO_A_LIMIT.add(endpoint)
    return endpoint


class KeyedRoute(APIRoute):
    """A route that needs a key or a session, but not the officer's. Limited staff need `keeps_to_a_limit`."""

    takes_sessions = True

    def check(self, caller: Caller) -> None:
        if caller.is_officer:
            raise KbError("forbidden", "The officer's key opens only the routes under /v1/privacy.")
        if caller.customers is not None and self.endpoint not in _KEEP_TO_A_LIMIT:
            raise KbError("beyond_limit", "This is not open to staff who are limited to some customers.")

    def identify(self, request: Request, key: str) -> Caller | None:
        return cast(AccessControl, request.app.state.access).caller_of(key)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            request.state.caller = await request.app.state.access.admit(request, self)
            self.check(request.state.caller)
            body = await bounded_body(request)

            async def replay() -> dict[str, Any]:
                return {"type": "http.request", "body": body}

            return await handle(Request(request.scope, replay))

        return guarded


class KeyOnlyRoute(KeyedRoute):
    """A route for programs, which a browser's cookie never opens."""

    takes_sessions = False


class AnyKeyRoute(KeyedRoute):
    def check(self, caller: Caller) -> None:
        """Admit every role."""


class _OfficerRoute(KeyedRoute):
    def check(self, caller: Caller) -> None:
        if not caller.is_officer:
            raise KbError("forbidden", "This needs the officer's key, from `kb keys add NAME --officer`.")


def keyed_router(route: type[KeyedRoute] = KeyedRoute) -> APIRouter:
    return APIRouter(prefix="/v1", route_class=route, responses=RESPONSES)


def officer_router() -> APIRouter:
    return APIRouter(prefix="/v1/privacy", route_class=_OfficerRoute, responses=RESPONSES)


async def bounded_body(request: Request, most: int = MAX_BODY_BYTES) -> bytes:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > most:
            raise KbError("too_large", f"A request may have {most:,} bytes. Shorten it.")
    return bytes(body)


async def _searchers(request: Request) -> SearcherPool:
    return cast(SearcherPool, request.app.state.searchers)


async def _caller(request: Request, _: Annotated[object, Depends(_BEARER)]) -> Caller:
    return cast(Caller, request.state.caller)


async def _credential(request: Request) -> str:
    return cast(str, request.state.credential)


async def _staff(caller: "AnyCaller") -> Caller:
    if caller.client is not None:
        raise KbError("forbidden", "This needs a staff key.")
    return caller


async def _lead(caller: "AnyCaller") -> Caller:
    if not caller.is_lead:
        raise KbError("forbidden", "This needs a lead's key, from `kb keys add NAME --lead`.")
    return caller


AnyCaller = Annotated[Caller, Depends(_caller)]
Credential = Annotated[str, Depends(_credential)]  # The caller's key, or their session's cookie.
Staff = Annotated[Caller, Depends(_staff)]
Lead = Annotated[Caller, Depends(_lead)]
Searchers = Annotated[SearcherPool, Depends(_searchers)]
Offset = Annotated[int, Query(ge=0, le=HIGHEST_ID)]
