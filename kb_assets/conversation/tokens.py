"""The chat page's token: good for one conversation, for a day, and while the key that made it is."""

import secrets
from datetime import datetime, timedelta

from pydantic import BaseModel

from kb_assets.conversation.channel import Channel, require_customer
from kb_assets.db.queries import queries
from kb_assets.serving.keys import Caller, digest

PREFIX = "kbc_"
_SQL = queries("conversation")
_LIFE = timedelta(days=1)


class Pass(BaseModel):
    conversation: str
    token: str
    expires_at: datetime
    page: str  # The chat page's address on this server.


def mint(channel: Channel, client: str | None, name: str, key: str | None) -> Pass:
    """Make a page token, which replaces the last one, and the conversation too if it is new."""
    token = PREFIX + secrets.token_urlsafe(32)
    with channel.sessions.session() as session:
        store = channel.open(session, require_customer(client), name)
        until = store.set_token(digest(token), digest(key) if key else None, _LIFE)
    # A browser sends the part after # to no server.
    return Pass(conversation=name, token=token, expires_at=until, page=f"/chat#{name}/{token}")


def caller_of(channel: Channel, name: str, token: str) -> Caller | None:
    """A token's holder goes by the name of the key that made it."""
    with channel.sessions.session() as session:
        found = session.service.all(tuple[str, str, str], _SQL["token_holder"], {"digest": digest(token)})
    return next((Caller(made_by, client) for opens, client, made_by in found if opens == name), None)
