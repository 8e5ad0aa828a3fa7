"""`kb load --dry-run`: what a load would find, and about how long it would take and cost. It writes nothing."""

import random
import time
from collections import Counter
from typing import Any

from kb_assets.cleaning.operator_rules import OperatorRules
from kb_assets.cleaning.pipeline import Cleaner
from kb_assets.db import erasure_list
from kb_assets.db.database import Database
from kb_assets.db.queries import one, queries
from kb_assets.db.roles import Role
from kb_assets.layers import card_backlog, cards
from kb_assets.layers.attachments import Attachments
from kb_assets.layers.extraction import Extractor
from kb_assets.layers.origin import language_for, origin_for, recorded_base
from kb_assets.layers.rules import current_version
from kb_assets.layers.scope import scope_for
from kb_assets.models import spending
from kb_assets.models.routes import is_on
from kb_assets.models.spec import API, HISTORY, Spec
from kb_assets.search.kit import read_rules
from kb_assets.settings import Language, Settings
from kb_assets.sources.jsonl import parse_ticket
from kb_assets.sources.location import DEMO
from kb_assets.sources.port import SourceOptions
from kb_assets.sources.refusal import Refusal
from kb_assets.ticket import Ticket

_INTAKE = queries("intake")
_EMBEDDERS = queries("embedders")
_SAMPLED_TEXTS = 1000
_SAMPLED_CHARACTERS = 5000
_QUARANTINE_LISTED = 1000
# A load's other work, in multiples of the rules' own time on its text; fitted to the loads in docs/benchmarks.md.
_SHARED_BY_WORKERS = 4.0
_ON_ONE_CORE = 2.5
_FIXED_SECONDS = 15


class _Workload:
    """The size of the tickets to be cleaned, and an even sample of their texts."""

    def __init__(self) -> None:
        self.tickets = self.texts = self.characters = self.public_characters = 0
        self._sample: list[str] = []
        self._chance = random.Random(0)

    def add(self, ticket: Ticket) -> None:
        self.tickets += 1
        opening = [ticket.title, ticket.description, ticket.original_description]
        public = sum(len(message.text) for message in ticket.messages if not message.internal)
        self.public_characters += (
            len(ticket.title) + len(ticket.description or ticket.original_description) + public
        )
        for text in filter(None, (*opening, *(message.text for message in ticket.messages))):
            self.texts += 1
            self.characters += len(text)
            if len(self._sample) < _SAMPLED_TEXTS:
                self._sample.append(text[:_SAMPLED_CHARACTERS])
            elif (place := self._chance.randrange(self.texts)) < _SAMPLED_TEXTS:
                self._sample[place] = text[:_SAMPLED_CHARACTERS]

    def cleaning_seconds(self, language: Language, rules: OperatorRules) -> float:
        if not self._sample:
            return 0
        cleaner = Cleaner(language, (), rules, None)
        cleaner.clean(self._sample)  # A load is long enough to run with its caches full.
        started = time.process_time()
        cleaner.clean(self._sample)
        return (time.process_time() - started) * self.characters / sum(map(len, self._sample))


def forecast(settings: Settings, source: str | None, options: SourceOptions) -> dict[str, Any]:
    database, rules = Database(settings), read_rules(settings.rules_file)
    base = recorded_base(database)
    if not (origin := origin_for(base, source, options)):
        raise database.no_base()
    language = language_for(base, settings, origin.location)
    known: dict[int, bytes] = {}
    embedder, new_rules = settings.embedder, False
    if base:
        with database.connect(Role.JOB) as job:
            if base.fonte != DEMO:
                known = dict(job.execute(_INTAKE["known_tickets"]).fetchall())
            embedder = embedder or one(job, _EMBEDDERS["wanted"]).especificacao
            new_rules = not current_version(job, rules)
    spec = Spec.parse(embedder or HISTORY)
    scope = scope_for(base, settings, origin.location)
    reader = origin.open(settings, leaves_out=bool(scope.left_out))
    warnings, names = reader.check(), reader.column_map()

    erasures = erasure_list.suppression_of(
        erasure_list.home_key(settings) or b"",
        (each for each in erasure_list.read_file(settings) if not each.demo),
    )
    extractor = Extractor(scope, rules, version=0, suppression=erasures, attachments=Attachments.of(settings))
    counts, excluded = Counter(lines=0, quarantined=0, changed=0), Counter[str]()
    seen: set[int] = set()
    in_scope: set[int] = set()
    left_out_by: set[str] = set()
    quarantine: list[dict[str, Any]] = []
    workload, files, damaged, started = _Workload(), 0, False, time.monotonic()
    for number, line in reader.lines():
        counts["lines"] += 1
        ticket = parse_ticket(line, settings.timezone, names)
        if isinstance(ticket, Ticket) and ticket.id in seen:
            ticket = Refusal("duplicate_id")
        if isinstance(ticket, Refusal):
            counts["quarantined"] += 1
            damaged |= ticket.damage
            if len(quarantine) < _QUARANTINE_LISTED:
                quarantine.append({"line": number, "reason": ticket.reason, "cause": str(ticket)})
            continue
        seen.add(ticket.id)
        left_out_by |= scope.leaves_out(ticket)
        if reason := extractor.excludes(ticket):
            excluded[reason] += 1
            continue
        in_scope.add(ticket.id)
        is_changed = known.get(ticket.id) != extractor.digest(ticket)
        counts["changed"] += is_changed
        files += len(ticket.files) * is_changed
        if is_changed or new_rules:
            workload.add(ticket)
    scope.refuse_unmatched({*left_out_by, *(base.excluidos if base and damaged else ())})
    reading = time.monotonic() - started
    if files and settings.attachments_dir:
        warnings.append(
            f"The estimates leave out {files:,} attachments. An image takes a core a second or two."
        )

    cleaning = workload.cleaning_seconds(language, rules)
    tokens = round(workload.public_characters / spending.CHARACTERS_A_TOKEN)
    return {
        **counts,
        "in_scope": len(in_scope),
        "excluded": dict(excluded),
        "removed": len((known.keys() & seen if damaged else known.keys()) - in_scope),
        "quarantine": quarantine,
        "to_clean": workload.tickets,
        "seconds": round(
            _FIXED_SECONDS + reading + cleaning * (_SHARED_BY_WORKERS / settings.workers + _ON_ONE_CORE)
        ),
        "embedder": str(spec),
        "tokens": tokens,
        "dollars": spending.dollars(tokens, settings) if spec.kind == API else 0.0,
        "card_dollars": card_backlog.estimate(settings, counts["changed"], workload.public_characters)
        if is_on(settings, cards.ROUTE)
        else None,
        "warnings": warnings,
    }
