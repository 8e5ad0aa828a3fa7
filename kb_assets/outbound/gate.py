"""The one way by which text leaves the machine. Only it and the helpdesks' client may use the network."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast
from urllib.parse import quote, urlsplit

from kb_assets.cleaning.audit.detectors import Auditor
from kb_assets.cleaning.audit.suspicion import suspect
from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.operator_rules import OperatorRules, read_rules
from kb_assets.cleaning.engine.spans import WORD
from kb_assets.cleaning.engine.verdict import MARKER, Cleaned
from kb_assets.cleaning.extraction import extract_again
from kb_assets.cleaning.names.directory import Person
from kb_assets.cleaning.sensitive.detector import categories
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, copy_rows, queries
from kb_assets.db.roles import Role
from kb_assets.encoder.sensitive import SecondOpinion
from kb_assets.errors import KbError
from kb_assets.hashing import hash64
from kb_assets.outbound import rejections, spending, webhook, whatsapp
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.outbound.rejections import About, Rejected
from kb_assets.outbound.routes import Blocked, Route, Usage
from kb_assets.settings import DEFAULT_LANGUAGE, Language, Settings

if TYPE_CHECKING:
    from openai import OpenAI

_OUTBOX = queries("outbox")
_SENSITIVE = queries("sensitive")
Reply = TypeVar("Reply")
# A request gives its reply, and the tokens billed if the server tells them.
Request = Callable[["OpenAI"], tuple[Reply, Usage | None]]

# Someone is waiting for a question's answer, and words can give one; a load can afford to wait.
_PATIENCE = {Purpose.QUESTION: (5.0, 1), Purpose.CHECK: (20.0, 2)}
_DEFAULT_PATIENCE = (120.0, 6)
WEBHOOK_SECONDS = 15.0
_LEDGER_COLUMNS = "destino finalidade chamado resumo tamanho bloqueio"


class Send(Protocol):
    """Makes one request with texts that have passed. It books `most` first, and gives the reply and its bill."""

    def __call__(self, most: Usage, request: Request[Reply]) -> tuple[Reply, Usage]: ...


@lru_cache(maxsize=1)
def _scanners(
    language: Language, people: tuple[Person, ...], rules: OperatorRules
) -> tuple[Auditor, Cleaner]:
    """Build the scanners once for all the gates of a process, since a large directory makes it slow."""
    return Auditor(language, people), Cleaner(language, people, rules, None)


@lru_cache(maxsize=1)
def _lenient_cleaners(language: Language, people: tuple[Person, ...], rules: OperatorRules) -> list[Cleaner]:
    """The gate may not read how the history uses a word, so these suppose each thing that it could show."""
    return [
        Cleaner(language, people, rules, None, use) for use in (lambda _: "lower", lambda _: "impersonal")
    ]


def _lost_words(text: str, again: Cleaned) -> Counter[str]:
    return Counter(WORD.findall(text)) - Counter(WORD.findall(again.text))


@dataclass(eq=False, repr=False)
class Gate:
    settings: Settings
    service: Connection  # It must be outside any transaction, so that the ledger outlives a caller's failure.
    language: Language
    people: Sequence[Person]
    rules: OperatorRules
    _clients: dict[tuple[str, str, bool], "OpenAI"] = field(default_factory=dict, init=False)
    _payer: str | None = field(default=None, init=False)

    @contextmanager
    def charging(self, customer: str | None) -> Iterator[None]:
        """Book what is sent meanwhile against a customer's share of the cap. None is staff."""
        before, self._payer = self._payer, customer
        try:
            yield
        finally:
            self._payer = before

    def embed(
        self,
        route: Route,
        purpose: Purpose,
        passages: Sequence[Passage],
        embed: Callable[[Send, list[str]], Sequence[Reply]],
        shorten: Callable[[str], str],
    ) -> list[Reply | None]:
        """Scan, record, then send. A blocked passage gets None. `shorten` may only take text away."""
        objections = self.screen(passages)
        texts = [shorten(passage.text) for passage in passages]
        leaving = [text for text, objection in zip(texts, objections, strict=True) if not objection]
        record = partial(self._record, route.url, purpose, passages, objections, texts)
        if not leaving:
            record()
            return [None] * len(passages)
        seconds, retries = _PATIENCE.get(purpose, _DEFAULT_PATIENCE)
        client = self._client(route).with_options(timeout=seconds, max_retries=retries)
        replies = embed(self._sender(route, client, record, _embedding_failure), leaving)
        remaining = iter(replies)
        return [None if objection else next(remaining) for objection in objections]

    def chat(self, route: Route, purpose: Purpose, passages: Sequence[Passage]) -> Send:
        """Scan, and give the means to send requests that hold every passage, unless any is blocked."""
        objections = self.screen(passages)
        if blocked := {place: objection for place, objection in enumerate(objections) if objection}:
            self._record(route.url, purpose, [passages[place] for place in blocked], list(blocked.values()))
            raise Blocked(blocked)
        record = partial(self._record, route.url, purpose, passages, objections)
        return self._sender(route, self._client(route, is_chat=True), record, _chat_failure)

    def clear(self, destination: str, purpose: Purpose, passages: Sequence[Passage]) -> list[bool]:
        """Scan and record what the caller is about to send, and say which passages may."""
        if purpose is Purpose.NEW_CASE:  # What a customer confirmed goes to the desk as it was written.
            objections = self._secrets(passages)
        elif (
            purpose is Purpose.ASSISTANT
        ):  # Its key reads the same text through the API, so only the policy counts.
            objections = self._sensitive(passages, lambda text: False)
        else:
            objections = self.screen(passages)
        self._record(destination, purpose, passages, objections)
        return [not each for each in objections]

    def without_secrets(self, destination: str, purpose: Purpose, texts: Sequence[str]) -> list[str]:
        """Give the texts of one message with any secret cut out, and record the message."""
        leaving = [extract_again(text, self.rules).text for text in texts]
        if leaving != list(texts):
            self._record(destination, purpose, [Passage("\n".join(texts))], ["secret"])
        self._record(destination, purpose, [Passage("\n".join(leaving))], [None])
        return leaving

    def objects_to(self, text: str) -> bool:
        """Whether a cleaned text still looks personal or sensitive, and so should not be stored either."""
        try:
            return bool(self._objections([text])[0]) or self._reads_as_sensitive(text)
        except KbError:
            return True

    def leak_in(self, text: str) -> str | None:
        """Name the detector that finds a secret or personal data in a text, if any does."""
        return self._objections([text])[0]

    def screen(self, passages: Sequence[Passage]) -> list[str | None]:
        """Give the objection to each passage, if any. It records nothing."""
        scanned = self._objections([passage.text for passage in passages])
        return [
            leak or kind
            for leak, kind in zip(scanned, self._sensitive(passages, self._reads_as_sensitive), strict=True)
        ]

    def _secrets(self, passages: Sequence[Passage]) -> list[str | None]:
        return [
            None if extract_again(passage.text, self.rules).text == passage.text else "secret"
            for passage in passages
        ]

    def _record(
        self,
        destination: str,
        purpose: Purpose,
        passages: Sequence[Passage],
        objections: Sequence[str | None],
        as_sent: Sequence[str] = (),
    ) -> None:
        texts = as_sent or [passage.text for passage in passages]
        rows = (
            (destination, purpose.value, passage.ticket, hash64(text), len(text), objection)
            for passage, text, objection in zip(passages, texts, objections, strict=True)
        )
        copy_rows(self.service, "servico.transferencia", _LEDGER_COLUMNS, rows)

    def _sensitive(self, passages: Sequence[Passage], reads_so: Callable[[str], bool]) -> list[str | None]:
        """Object to sensitive passages. None of a flagged ticket leaves, since it is all about one person."""
        tickets = {"ids": [passage.ticket for passage in passages]}
        may_leave, flagged = self.service.one(tuple[bool, list[int]], _SENSITIVE["for_the_gate"], tickets)
        if may_leave:
            return [None] * len(passages)
        return [
            "sensitive" if passage.ticket in flagged or reads_so(passage.text) else None
            for passage in passages
        ]

    def _reads_as_sensitive(self, text: str) -> bool:
        """Ask the rules, then the pretrained model if the base has it. If that cannot be had, this raises."""
        if categories(text, self.language):
            return True
        asks_model = self.service.one(bool, _SENSITIVE["gate_asks_model"])
        return asks_model and bool(SecondOpinion(self.settings.pretrained_dir).categories([text]))

    @cached_property
    def _own_scanners(self) -> tuple[Auditor, Cleaner]:
        """Even to find them in the cache takes a pass over the directory."""
        return _scanners(self.language, tuple(self.people), self.rules)

    def _objections(self, texts: list[str]) -> list[str | None]:
        """Scan with the audit's detectors, and with the cleaner's own rules in case a caller skipped them."""
        auditor, cleaner = self._own_scanners

        def objection(text: str, masked: Cleaned) -> str | None:
            try:
                if findings := suspect(text, auditor, self.rules):
                    return findings[0].detector
            except Exception:
                return "scan_failed"
            for again in (extract_again(text, self.rules), masked):
                if again.reasons and MARKER.sub("", again.text) != MARKER.sub("", text):
                    return None if self._history_may_spare(text, again) else again.reasons[0]
            return None

        return [objection(text, masked) for text, masked in zip(texts, cleaner.mask(texts), strict=True)]

    def _history_may_spare(self, text: str, again: Cleaned) -> bool:
        """Whether all that the cleaner took were names so doubtful that the history's evidence would keep them."""
        if again.reasons != ("person_name",):
            return False
        lost = _lost_words(text, again)
        for cleaner in _lenient_cleaners(self.language, tuple(self.people), self.rules):
            lost &= _lost_words(text, cleaner.mask([text])[0])
        return not lost

    def _sender(
        self,
        route: Route,
        client: "OpenAI",
        record: Callable[[], None],
        failure: Callable[[Route, int | None, str], KbError],
    ) -> Send:
        """Texts are recorded once, before they first leave, however many requests the server makes it take."""
        unrecorded = [record]

        def send(most: Usage, request: Request[Reply]) -> tuple[Reply, Usage]:
            spending.reserve(self.service, self.settings, route, most, self._payer)
            if unrecorded:
                unrecorded.pop()()
            try:
                reply, billed = request(client)
            except Exception as error:
                told, billed = _outcome_of(error, most, partial(failure, route))
            else:
                spending.settle(self.service, route, most, billed or most, self._payer)
                return reply, billed or most
            spending.settle(self.service, route, most, billed, self._payer)
            raise told  # Out here, the error that may repeat the text is not chained to it.

        return send

    def _client(self, route: Route, is_chat: bool = False) -> "OpenAI":
        import openai  # It is slow to import, and most bases never need it.

        key = route.key.get_secret_value() if route.key else "none"
        if (route.url, key, is_chat) not in self._clients:
            # A redirect would take the text to a place that the ledger does not name.
            http = (_chat_http() if is_chat else openai.DefaultHttpxClient)(follow_redirects=False)
            client = openai.OpenAI(base_url=route.url, api_key=key, http_client=http)
            self._clients[route.url, key, is_chat] = client
        return self._clients[route.url, key, is_chat]

    def close(self) -> None:
        for client in self._clients.values():
            client.close()


def _chat_http() -> Any:
    """Give an HTTP client whose time-outs the library does not retry: one booking covers one answer."""
    import httpx2
    import openai

    # The library does not retry this one. A request whose answer timed out may still be billed.
    class AnswerTimeout(openai.OpenAIError):
        pass

    class Client(openai.DefaultHttpxClient):
        def send(self, *arguments: Any, **options: Any) -> Any:
            try:
                return super().send(*arguments, **options)
            except httpx2.ReadTimeout:
                raise AnswerTimeout from None

    return Client


def _outcome_of(
    error: Exception, most: Usage, failure: Callable[[int | None, str], KbError]
) -> tuple[KbError, Usage]:
    """Tell a failed request by its kind alone, and give the most that it may have been billed."""
    import httpx2
    import openai

    if not isinstance(error, openai.APIStatusError):
        is_unsent = type(error) is openai.APIConnectionError or type(error.__cause__) is httpx2.ConnectTimeout
        return failure(None, type(error).__name__), Usage(0, 0) if is_unsent else most
    told = failure(error.status_code, f"HTTP {error.status_code}")
    if error.status_code not in rejections.STATUSES:
        return told, Usage(0, 0)
    rejected = Rejected(told.code, told.message, error.status_code, error.response.text)
    # Azure bills a prompt that its filter has read.
    return rejected, Usage(most.input if About.CONTENT in rejected.about else 0, 0)


def _embedding_failure(route: Route, status: int | None, cause: str) -> KbError:
    advice = "Check KB_API_KEY, the model's name and the service, then run the command again."
    return KbError("api_failed", f"The API at {urlsplit(route.url).netloc} failed ({cause}). {advice}")


def _chat_failure(route: Route, status: int | None, cause: str) -> KbError:
    server = f"The {route.name} route's server at {urlsplit(route.url).netloc}"
    if status in rejections.STATUSES:
        advice = "Check the model's name, its context size and its support for JSON schema output."
        return KbError("chat_refused", f"{server} refused the request ({cause}). {advice}")
    if cause == "AnswerTimeout":
        advice = "Choose a faster model, or one that reasons less."
        return KbError("chat_failed", f"{server} did not answer in time. {advice}")
    advice = "Check its key, the model's name and the service."
    return KbError("chat_failed", f"{server} failed ({cause}). {advice}")


def post(url: str, content: bytes, headers: dict[str, str]) -> None:
    """Call the operator's webhook, once any text has been cleared. Redirects are not followed."""
    import httpx2

    async def call() -> None:
        # The client's own timeout starts again at each byte, so a receiver that drips would never meet it.
        async with (
            httpx2.AsyncClient(timeout=None) as client,
            asyncio.timeout(WEBHOOK_SECONDS),
            client.stream("POST", url, content=content, headers=headers) as reply,  # Its body is never read.
        ):
            if not reply.is_success:
                raise webhook.NotTaken(f"http_{reply.status_code}", reply.headers.get("retry-after", ""))

    try:
        with ThreadPoolExecutor(1) as thread:  # The caller's thread may have an event loop already.
            thread.submit(asyncio.run, call()).result()
    except TimeoutError:
        raise webhook.NotTaken("timeout") from None
    except (httpx2.HTTPError, httpx2.InvalidURL):
        raise webhook.NotTaken("unreachable") from None


class WhatsAppClient:
    """Calls the Cloud API, once a reply has been cleared. Redirects are not followed."""

    def __init__(self, target: whatsapp.Target) -> None:
        import httpx2

        self._url = target.url
        self._http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {target.token.get_secret_value()}"},
            timeout=httpx2.Timeout(None, connect=whatsapp.CALL_SECONDS / 3),
        )

    async def send(self, number: str, message: dict[str, Any]) -> str | whatsapp.NotSent:
        """Give Meta's id for the message, or why there is none."""
        import httpx2

        try:
            async with asyncio.timeout(whatsapp.CALL_SECONDS):
                reply = await self._http.post(f"{self._url}/{quote(number, safe='')}/messages", json=message)
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError):
            return whatsapp.UNREACHABLE
        except (TimeoutError, httpx2.HTTPError):
            return whatsapp.UNANSWERED
        return whatsapp.outcome(reply.status_code, reply.content, reply.headers.get("retry-after", ""))

    async def close(self) -> None:
        await self._http.aclose()


def read_gate(service: Connection, settings: Settings) -> Gate:
    """Make a gate from the base's language and directory, and the operator's rules, as they are now."""
    language = cast(Language | None, service.first(str, _OUTBOX["language"])) or DEFAULT_LANGUAGE
    people = tuple(Person(*row) for row in service.all(tuple[str, str], _OUTBOX["people"]))
    return Gate(settings, service, language, people, read_rules(settings.rules_file))


@contextmanager
def open_gate(database: Database) -> Iterator[Gate]:
    with database.connect(Role.SERVICE) as service, closing(read_gate(service, database.settings)) as gate:
        yield gate
