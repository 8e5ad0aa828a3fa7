"""The one way by which text leaves the machine. No other module may import a network client."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from pydantic import SecretStr

from kb_assets.cleaning.audit.detectors import Auditor
from kb_assets.cleaning.audit.suspicion import suspect
from kb_assets.cleaning.operator_rules import OperatorRules
from kb_assets.cleaning.people import Person
from kb_assets.cleaning.pipeline import Cleaner, extract_again
from kb_assets.cleaning.sensitive.detector import categories
from kb_assets.cleaning.verdict import MARKER, Cleaned
from kb_assets.db.queries import Connection, copy_rows, one, queries
from kb_assets.errors import KbError
from kb_assets.hashing import hash64
from kb_assets.models import webhook
from kb_assets.models.port import Passage, Purpose
from kb_assets.models.routes import Blocked, Route, Usage
from kb_assets.models.spending import Spending
from kb_assets.settings import Language, Settings

if TYPE_CHECKING:
    from openai import OpenAI

_SENSITIVE = queries("sensitive")
Reply = TypeVar("Reply")
# Makes one request with the texts that may leave; gives a reply for each, and the tokens billed.
Request = Callable[["OpenAI", list[str]], tuple[Sequence[Reply], int | None]]

# Someone is waiting for a question's answer, and words can give one; a load can afford to wait.
_PATIENCE = {Purpose.QUESTION: (5.0, 1), Purpose.CHECK: (20.0, 2)}
_DEFAULT_PATIENCE = (120.0, 6)
_WEBHOOK_SECONDS = 10
_REFUSALS = (400, 413, 422)  # About the request itself, so no wait will change the answer.


@lru_cache(maxsize=1)
def _scanners(
    language: Language, people: tuple[Person, ...], rules: OperatorRules
) -> tuple[Auditor, Cleaner]:
    """Slow to build for a large directory, so the gates of one process share them."""
    return Auditor(language, people), Cleaner(language, people, rules, None)


class Gate:
    def __init__(
        self,
        settings: Settings,
        service: Connection,
        language: Language,
        people: Sequence[Person],
        rules: OperatorRules,
    ) -> None:
        """`service` must be outside any transaction, so that the ledger outlives a failure of the caller."""
        self.settings = settings
        self._service = service
        self._language = language
        self._people = tuple(people)
        self._rules = rules
        self._clients: dict[tuple[str, str], OpenAI] = {}

    def send(
        self,
        destination: str,
        model: str,
        purpose: Purpose,
        passages: Sequence[Passage],
        request: Request[Reply],
        shorten: Callable[[str], str] = str,
    ) -> list[Reply | None]:
        """Scan, record, then send. A blocked passage gets None. `shorten` may only take text away."""
        objections = self._screen(passages)
        texts = [shorten(passage.text) for passage in passages]
        leaving = [text for text, objection in zip(texts, objections, strict=True) if not objection]
        spending = Spending(self._service, self.settings, destination, model)
        reserved = spending.reserve(leaving)
        self._record(destination, purpose, passages, texts, objections)
        replies = iter(
            self._request(destination, purpose, request, leaving, spending, reserved) if leaving else ()
        )
        return [None if objection else next(replies) for objection in objections]

    def chat(
        self,
        route: Route,
        purpose: Purpose,
        passages: Sequence[Passage],
        most: Usage,
        request: Callable[["OpenAI"], tuple[Reply, Usage | None]],
    ) -> tuple[Reply, Usage]:
        """Scan, record, then make one request that holds every passage, or none if any is blocked."""
        import openai

        objections = self._screen(passages)
        if blocked := {place: objection for place, objection in enumerate(objections) if objection}:
            kept = [passages[place] for place in blocked]
            self._record(route.url, purpose, kept, [each.text for each in kept], list(blocked.values()))
            raise Blocked(blocked)
        spending = Spending(self._service, self.settings, route.url, route.model)
        spending.reserve_chat(route, most)
        self._record(route.url, purpose, passages, [passage.text for passage in passages], objections)
        try:
            reply, billed = request(self._client(route.url, route.key))
        except Exception as error:  # Its message may repeat the text, so only its kind is told.
            status = error.status_code if isinstance(error, openai.APIStatusError) else None
            if status or type(error) is openai.APIConnectionError:
                spending.settle_chat(route, most, Usage(0, 0))
            cause = f"HTTP {status}" if status else type(error).__name__
        else:
            spending.settle_chat(route, most, billed or most)
            return reply, billed or most
        if status in _REFUSALS:
            raise KbError(
                "chat_refused",
                f"The {route.name} route's server at {urlsplit(route.url).netloc} refused the request ({cause}). "
                "Check the model's name, its context size and its support for JSON schema output.",
            )
        raise KbError(
            "chat_failed",
            f"The {route.name} route's server at {urlsplit(route.url).netloc} failed ({cause}). "
            "Check its key, the model's name and the service.",
        )

    def post(
        self,
        event: str,
        kind: str,
        purpose: Purpose,
        passages: Sequence[Passage],
        body: Callable[[list[bool]], dict[str, Any]],
    ) -> None:
        """Scan, record, then call the operator's webhook. `body` is told which passages may leave."""
        import httpx2

        url, origin, key = webhook.target(self.settings)
        # The one exception: a case that a customer confirmed goes to the operator's own desk as it was written.
        objections = self._secrets(passages) if purpose is Purpose.NEW_CASE else self._screen(passages)
        self._record(origin, purpose, passages, [passage.text for passage in passages], objections)
        content, headers = webhook.signed(key, event, kind, body([not each for each in objections]))
        try:
            # Streamed, so that the reply's body is never read. Redirects are not followed.
            with httpx2.stream(
                "POST", url, content=content, headers=headers, timeout=_WEBHOOK_SECONDS
            ) as reply:
                cause = None if reply.is_success else f"http_{reply.status_code}"
        except (httpx2.HTTPError, httpx2.InvalidURL):
            cause = "unreachable"
        if cause:
            raise KbError(
                f"webhook_{cause}", f"The webhook at {origin} did not take the event. It will be retried."
            )

    def objects_to(self, text: str) -> bool:
        """Whether a cleaned text still looks personal or sensitive, and so should not be stored either."""
        return bool(self._objections([text])[0] or categories(text, self._language))

    def leak_in(self, text: str) -> str | None:
        """The detector that finds a secret or personal data in a text, if any does."""
        return self._objections([text])[0]

    def _screen(self, passages: Sequence[Passage]) -> list[str | None]:
        scanned = self._objections([passage.text for passage in passages])
        return [leak or kind for leak, kind in zip(scanned, self._sensitive(passages), strict=True)]

    def _secrets(self, passages: Sequence[Passage]) -> list[str | None]:
        return [
            None if extract_again(passage.text, self._rules).text == passage.text else "secret"
            for passage in passages
        ]

    def _record(
        self,
        destination: str,
        purpose: Purpose,
        passages: Sequence[Passage],
        texts: Sequence[str],
        objections: Sequence[str | None],
    ) -> None:
        copy_rows(
            self._service,
            "servico.transferencia",
            "destino finalidade chamado resumo tamanho bloqueio",
            (
                (destination, purpose.value, passage.ticket, hash64(text), len(text), objection)
                for passage, text, objection in zip(passages, texts, objections, strict=True)
            ),
        )

    def _sensitive(self, passages: Sequence[Passage]) -> list[str | None]:
        """A flagged ticket stays whole: its other chunks are about the same person."""
        policy = one(self._service, _SENSITIVE["for_the_gate"], {"ids": [p.ticket for p in passages]})
        if policy.may_leave:
            return [None] * len(passages)
        flagged = set(policy.flagged)
        return [
            "sensitive" if passage.ticket in flagged or categories(passage.text, self._language) else None
            for passage in passages
        ]

    def _objections(self, texts: list[str]) -> list[str | None]:
        """The audit's detectors, and the cleaner's own rules in case a caller skipped them."""
        auditor, cleaner = _scanners(self._language, self._people, self._rules)

        def objection(text: str, masked: Cleaned) -> str | None:
            try:
                if findings := suspect(text, auditor, self._rules):
                    return findings[0].detector
            except Exception:
                return "scan_failed"
            for again in (extract_again(text, self._rules), masked):
                if again.reasons and MARKER.sub("", again.text) != MARKER.sub("", text):
                    return again.reasons[0]
            return None

        return [objection(text, masked) for text, masked in zip(texts, cleaner.mask(texts), strict=True)]

    def _request(
        self,
        destination: str,
        purpose: Purpose,
        request: Request[Reply],
        texts: list[str],
        spending: Spending,
        reserved: int,
    ) -> Sequence[Reply]:
        import openai  # Slow to import, and most bases never need it.

        client = self._client(destination, self.settings.api_key)
        seconds, retries = _PATIENCE.get(purpose, _DEFAULT_PATIENCE)
        try:
            replies, tokens = request(client.with_options(timeout=seconds, max_retries=retries), texts)
        except Exception as error:  # Its message may repeat the text, so only its kind is told.
            status = error.status_code if isinstance(error, openai.APIStatusError) else None
            if status or type(error) is openai.APIConnectionError:
                spending.settle(reserved, 0)
            cause = f"HTTP {status}" if status else type(error).__name__
        else:
            spending.settle(reserved, tokens)
            if len(replies) == len(texts):
                return replies
            cause = "a wrong number of results"
        raise KbError(
            "api_failed",
            f"The API at {urlsplit(destination).netloc} failed ({cause}). "
            "Check KB_API_KEY, the model's name and the service, then run the command again.",
        )

    def _client(self, destination: str, secret: SecretStr | None) -> "OpenAI":
        import openai

        key = secret.get_secret_value() if secret else "none"
        if (destination, key) not in self._clients:
            # A redirect would take the text to a place that the ledger does not name.
            transport = openai.DefaultHttpxClient(follow_redirects=False)
            self._clients[destination, key] = openai.OpenAI(
                base_url=destination, api_key=key, http_client=transport
            )
        return self._clients[destination, key]

    def close(self) -> None:
        for client in self._clients.values():
            client.close()
