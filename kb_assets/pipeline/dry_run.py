"""`kb load --dry-run`: the real intake, rolled back, and an estimate of the time and cost of the rest."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.operator_rules import OperatorRules, read_rules
from kb_assets.cleaning.extraction import extract
from kb_assets.cleaning.fields import PROSE
from kb_assets.cleaning.threads.noise import trim
from kb_assets.db.base import loaded_base, recorded_base
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.models.spec import API, PRETRAINED, Spec
from kb_assets.outbound import spending
from kb_assets.outbound.routes import is_on
from kb_assets.pipeline.bruto.attachments import Attachments
from kb_assets.pipeline.bruto.intake import Intake, Request, excluded
from kb_assets.pipeline.bruto.origin import origin_for
from kb_assets.pipeline.limpo import masking, review
from kb_assets.pipeline.pronto import card_backlog, cards
from kb_assets.pipeline.ranges import range_names
from kb_assets.pipeline.rules_version import latest_version
from kb_assets.pipeline.status import quarantine
from kb_assets.pipeline.step import StepContext
from kb_assets.pipeline.vetor.embedders import chosen_spec
from kb_assets.settings import Language, Settings

_SQL = queries("intake")
_SAMPLED_TICKETS = 300
_SAMPLED_CHARACTERS = 5000
# A load's other work, in multiples of the rules' own time on its text; fitted to the loads in docs/benchmarks.md.
_SHARED_BY_WORKERS = 1.8
_ON_ONE_CORE = 0.3
_FIXED_SECONDS = 15
_PRETRAINED_SECONDS = 0.013  # For a ticket, on one core.


def forecast(settings: Settings, request: Request) -> dict[str, Any]:
    database, rules = Database(settings), read_rules(settings.rules_file)
    base = recorded_base(database)
    if not (origin := origin_for(base, request.source, request.options)):
        raise database.no_base()
    with origin.open(settings) as source:
        warnings = source.check()
    if Attachments.of(settings, source=source) != Attachments():
        warnings.append("The estimates leave out attachments. An image takes a core a second or two.")
    with (
        database.connect(Role.JOB) if base else _scratch_base(settings) as job,
        holding(job, Lock.BASE),
        job.transaction(force_rollback=True),
    ):
        started = time.monotonic()
        counts = Intake(database, job, rules, replace(request, is_dry_run=True)).read()
        _review(database, job, rules)
        reading = time.monotonic() - started
        to_clean, cleaning, characters = _workload(job, loaded_base(database, job).idioma, rules)
        spec = Spec.parse(settings.embedder) if settings.embedder else chosen_spec(job)
        refused = quarantine(job)
    tokens = round(characters / spending.CHARACTERS_A_TOKEN)
    shared = cleaning * _SHARED_BY_WORKERS + to_clean * _PRETRAINED_SECONDS * (spec.kind == PRETRAINED)
    return {
        **{name: counts[name] for name in ("lines", "quarantined", "changed", "in_scope", "removed")},
        "excluded": excluded(counts),
        "quarantine": refused,
        "to_clean": to_clean,
        "seconds": round(_FIXED_SECONDS + reading + shared / settings.workers + cleaning * _ON_ONE_CORE),
        "embedder": str(spec),
        "tokens": tokens,
        "dollars": spending.dollars(tokens, settings) if spec.kind == API else 0.0,
        "card_dollars": card_backlog.estimate(settings, counts["changed"], characters)
        if is_on(settings, cards.ROUTE)
        else None,
        "warnings": warnings,
    }


@contextmanager
def _scratch_base(settings: Settings) -> Iterator[Connection]:
    """An empty base for a first dry run. It lies in the home, since its temporary tables hold ticket text."""
    is_new_home = not settings.home.exists()
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with TemporaryDirectory(prefix="dry-run-", dir=settings.home) as folder:
            database = Database(settings.model_copy(update={"home": Path(folder)}))
            try:
                database.create()
                with database.connect(Role.JOB) as job:
                    yield job
            finally:
                if database.server:
                    database.server.stop()
    finally:
        if is_new_home and not any(settings.home.iterdir()):
            settings.home.rmdir()


def _review(database: Database, job: Connection, rules: OperatorRules) -> None:
    """Send back to masking what changed rules may alter, as the load would, so that it is counted."""
    version = latest_version(job)
    for id_range in range_names(job):
        review.carry_forward(StepContext(database, job, masking.STEP.task(id_range, version), rules, 0))


def _workload(job: Connection, language: Language, rules: OperatorRules) -> tuple[int, float, int]:
    """The tickets to clean, the rules' seconds on them and their public characters; the last two from a sample."""
    sizes = dict(job.all(tuple[int, int], _SQL["to_clean"]))
    ids = list(sizes)[:_SAMPLED_TICKETS]
    texts = job.all(tuple[int, str, bool], _SQL["texts_to_clean"], {"ids": ids, "fields": list(PROSE)})
    if not any(sample := [text[:_SAMPLED_CHARACTERS] for _, text, _ in texts]):
        return len(sizes), 0, 0
    cleaner = Cleaner(language, (), rules, None)
    for _ in range(2):  # The second round is timed, since a load is long enough to run with its caches full.
        started = time.process_time()
        extracted = [extract(text, rules).text for text in sample]
        for masked in cleaner.mask(extracted, [ticket for ticket, _, _ in texts]):
            trim(masked.text, language, ())
    seconds = (time.process_time() - started) * sum(len(text) for _, text, _ in texts) / sum(map(len, sample))
    scale = sum(sizes.values()) / sum(sizes[each] for each in ids)
    return (
        len(sizes),
        seconds * scale,
        round(sum(len(text) for _, text, internal in texts if not internal) * scale),
    )
