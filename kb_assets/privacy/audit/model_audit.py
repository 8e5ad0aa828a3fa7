"""`kb audit --model`: a model reads the auditor's sample of `limpo`. Only codes and shapes come of it."""

from collections import Counter
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from kb_assets.db.database import Database
from kb_assets.db.queries import queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.models.cached_chat import REFUSAL, CachedChat, Kept, Outdated
from kb_assets.models.chat import Chat
from kb_assets.models.prompts import DATA_ONLY, Parts, fenced
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.outbound.routes import Blocked, Usage, route_named
from kb_assets.outbound.spending import CHARACTERS_A_TOKEN
from kb_assets.privacy.audit.model_findings import shape_if_true
from kb_assets.privacy.audit.sample import ERRORS, Sampled
from kb_assets.search.question_cleaner import open_cleaner
from kb_assets.search.training.metrics import share_of
from kb_assets.settings import Settings

ROUTE = "audit"
_INSTRUCTIONS = (
    "You audit the cleaning of one text from a support ticket. `cleaned` is the result. `before-trimming`, when "
    "given, is the text before quotes, templates and courtesy were cut; with no `cleaned`, all of it was "
    "discarded. [CLIENTE] is a customer's name and [ATENDENTE] an agent's. List each error, with the shortest "
    "quote that shows it, copied exactly: the value itself for a leak, and the marker with the words around it "
    "for a false positive. Companies, products and error codes are not personal data. Most texts have no error. "
    f"The errors: {'; '.join(f'{code}: {meaning}' for code, meaning in ERRORS.items())}. {DATA_ONLY}"
)
_SQL = queries("model_answers")
_AUDIT = queries("audit")
_LONGEST_TEXT = 8000  # A longer one is not cut, since the gate could miss half an identifier.
_MAX_TOKENS = 500
_FRAME_TOKENS, _ANSWER_TOKENS = 250, 30

if TYPE_CHECKING:
    ErrorCode = str
else:
    ErrorCode = StrEnum("ErrorCode", {code: code for code in ERRORS})


class Claim(BaseModel):
    error: ErrorCode
    quote: str


class Claims(BaseModel):
    findings: list[Claim]


def estimate(settings: Settings, sample: list[Sampled]) -> float:
    """Estimate the audit's cost in US dollars, were none of it cached or stopped."""
    sizes = [
        sum(map(len, {text.masked, text.cleaned})) for text in sample if len(text.masked) <= _LONGEST_TEXT
    ]
    sent = (sum(sizes) + len(sizes) * len(_INSTRUCTIONS)) / CHARACTERS_A_TOKEN + len(sizes) * _FRAME_TOKENS
    return route_named(settings, ROUTE).dollars(Usage(round(sent), len(sizes) * _ANSWER_TOKENS))


def audit(database: Database, sample: list[Sampled]) -> tuple[dict[str, Any], KbError | None]:
    """Give the model's part of the report, and any failure that cut it short."""
    read: list[tuple[Sampled, Kept]] = []
    unread, stopped = Counter[str](), None
    with (
        open_cleaner(database) as cleaner,
        database.connect(Role.AUDITOR) as auditor,
        database.connect(Role.INSPECTOR) as inspector,
    ):
        chat = CachedChat(Chat(cleaner.gate, ROUTE, Purpose.AUDIT), cleaner.service)

        def is_current(text: Sampled) -> bool:
            return (
                cleaner.is_current() and auditor.first(str, _AUDIT["one_masked"], text.place) == text.masked
            )

        for text in sample:
            try:
                if stopped:
                    kept = {REFUSAL: stopped.code}
                elif inspector.all(int, _SQL["not_cleared"], {"ids": [text.ticket]}):
                    kept = {REFUSAL: "held_or_unaudited"}
                else:
                    kept = _read(chat, text, partial(is_current, text))
            except KbError as error:
                kept, stopped = {REFUSAL: error.code}, error
            if REFUSAL in kept:
                unread[kept[REFUSAL]] += 1
            else:
                read.append((text, kept))
    errors = [{error for error, _ in kept["findings"]} for _, kept in read]
    return {
        "labels": "model-labelled",
        **chat.summary(),
        "read": len(read),
        "unread": dict(unread),
        "claims_dropped": sum(kept["dropped"] for _, kept in read),
        "errors": {code: share_of([code in each for each in errors], "texts") for code in ERRORS},
        "findings": [
            {**text.place, "error": error, "shape": form}
            for text, kept in read
            for error, form in kept["findings"]
        ],
        "stopped": stopped and stopped.code,
    }, stopped


def _read(chat: CachedChat, text: Sampled, is_current: Callable[[], bool]) -> Kept:
    if len(text.masked) > _LONGEST_TEXT:
        return {REFUSAL: "too_long"}
    try:
        if not is_current():  # A long audit must not send what was erased after the draw.
            raise Outdated
        return chat.ask(
            _INSTRUCTIONS, _parts(text), Claims, partial(_borne_out, text), is_current, _MAX_TOKENS
        )
    except (Blocked, Outdated) as error:
        return {REFUSAL: error.code}


def _parts(text: Sampled) -> Parts:
    before = Passage("" if text.masked == text.cleaned else text.masked, text.ticket)
    return [
        f"Field: {text.field}. Author's role: {text.role or 'not recorded'}.",
        *fenced("before-trimming", before),
        *fenced("cleaned", Passage(text.cleaned, text.ticket)),
    ]


def _borne_out(text: Sampled, claims: Claims) -> Kept:
    shapes = [(str(each.error), shape_if_true(text, each.error, each.quote)) for each in claims.findings]
    kept = [(error, form) for error, form in shapes if form]
    return {"findings": sorted(set(kept)), "dropped": len(shapes) - len(kept)}
