"""Which source a load reads and in which language; and whether that source has changed since."""

from datetime import UTC, datetime, timedelta
from typing import Any

from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, one, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.layers import planner
from kb_assets.layers.scope import scope_changed
from kb_assets.settings import DEFAULT_LANGUAGE, Language, Settings
from kb_assets.sources.location import DEMO, Origin, locate
from kb_assets.sources.port import SourceOptions

_CONTROL = queries("control")
# Covers a transaction that commits long after its timestamp, and the hour that repeats when clocks go back.
_OVERLAP = timedelta(hours=2)
_LONGEST_WAIT_FOR_STEPS = timedelta(minutes=5)


def recorded_base(database: Database) -> Any:
    """The row of `controle.base`, or None before the first load. It creates nothing."""
    try:
        with database.connect(Role.JOB) as job:
            return one(job, _CONTROL["base"])
    except KbError as error:
        if error.code != "no_base":
            raise
        return None


def origin_for(base: Any, source: str | None, options: SourceOptions | None = None) -> Origin | None:
    """What was asked for, else what `base` records. The same source with no options keeps its recorded ones."""
    if not (source or base):
        return None
    location = locate(source) if source else base.fonte
    if options and options != SourceOptions():
        return Origin(location, options)
    return Origin.recorded(base) if base and base.fonte == location else Origin(location)


def language_for(base: Any, settings: Settings, location: str) -> Language:
    """The language of this load. Also refuses a load that would mix two bases."""
    if location == DEMO:
        if base and base.fonte != DEMO:
            raise KbError("base_in_use", "This home holds a real base. Run the demo with another KB_HOME.")
        return "portuguese"
    if not base or base.fonte == DEMO:
        return settings.language or DEFAULT_LANGUAGE
    if settings.language not in (None, base.idioma):
        raise KbError(
            "language_is_fixed", f"This base is in {base.idioma}. Unset KB_LANGUAGE, or use another KB_HOME."
        )
    language: Language = base.idioma
    return language


def changes_since(base: Any, origin: Origin) -> datetime | None:
    """The moment from which changes must be read, if the base has followed this same source."""
    if base and base.marca_dagua and base.conferida_em and Origin.recorded(base) == origin:
        since: datetime = base.marca_dagua - _OVERLAP
        return since
    return None


def new_mark(job: Connection, settings: Settings, last_seen: str | None) -> tuple[str | None, bool]:
    """The source's mark if it differs from the one last read, and whether to read the source now."""
    base = one(job, _CONTROL["base"])
    if not base:
        return None, False
    source = Origin.recorded(base).open(settings)
    mark = source.mark(base.sinal_desde)
    if mark == base.sinal and base.conferida_em and not scope_changed(base, settings):
        job.execute(_CONTROL["seen_unchanged"])
        return None, False
    # A file that has moved since the last look may still be being written.
    return mark, (source.knows_changes or mark == last_seen) and not _steps_come_first(job, base)


def _steps_come_first(job: Connection, base: Any) -> bool:
    """On a busy desk, reading at every change would keep the later steps from ever having their turn."""
    if datetime.now(UTC) - base.lida_em > _LONGEST_WAIT_FOR_STEPS or planner.latest_run(job).falha:
        return False
    return bool(planner.next_tasks(job, one(job, _CONTROL["latest_rules"]).versao))
