"""What the job hands to the other accounts: a folder for each, in memory, which only its group can enter."""

import json
import os
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kb_assets.errors import KbError

LOGINS = "KB_LOGINS"  # The variable in which WhatsApp's sender gets its login.
_ENVIRONMENT = "environment.json"


@dataclass(frozen=True)
class Share:
    folder: Path

    def put(self, name: str, content: bytes | None) -> None:
        """Make the file hold this, whole or not at all; None removes it. Its group comes from the folder."""
        path = self.folder / name
        if content is None:
            path.unlink(missing_ok=True)
        elif content != content_of(path):
            with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as draft:
                draft.write(content)
                os.fchmod(draft.fileno(), 0o640)
            Path(draft.name).replace(path)

    def offer(self, variables: dict[str, str]) -> None:
        self.put(_ENVIRONMENT, json.dumps(variables).encode())

    def withdraw(self) -> None:
        self.put(_ENVIRONMENT, None)

    def variables(self) -> dict[str, str]:
        if not (offered := content_of(self.folder / _ENVIRONMENT)):
            raise KbError("base_not_up", "The base's service is not up. Its journal says why.")
        return dict(json.loads(offered))


def content_of(path: Path) -> bytes | None:
    with suppress(FileNotFoundError):
        return path.read_bytes()
    return None


class Shares:
    """The folders that the written tmpfiles.conf makes."""

    def __init__(self, run: Path) -> None:
        self.server, self.dagster = Share(run / "server"), Share(run / "dagster")
        self.whatsapp = Share(run / "whatsapp")
        self.database = run / "database"
        self.cache = run / "cache"  # The server's unit mounts the job's cache here.
        self.journal = self.server.folder / "revocations.jsonl"
        self.workspace = self.dagster.folder / "workspace.yaml"
        self.code_socket = self.dagster.folder / "code.socket"
        self.server_socket = run / "to-server" / "http.socket"
        self.dagster_socket = run / "to-dagster" / "http.socket"
