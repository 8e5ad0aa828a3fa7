"""What .env holds. It is all that the services know, since they inherit nothing from the operator's shell."""

import os

from dotenv import dotenv_values

from kb_assets.errors import KbError
from kb_assets.settings import ENV_FILE, NETWORK_VARIABLES, Settings

_TOKEN = "KB_WHATSAPP_TOKEN"
_IN_THE_UNITS = ("KB_HOME", "KB_CACHE_DIR")


def demand_saved_settings() -> None:
    saved, known = _saved(), tuple(f"KB_{name.upper()}" for name in Settings.model_fields)
    if _TOKEN in saved or os.environ.get(_TOKEN):
        raise KbError(
            "bad_setting",
            f"Only WhatsApp's sender may hold {_TOKEN}. Take it out of .env and this shell, "
            "and put it in /etc/kb/whatsapp-token, as docs/how-to/go-to-production.md shows.",
        )
    for name, value in sorted((name.upper(), value) for name, value in os.environ.items()):
        if value and name.startswith(known) and name not in _IN_THE_UNITS and saved.get(name) != value:
            raise KbError(
                "setting_not_saved",
                f"{name} is set in this shell, and the services read only .env. Put it there.",
            )


def unsaved_network_variables() -> list[str]:
    return sorted({name.upper() for name in os.environ} & set(NETWORK_VARIABLES) - set(_saved()))


def _saved() -> dict[str, str]:
    return {name.upper(): value for name, value in dotenv_values(ENV_FILE).items() if value}
