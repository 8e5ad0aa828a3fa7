"""The one HTTP layer of the connectors: credentials, redirects, retries, paging and size limits."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, NamedTuple

import httpx2
import tenacity

from kb_assets.errors import KbError
from kb_assets.ticket import MAX_TICKET_BYTES

Headers = Mapping[str, str]
Query = Mapping[str, Any]

_MOST_BYTES = 5 * MAX_TICKET_BYTES
_MOST_REDIRECTS = 5
_PASSING = (None, 408, 429, 500, 502, 503, 504)
_REFUSING = (400, 401, 403, 404, 409, 422, 429)  # A write that gets one of these has changed nothing.
_certificates = cache(httpx2.create_ssl_context)  # Loading them costs more than a tick's calls do.
_BACKOFF = tenacity.wait_exponential_jitter(max=30)
_CAUSES = {
    None: ("source_unreachable", "did not answer", "Check the address, its certificate and the network."),
    401: (
        "source_login_refused",
        "refused the credential",
        "Check the one in the URL: see docs/how-to/connect-a-helpdesk.md.",
    ),
    403: ("source_forbidden", "refused the account", "Run `kb doctor`, which names what it lacks."),
    404: ("source_not_found", "has no such page", "Check that the address is the helpdesk's home page."),
    429: ("source_throttled", "still limits the rate", "Try again later; what was read is kept."),
}


class Patience(NamedTuple):
    seconds: float  # For one reply.
    attempts: int
    longest_wait: float  # A Retry-After beyond this fails the call at once.


PATIENT = Patience(60, 7, 900)
HURRIED = Patience(10, 2, 5)  # For a sensor or the outbox, which will soon try again.


class ApiError(KbError):
    """A call that failed. Of the reply it keeps only the status and the wait, since a body may quote a ticket."""

    def __init__(self, call: str, host: str, status: int | None, wait: float | None = None) -> None:
        code, cause, advice = _CAUSES.get(
            status, ("source_failed", "failed", "Check the helpdesk's own log.")
        )
        told = f"HTTP {status} to {call}" if status else call
        super().__init__(code, f"The helpdesk at {host} {cause} ({told}). {advice}")
        self.status, self.wait = status, wait


class Reply(NamedTuple):
    status: int
    headers: Headers
    content: bytes

    def json(self) -> Any:
        try:
            return json.loads(self.content)
        except (ValueError, RecursionError):
            raise KbError(
                "not_an_api",
                "The helpdesk answered with something other than JSON. Check that the address is its home page, "
                "that its API is on, and that no sign-in page stands in front of it.",
            ) from None


class Client:
    """Calls one helpdesk. `sign_in` gives the headers that hold the credential, and only that origin gets them."""

    def __init__(self, root: str, sign_in: Callable[[], Headers], patience: Patience, writes: bool) -> None:
        self._root, self._sign_in = httpx2.URL(f"{root}/"), sign_in
        self._patience, self._writes = patience, writes
        self._http = httpx2.Client(
            verify=_certificates(), timeout=patience.seconds, headers={"User-Agent": "kb-assets"}
        )
        self._credentials: Headers | None = None
        self._signing_in = threading.RLock()
        self.may_have_written = False

    @property
    def is_signed_in(self) -> bool:
        return self._credentials is not None

    def get(self, path: str, query: Query | None = None) -> Any:
        return self.call("GET", path, query).json()

    def pages(self, path: str, query: Query, turn: Callable[[Reply, Query], Query | None]) -> Iterator[Any]:
        """Give each page's JSON. `turn` gives what changes in the query for the next page, or None at the end."""
        asked = set()
        while True:
            reply = self.call("GET", path, query)
            yield reply.json()
            asked.add(repr(query))
            if (change := turn(reply, query)) is None:
                return
            if repr(query := {**query, **change}) in asked:
                raise KbError("broken_listing", f"The helpdesk's pages of {path} go in a circle. Try again.")

    def write(self, method: str, path: str, body: object = None, headers: Headers | None = None) -> Reply:
        """Change something. It is tried again only after a 429, since any other failure may have taken effect."""
        if not self._writes:
            raise KbError("read_only", "A source is only read, and this call would write to it.")
        before, self.may_have_written = self.may_have_written, True
        try:
            return self.call(method, path, body=body, headers=headers, retries=(429,))
        except ApiError as error:
            self.may_have_written = before or error.status not in _REFUSING
            raise

    def download(self, url: str, most_bytes: int) -> bytes:
        """Fetch a file, also from the helpdesk's storage on another host, which gets no credential."""
        return self.call("GET", url, headers={"Accept": "*/*"}, most_bytes=most_bytes, leaves=True).content

    def call(
        self,
        method: str,
        path: str,
        query: Query | None = None,
        *,
        body: object = None,
        headers: Headers | None = None,
        signed: bool = True,
        accepts: tuple[int, ...] = (),
        retries: tuple[int | None, ...] = _PASSING,
        most_bytes: int = _MOST_BYTES,
        leaves: bool = False,
    ) -> Reply:
        """Make a call that changes nothing. `path` is relative to the root; `accepts` are statuses beside 2xx."""
        url = self._root.join(path).copy_merge_params(query or {})

        def attempt() -> Reply:
            credentials = self._signed() if signed else {}
            reply = self._follow(method, url, body, {**credentials, **(headers or {})}, most_bytes, leaves)
            if reply.status == 401 and signed and (renewed := self._signed(stale=credentials)) != credentials:
                reply = self._follow(method, url, body, {**renewed, **(headers or {})}, most_bytes, leaves)
            if 200 <= reply.status < 300 or reply.status in accepts:
                return reply
            # A file's address holds a customer's text, and may hold a token.
            named = "a download" if leaves else f"{method} /{url.path.removeprefix(self._root.path)}"
            raise ApiError(named, self._root.host, reply.status, _retry_after(reply.headers))

        def may_pass(error: BaseException) -> bool:
            is_passing = isinstance(error, ApiError) and error.status in retries
            return is_passing and (getattr(error, "wait", 0) or 0) <= self._patience.longest_wait

        retrying = tenacity.Retrying(
            sleep=pause,
            stop=tenacity.stop_after_attempt(self._patience.attempts),
            wait=_wait,
            retry=tenacity.retry_if_exception(may_pass),
            reraise=True,
        )
        return retrying(attempt)

    def close(self) -> None:
        self._http.close()

    def _signed(self, stale: Headers | None = None) -> Headers:
        with self._signing_in:
            if self._credentials is None or self._credentials is stale:
                self._credentials = self._sign_in()
            return self._credentials

    def _follow(
        self, method: str, url: httpx2.URL, body: object, headers: Headers, most_bytes: int, leaves: bool
    ) -> Reply:
        """Redirects are followed here, since the library would pass a helpdesk's own key header on."""
        for _ in range(_MOST_REDIRECTS):
            is_home = (url.scheme, url.netloc) == (self._root.scheme, self._root.netloc)
            if not (is_home or (leaves and url.scheme in ("https", self._root.scheme))):
                break
            sent = {"Accept": "application/json", **headers} if is_home else {}
            reply = self._send(method, url, body, sent, most_bytes)
            if not (300 <= reply.status < 400 and "location" in reply.headers):
                return reply
            if method != "GET":
                break
            url = url.join(reply.headers["location"])
        raise KbError(
            "source_redirects",
            f"The helpdesk at {self._root.host} redirects the call, and the credential does not go along. "
            "Give the address at which it really answers, with https if it has that.",
        )

    def _send(self, method: str, url: httpx2.URL, body: object, headers: Headers, most_bytes: int) -> Reply:
        content = bytearray()
        self._http.cookies.clear()  # A cookie knows no port, so it could carry a session elsewhere.
        try:
            with self._http.stream(method, url, json=body, headers=headers) as response:
                for part in response.iter_bytes():
                    content += part
                    if len(content) > most_bytes:
                        raise KbError("too_large", f"A reply of the helpdesk is over {most_bytes:,} bytes.")
                return Reply(response.status_code, response.headers, bytes(content))
        except httpx2.HTTPError as error:
            raise ApiError(type(error).__name__, self._root.host, None) from None


def pause(seconds: float) -> None:
    time.sleep(seconds)


def _wait(state: tenacity.RetryCallState) -> float:
    asked = getattr(state.outcome and state.outcome.exception(), "wait", None)
    return _BACKOFF(state) if asked is None else float(asked)


def _retry_after(headers: Headers) -> float | None:
    """It is a number of seconds or a date."""
    told = headers.get("retry-after", "")
    try:
        seconds = (
            float(told)
            if told[:1].isdigit()
            else (parsedate_to_datetime(told) - datetime.now(UTC)).total_seconds()
        )
    except (ValueError, TypeError):
        return None
    return max(0, seconds)
