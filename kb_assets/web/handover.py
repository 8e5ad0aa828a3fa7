"""`kb serve` becomes the server under a new environment, so that no other credential comes along."""

import os
import sys
from typing import NoReturn

from pydantic import BaseModel

from kb_assets.db.serving import Logins
from kb_assets.settings import Settings

VARIABLE = "KB_SERVING"
_WITHHELD = (
    "KB_DATABASE_URL",
    "KB_SOURCE_URL",
    "KB_HELPDESK_URL",
    "KB_BROKER_URL",
    "KB_WEBHOOK_URL",
    "KB_WEBHOOK_SECRET",
    "KB_WHATSAPP_TOKEN",
)


class Handover(BaseModel):
    logins: Logins
    host: str
    port: int
    link_key: str | None  # The digest of the sign-in link's key, in hexadecimal.
    has_webhook: bool = False  # Its address is withheld.
    socket: str | None = None  # A Unix socket to listen on, in place of the host and the port.


def server_settings(settings: Settings) -> dict[str, str]:
    """Give the settings that the server may hold, as variables."""
    return {
        name: value
        for name, value in settings.environment().items()
        if name not in _WITHHELD and not name.startswith("KB_BACKUP_")
    }


def become_server(settings: Settings, handover: Handover) -> NoReturn:
    inherited = {
        name: value for name, value in os.environ.items() if not name.upper().startswith(("KB_", "PG"))
    }
    environment = {**inherited, **server_settings(settings), VARIABLE: handover.model_dump_json()}
    sys.stdout.flush()
    os.execve(sys.executable, [sys.executable, "-P", "-m", "kb_assets.web"], environment)
