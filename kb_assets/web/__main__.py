"""The server, which `kb serve` becomes: one process alone, or a supervisor that starts this module again for each.

The application is imported late, since the supervisor has no use for it.
"""

import gc
import logging
import os
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import uvicorn

from kb_assets.db.serving import ServingDatabase
from kb_assets.errors import without_text
from kb_assets.serving import sizing
from kb_assets.serving.shared import Shared
from kb_assets.settings import Settings
from kb_assets.web.handover import VARIABLE, Handover
from kb_assets.web.link import Link
from kb_assets.web.supervisor import Supervisor
from kb_assets.web.traffic import Traffic

if TYPE_CHECKING:
    from fastapi import FastAPI

_LOG = logging.getLogger("kb")
_TICKS_A_SECOND = 10  # Of uvicorn's main loop.


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    handover = Handover.model_validate_json(os.environ[VARIABLE])
    database = ServingDatabase(Settings(_env_file=None), handover.logins)
    if sys.argv[1:]:
        _serve_as_one_of_several(database, handover, *map(int, sys.argv[1:]))
        return
    try:
        processes = database.settings.server_processes or _processes_that_fit(database)
        app = _warm_app(database, handover, runs_jobs=True) if processes == 1 else None
    except Exception as error:
        sys.exit(f"kb: {without_text(error)}")
    if app:
        uvicorn.run(app, **_options(handover))
    elif failure := Supervisor(uvicorn.Config("", **_options(handover))).run(processes):
        sys.exit(f"kb: {failure}")


def _processes_that_fit(database: ServingDatabase) -> int:
    room = sizing.room_for(database)
    processes, bound = sizing.fitting(room)
    if bound:
        _LOG.warning(
            "The server uses %d of %d cores, since %s has no room for more. KB_SERVER_PROCESSES overrules that.",
            *(processes, room.cores, bound),
        )
    return processes


def _serve_as_one_of_several(
    database: ServingDatabase, handover: Handover, seat: int, listening: int, pipe: int
) -> None:
    link = Link(pipe)
    supervisor, wakers = link.to(Supervisor), list[Callable[[str], None]]()
    threading.Thread(target=_follow_supervisor, args=[wakers], daemon=True).start()
    sizes = sizing.FURTHER if seat else sizing.FIRST
    try:
        app = _warm_app(
            database, handover, not seat, sizes=sizes, shared=link.to(Shared), traffic=link.to(Traffic)
        )
    except Exception as error:
        supervisor.note_failure(seat, str(without_text(error)))
        sys.exit(1)
    wakers.append(app.state.wake)
    app.state.wake = supervisor.wake

    class Watched(uvicorn.Server):
        async def on_tick(self, counter: int) -> bool:
            if counter % _TICKS_A_SECOND == 0:
                supervisor.note_serving(seat)
            return await super().on_tick(counter)

    supervisor.note_serving(seat)
    Watched(uvicorn.Config(app, **_options(handover))).run([socket.socket(fileno=listening)])


def _follow_supervisor(wakers: list[Callable[[str], None]]) -> None:
    """Wake the jobs that it names, and end when it does."""
    for line in os.fdopen(0, "rb", buffering=0, closefd=False):
        for wake in wakers:
            wake(line.decode().strip())
    os._exit(1)


def _warm_app(database: ServingDatabase, handover: Handover, runs_jobs: bool, **among: Any) -> "FastAPI":
    from kb_assets.serving.warming import warm
    from kb_assets.web.app import build_app

    link_key = bytes.fromhex(handover.link_key) if handover.link_key else None
    app = build_app(database, link_key, handover.has_webhook, runs_jobs, **among)
    warm(app.state.searchers)
    for route in app.routes:  # FastAPI builds a router's validators when it first tries to match it.
        route.matches({"type": "http", "method": "GET", "path": "/v1/", "headers": []})
    gc.collect()
    gc.freeze()  # Or a full collection would walk the models and the word lists while requests wait.
    return app


def _options(handover: Handover) -> dict[str, Any]:
    return {
        "host": handover.host,
        "port": handover.port,
        "uds": handover.socket,
        "forwarded_allow_ips": "*" if handover.socket else None,  # Only the proxy can open the socket.
        "access_log": False,  # An address can hold whatever a caller types.
        "log_level": "warning",
        "server_header": False,
        "workers": 1,  # Or WEB_CONCURRENCY would have uvicorn start processes that share no limit.
    }


if __name__ == "__main__":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Each core has requests of its own.
    with suppress(KeyboardInterrupt):
        main()
