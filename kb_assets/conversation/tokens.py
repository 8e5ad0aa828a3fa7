"""The chat page's token: good for one conversation, for a day, and while the key that made it is."""

import secrets
from datetime import datetime, timedelta

from pydantic import BaseModel

from kb_assets.conversation.channel import Channel, tenant
from kb_assets.db.queries import one, queries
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
    """Makes the conversation if need be. A new token replaces the last."""
    token = PREFIX + secrets.token_urlsafe(32)
    with channel.lines.line() as line:
        store = channel.open(line, tenant(client), name)
        until = store.set_token(digest(token), digest(key) if key else None, _LIFE)
    # A browser sends the part after # to no server.
    return Pass(conversation=name, token=token, expires_at=until, page=f"/chat#{name}/{token}")


def caller_of(channel: Channel, name: str, token: str) -> Caller | None:
    with channel.lines.line() as line:
        row = one(line.service, _SQL["token_holder"], {"digest": digest(token)})
    return Caller("conversation", row.cliente) if row and row.nome == name else None
