"""Resumes pending turns, each under its own key, on its own route and in its conversation's order."""

from collections import Counter
from datetime import timedelta

from kb_assets.conversation.channel import Channel, open_channel
from kb_assets.conversation.configured import configured_graph
from kb_assets.conversation.store import BUSY, Store
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.pipeline.step import Counts

_SQL = queries("conversation")
_PATIENCE = timedelta(days=1)
_NEGLECT = timedelta(seconds=30)
_FAILURES_IN_A_ROW = 3  # Then the route is taken to be down, and its other turns wait for the next run.


def is_neglected(service: Connection) -> bool:
    """Tell whether a turn is so late that no server can be keeping up with it."""
    return bool(service.first(int, _SQL["due"], {"all": False, "late": _NEGLECT}))


def resume(database: Database, at_once: bool = False, give_up: bool = False) -> Counts:
    with open_channel(database, configured_graph(database.settings)) as channel:
        return resume_on(channel, at_once, give_up)


def resume_on(channel: Channel, at_once: bool = False, give_up: bool = False) -> Counts:
    """Try the pending turns that are due, or all of them `at_once`, and count the outcomes."""
    counts, failures = Counter(resumed=0, still_pending=0, given_up=0), Counter[str]()
    due = {"all": at_once or give_up, "late": timedelta()}
    with channel.sessions.session() as session:
        for number, client in session.service.all(tuple[int, str], _SQL["due"], due):
            store = Store(session, client, number)
            try:
                with store.turn_lock():
                    while turn := next(iter(store.pending()), None):
                        if give_up or turn.age > _PATIENCE:
                            channel.give_up(store, turn, turn.failure or "not read")
                            counts["given_up"] += 1
                        elif failures[turn.via] >= _FAILURES_IN_A_ROW or not (at_once or turn.is_due):
                            break  # Another server may have tried it since the list was read.
                        elif failure := channel.attempt(store, turn, is_late=True):
                            failures[turn.via] += failure == "chat_failed"
                            break
                        else:
                            counts["resumed"] += 1
                            failures[turn.via] = 0
            except KbError as error:
                if error.code not in (BUSY, "not_found"):
                    raise
            counts["still_pending"] += len(store.pending())
    return dict(counts)
