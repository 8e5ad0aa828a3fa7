"""How many processes serve, and how many connections each keeps."""

from typing import NamedTuple

from kb_assets.db.database import Database
from kb_assets.db.queries import queries
from kb_assets.db.roles import Role
from kb_assets.db.server import MB, machine_memory
from kb_assets.settings import usable_cores

_SQL = queries("monitoring")
READERS_KEPT_OPEN = 4  # For each searcher, however many customers call.
_READERS_OF_STAFF = 2  # Only staff get drafts: one for those with a limit, and one for those without.
_PROBES = 2
_PROCESS_BYTES = 1200 * MB  # With spaCy and the pretrained embedder loaded.
_CONNECTIONS_OF_A_WORKER, _CONNECTIONS_OF_DAGSTER = 5, 20
_POOLERS_POOL = 60  # For each login, in the manual's pgbouncer.ini. No client can ask a pooler for its own.


class Sizes(NamedTuple):
    """The sessions that one process keeps for each use."""

    searches: int
    drafts: int
    turns: int
    whatsapp: int


ALONE = Sizes(searches=4, drafts=4, turns=12, whatsapp=12)
# One search runs while the other waits for the database. Any of several processes may still take all the drafts
# and turns that one alone would, on connections that it then closes. Only the first answers WhatsApp's senders.
FIRST = Sizes(searches=2, drafts=1, turns=3, whatsapp=ALONE.whatsapp)
FURTHER = FIRST._replace(whatsapp=1)


class Room(NamedTuple):
    cores: int
    memory: int
    connections: int  # Those that loads and Dagster leave.
    is_pooled: bool
    has_whatsapp: bool


def most_connections(processes: int, has_whatsapp: bool) -> tuple[int, int]:
    """Give the most that the server opens as the service, and as all readers together."""
    first = ALONE if processes == 1 else ALONE._replace(searches=FIRST.searches)
    each = [first, *[FURTHER] * (processes - 1)]
    service = sum(s.searches + s.drafts + s.turns + s.whatsapp * has_whatsapp + _PROBES for s in each)
    return service, sum(s.searches * READERS_KEPT_OPEN + s.drafts * _READERS_OF_STAFF for s in each)


def fitting(room: Room) -> tuple[int, str | None]:
    """Give a process for each core, or as many as fit and what there is too little of."""
    for processes in range(2, room.cores + 1):
        service, readers = most_connections(processes, room.has_whatsapp)
        if processes * _PROCESS_BYTES > room.memory / 2:  # The database and the loads need the other half.
            return processes - 1, "this machine's memory"
        if service + readers > room.connections:
            return processes - 1, "PostgreSQL's max_connections"
        if room.is_pooled and service > _POOLERS_POOL:
            return processes - 1, f"a pooler's pool of {_POOLERS_POOL}"
    return room.cores, None


def room_for(database: Database) -> Room:
    settings = database.settings
    with database.connect(Role.SERVICE) as service:
        connections, is_pooled = service.one(int, _SQL["connections_allowed"]), service.is_pooled
    connections -= _CONNECTIONS_OF_A_WORKER * settings.workers + _CONNECTIONS_OF_DAGSTER
    return Room(usable_cores(), machine_memory(), connections, is_pooled, bool(settings.whatsapp_app_secret))
