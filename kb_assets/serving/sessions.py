"""The sessions of people who came through the company's sign-in.

No access or refresh token is kept, and the provider's back-channel logout is not received. A person's groups are
therefore those of their sign-in until the session ends.
"""

import secrets
from datetime import datetime, timedelta
from typing import NamedTuple

from kb_assets.db import activity
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.serving import groups, keys
from kb_assets.serving.keys import Caller
from kb_assets.serving.sign_in.account import Account
from kb_assets.settings import Settings
from kb_assets.ticket import tidy

_SQL = queries("sessions")


class _WithoutRole(NamedTuple):
    name: str
    role: str = "none"


class Listed(NamedTuple):
    name: str
    login: str | None
    role: str
    groups: list[str]
    began_at: datetime
    used_at: datetime
    ends_at: datetime


def sign_in(service: Connection, settings: Settings, account: Account) -> str | None:
    """Give a new session's cookie, or None to someone in no mapped group. The log gets either."""
    with service.transaction():
        # The name decides whose a question or a verdict is, so it stays when the provider's changes.
        name = service.first(str, _SQL["logged_name"], {"tag": account.tag}) or account.name
        if not (caller := groups.caller_of(service, name, account.groups)):
            activity.record(service, _WithoutRole(name), "session.refuse")
            return None
        service.execute(_SQL["drop_expired"])
        activity.record(service, caller, "session.begin")
        return begin(service, settings, name, account)


def begin(service: Connection, settings: Settings, name: str, account: Account) -> str:
    token = secrets.token_urlsafe(32)
    person = {"name": name, "login": account.login, "groups": account.groups, "id_token": account.id_token}
    terms = {
        "issuer": settings.oidc_issuer,
        "idle": timedelta(minutes=settings.session_idle_minutes),
        "life": timedelta(hours=settings.session_hours),
    }
    service.execute(_SQL["begin"], {"digest": keys.digest(token), **person, **terms})
    return token


def caller_of(service: Connection, settings: Settings, token: str, attended: bool) -> Caller | None:
    """Every request asks, so that a sign-out or a change of a group's mapping holds at once.

    Only an `attended` request puts off the idle end, or a page that polls would never reach it.
    """
    asked = {"digest": keys.digest(token), "issuer": settings.oidc_issuer, "attended": attended}
    holder = service.first(tuple[str, list[str]], _SQL["holder"], asked)
    return groups.caller_of(service, *holder) if holder else None


def sign_out(service: Connection, token: str) -> str | None:
    """End a session, and give the ID token that began it."""
    with service.transaction():
        ended = service.first(tuple[str, list[str], str | None], _SQL["end"], {"digest": keys.digest(token)})
        if not ended:
            return None
        name, member_of, id_token = ended
        activity.record(service, _actor(service, name, member_of), "session.end")
        return id_token


def end_for(database: Database, who: str | None) -> dict[str, int]:
    """End the sessions of one person, or with None of everyone, and count them by name."""
    with database.connect(Role.JOB) as job, job.transaction():
        ended = dict(job.all(tuple[str, int], _SQL["end_for"], {"who": who and tidy(who)}))
        if who is not None and not ended:
            raise KbError("no_session", "Nobody with that login has a session. See `kb sessions list`.")
        for name in ended:
            activity.record(job, activity.operator(), "session.revoke", subject=name)
    return ended


def listing(database: Database) -> list[Listed]:
    with database.connect(Role.SERVICE) as service:
        rows = service.all(tuple[str, str | None, list[str], datetime, datetime, datetime], _SQL["listing"])
        return [
            Listed(name, login, _actor(service, name, member_of).role, member_of, began, used, ends)
            for name, login, member_of, began, used, ends in rows
        ]


def _actor(service: Connection, name: str, member_of: list[str]) -> activity.Actor:
    return groups.caller_of(service, name, member_of) or _WithoutRole(name)
