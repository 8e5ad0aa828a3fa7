"""The checks before a load: each connection is really made. They show no setting's value."""

import os
import stat
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from typing import NamedTuple

from dotenv import dotenv_values

from kb_assets.cleaning.engine.operator_rules import read_rules
from kb_assets.db import conversation_term, hnsw, requirements, server_log, tuning
from kb_assets.db.backup import folder, keys
from kb_assets.db.base import recorded_base
from kb_assets.db.database import Database
from kb_assets.db.roles import LIMITED_ROLES, Role
from kb_assets.errors import KbError, without_text
from kb_assets.models.embedders import open_embedder, probe
from kb_assets.models.ner import fetch_model
from kb_assets.models.spec import HISTORY, PRETRAINED, Spec
from kb_assets.outbound import webhook
from kb_assets.outbound.gate import open_gate
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.outbound.switches import Switch, Writing
from kb_assets.pipeline import supplies
from kb_assets.pipeline.bruto.origin import language_for, origin_for
from kb_assets.pipeline.bruto.scope import scope_for
from kb_assets.pipeline.vetor.embedders import chosen_spec, model_of
from kb_assets.settings import ENV_FILE, Settings
from kb_assets.sources.attachments.outcomes import INSTALL_OCR
from kb_assets.sources.attachments.parsing import ocr_languages
from kb_assets.sources.registry import Origin, helpdesk_to_write
from kb_assets.sources.source import SourceOptions

_NAMES = [f"KB_{name.upper()}" for name in Settings.model_fields]
_LARGE_HISTORY = 100_000  # Just past the size that docs/benchmarks.md measures without tuning.
_CHECK_OF = {"log_unprotected": "log", "database_unfit": "database", "pooler_unfit": "database"}

Finding = tuple[str, list[str]]  # What is well, and any warnings.


class Check(NamedTuple):
    name: str
    summary: str
    warnings: list[str]
    failure: KbError | None = None


def examine(
    database: Database, source: str | None, options: SourceOptions, needs_source: bool = False
) -> Iterator[Check]:
    """Make the checks one at a time, the source before the database, so that a mistyped path creates nothing."""
    settings = database.settings
    yield _attempt("settings", lambda: _settings(settings))
    yield _attempt("rules", lambda: _rules(settings))
    yield _attempt("downloads", lambda: supplies.review(database, before_load=needs_source))
    if settings.attachments_dir:
        yield _attempt("files", lambda: _attachments(settings))
    yield (reading := _attempt("source", lambda: _source(database, source, options, needs_source)))
    if reading.name != "source":
        return
    yield (storage := _attempt("database", lambda: _database(database)))
    if storage.failure:
        return
    yield _attempt("log", lambda: _log(database))
    yield _attempt("memory", lambda: _memory(database))
    if not reading.failure and (origin := origin_for(recorded_base(database), source, options)):
        yield _attempt("language", lambda: _language(database, origin))
    yield _attempt("embedder", lambda: _embedder(database))
    with database.connect(Role.JOB) as job:
        switch = Writing.NOTES.switch(job)
        lacks_a_term = conversation_term.is_unset(job, settings) and conversation_term.has_conversations(job)
    if lacks_a_term:
        yield Check("retention", "", [conversation_term.HOW_TO_SET])
    if switch or settings.helpdesk_url:
        yield _attempt("notes", lambda: _notes(settings, switch))


def restrict_env_file() -> None:
    if _is_shared() and ENV_FILE.stat().st_uid == os.geteuid():
        ENV_FILE.chmod(ENV_FILE.stat().st_mode & stat.S_IRWXU)


def _is_shared() -> bool:
    return ENV_FILE.is_file() and bool(ENV_FILE.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO))


def _attempt(name: str, check: Callable[[], Finding]) -> Check:
    try:
        return Check(name, *check())
    except Exception as error:
        failure = without_text(error)
        # Any connection checks the server and its log, so an earlier check may be the one to meet them.
        return Check(_CHECK_OF.get(failure.code, name), "", [], failure)


def _settings(settings: Settings) -> Finding:
    if settings.embedder:
        Spec.parse(settings.embedder)
    if settings.webhook_url:
        webhook.target(settings)
    given = {name.upper() for name, value in {**dotenv_values(ENV_FILE), **os.environ}.items() if value}
    warnings = [
        f"{name} is not a setting, so it is ignored. Did you mean {close[0]}?"
        for name in sorted(given - set(_NAMES))
        if name.startswith("KB_") and (close := get_close_matches(name, _NAMES, 1, 0.85))
    ]
    warnings += _backups(settings)
    if _is_shared():
        warnings.append(f"Other accounts can open {ENV_FILE}. Run `chmod 600 {ENV_FILE}` as its owner.")
    return f"set: {', '.join(name for name in _NAMES if name in given) or 'none'}", warnings


def _backups(settings: Settings) -> Iterator[str]:
    """Only a warning, since a load must not stop for the backup's sake."""
    try:
        keys.recipients(settings)
        if settings.backup_dir:
            folder.Folder(settings)
    except (KbError, OSError) as error:
        yield f"Backups will fail. {without_text(error)}"


def _rules(settings: Settings) -> Finding:
    rules = read_rules(settings.rules_file)
    return f"{len(rules.keep)} to keep and {len(rules.remove)} to remove, beside the built-in ones", []


def _attachments(settings: Settings) -> Finding:
    """This never fails, since tickets must still be loaded and withdrawn while a share is not mounted."""
    folder = settings.attachments_dir
    if not (folder and folder.is_dir() and os.access(folder, os.R_OK | os.X_OK)):
        return "", [
            "KB_ATTACHMENTS_DIR is not a folder that this account can read, so attachments are skipped."
        ]
    return ("text, PDFs and images" if ocr_languages() else f"text and PDFs; for images, {INSTALL_OCR}"), []


def _source(database: Database, source: str | None, options: SourceOptions, needed: bool) -> Finding:
    base = recorded_base(database)
    if origin := origin_for(base, source, options):
        leaves_out = bool(scope_for(base, database.settings, origin.location).left_out)
        with origin.open(database.settings, leaves_out, hurried=True) as reader:
            return "it can be read", reader.check()
    if needed:
        raise database.no_base()
    return "none yet; name one, or set KB_SOURCE_URL", []


def _notes(settings: Settings, switch: Switch | None) -> Finding:
    """This never fails, since tickets must still be loaded and withdrawn while no note can be written."""
    state = "off" if not switch else "stopped" if switch.parada else "on"
    try:
        with helpdesk_to_write(settings, switch and switch.destino, writes=False) as helpdesk:
            helpdesk.verify()
            return state, helpdesk.lacks_for_notes()
    except KbError as error:
        return state, [str(error)]


def _database(database: Database) -> Finding:
    database.create()
    for role in LIMITED_ROLES:
        database.connect(role).close()
    with database.connect(Role.JOB) as job:
        requirements.add_extensions(job)  # The server may have changed under a base that is up to date.
        hnsw.guard(job)
        way = ", through a pooler or proxy that keeps sessions" if job.is_pooled else ""
        guards = "; its vector indexes are rebuilt, never vacuumed" if hnsw.is_guarded(job) else ""
        return f"{requirements.versions(job)} admits each of its {len(Role)} logins{way}{guards}", []


def _log(database: Database) -> Finding:
    with database.connect(Role.JOB) as job:
        return f"{len(server_log.review(job))} settings keep ticket text out of the server's log", []


def memory_warnings(database: Database, tickets: int) -> list[str]:
    return _memory(database)[1] if tickets >= _LARGE_HISTORY else []


def _memory(database: Database) -> Finding:
    found = tuning.review(database)
    low = ", ".join(f"{each.name} {each.current} (advised {each.advised})" for each in found if each.is_low)
    return ", ".join(f"{each.name} {each.current}" for each in found), (
        [f"Memory settings are low for a large history: {low}. Run `kb db tune`."] if low else []
    )


def _language(database: Database, origin: Origin) -> Finding:
    if language_for(recorded_base(database), database.settings, origin.location) != "portuguese":
        return "english", []
    fetch_model()
    return "portuguese, with spaCy's model", []


def _embedder(database: Database) -> Finding:
    settings = database.settings
    with database.connect(Role.JOB) as job, open_gate(database) as gate:
        spec = Spec.parse(settings.embedder) if settings.embedder else chosen_spec(job)
        if spec.kind == PRETRAINED:
            return "the history model, and the pretrained one beside it", []
        if not (built := model_of(job, spec)):
            if spec.kind == HISTORY:
                return "the history model, which the load will learn", []
            return f"one word was embedded, in {probe(spec, settings, gate).dimensions} dimensions", []
        try:
            open_embedder(built, job, gate).embed([Passage("relatório")], Purpose.CHECK)
        except KbError as error:
            # This is no failure, since a load must still withdraw tickets while the API is down.
            return "", [f"The embedder in use does not answer. {error}"]
        return f"one word was embedded, in {built.dimensions} dimensions", []
