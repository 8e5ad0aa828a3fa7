"""Who is calling, and the limits on them. Both are settled before a request's body is read."""

import hmac
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from kb_assets.errors import KbError
from kb_assets.serving import keys
from kb_assets.serving.keys import Caller
from kb_assets.serving.seats import Seats

MAX_BODY_BYTES = 1024 * 1024
BEARER = HTTPBearer(auto_error=False, description="A key from `kb keys add`.")
_FROM_THE_LINK = Caller("link", is_lead=True)


class Door:
    def __init__(self, seats: Seats, link_key: bytes | None) -> None:
        """`link_key` is the digest of a lead's key that lasts as long as this process, or as the demo."""
        self.seats = seats
        self._link_key = link_key
        self._link_is_for_demo = bool(link_key) and self._is_demo()
        self._limit = RateLimitItemPerMinute(seats.database.settings.rate_limit)
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def caller_of(self, key: str) -> Caller | None:
        if self._link_key and hmac.compare_digest(self._link_key, keys.digest(key)):
            return None if self._link_is_for_demo and not self._is_demo() else _FROM_THE_LINK
        with self.seats.kit() as kit:
            return keys.caller_of(kit.service, key)

    def _is_demo(self) -> bool:
        with self.seats.kit() as kit:
            return kit.is_demo

    async def admit(self, request: Request, identify: Callable[[str], Caller | None]) -> Caller:
        bearer = await BEARER(request)
        name = keys.digest(bearer.credentials).hex() if bearer else ""
        # Asked first, so that a key past its limit costs no query; counted after, so that made-up keys cost no memory.
        if self._limiter.test(self._limit, name):
            if not bearer or not (caller := await run_in_threadpool(identify, bearer.credentials)):
                raise KbError("unauthorized", "Send a key in force, as `Authorization: Bearer KEY`.")
            if self._limiter.hit(self._limit, name):
                return caller
        raise KbError("rate_limited", f"A key may make {self._limit.amount:,} requests a minute. Wait.")


class KeyedRoute(APIRoute):
    """A route that needs a key."""

    def identify(self, request: Request) -> Callable[[str], Caller | None]:
        return door_of(request).caller_of

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            request.state.caller = await door_of(request).admit(request, self.identify(request))
            body = await _bounded_body(request)

            async def replay() -> dict[str, Any]:
                return {"type": "http.request", "body": body}

            return await handle(Request(request.scope, replay))

        return guarded


async def _bounded_body(request: Request) -> bytes:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > MAX_BODY_BYTES:
            raise KbError("too_large", f"A request may have {MAX_BODY_BYTES:,} bytes. Shorten it.")
    return bytes(body)


def door_of(request: Request) -> Door:
    door: Door = request.app.state.door
    return door


async def _seats(request: Request) -> Seats:
    return door_of(request).seats


async def _caller(request: Request, _: Annotated[object, Depends(BEARER)]) -> Caller:
    caller: Caller = request.state.caller
    return caller


async def _lead(caller: "AnyCaller") -> Caller:
    if not caller.is_lead:
        raise KbError("forbidden", "This needs a lead's key, from `kb keys add NAME --lead`.")
    return caller


AnyCaller = Annotated[Caller, Depends(_caller)]
Lead = Annotated[Caller, Depends(_lead)]
Pool = Annotated[Seats, Depends(_seats)]
