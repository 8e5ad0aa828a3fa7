"""The base's service, under the job's account. It opens the base, and keeps the other accounts' shares current."""

import os
import signal
import socket
import threading
from contextlib import ExitStack
from pathlib import Path

from kb_assets.conversation.configured import checked_graph
from kb_assets.db import revocations
from kb_assets.db.database import Database
from kb_assets.db.roles import Role
from kb_assets.db.serving import SERVING_ROLES, Logins
from kb_assets.defs import processes
from kb_assets.defs.build import migrate_instance
from kb_assets.defs.cluster.worker import check_broker
from kb_assets.deploy.machine import settings_digest
from kb_assets.deploy.shares import LOGINS, Share, Shares, content_of
from kb_assets.errors import KbError
from kb_assets.serving.sign_in.registration import registration_of
from kb_assets.settings import NETWORK_VARIABLES, Settings
from kb_assets.web.handover import VARIABLE, Handover, server_settings

_PAUSE_SECONDS = 0.5
# These may be in the job's folder, which the other accounts cannot see.
_COPIED_FILES = {"KB_CONVERSATION_GRAPH": "conversation.toml", "SSL_CERT_FILE": "authority.pem"}


class Keeper:
    def __init__(self, database: Database, shares: Shares) -> None:
        self._database, self._settings, self._shares = database, database.settings, shares
        self._journal_size = -1
        self._logins: list[dict[str, str]] = []

    def open(self) -> None:
        """Bring the base to this release, and give each account what it needs."""
        self._database.create()
        migrate_instance(self._database)
        self._database.connect(Role.DAGSTER).close()
        logins = Logins.of(self._database)
        self._logins = self._saved_logins()
        self._shares.journal.touch()
        self._shares.journal.chmod(0o660)
        self.refresh()
        self._offer_to_dagster()
        self._offer_to_the_server(logins)
        self._offer_to_the_sender()

    def refresh(self) -> None:
        """Copy what may change while the server runs, and take in what it has noted."""
        for file in (self._settings.rules_file, self._settings.key_file):
            self._shares.server.put(file.name, content_of(file))
        self._shares.whatsapp.put(self._settings.rules_file.name, content_of(self._settings.rules_file))
        if (size := self._shares.journal.stat().st_size) != self._journal_size:
            revocations.adopt(self._settings, self._shares.journal)
            self._journal_size = size
        if self._saved_logins() != self._logins:
            raise KbError(
                "logins_changed", "A restore changed the base's logins, so the services start again."
            )

    def _saved_logins(self) -> list[dict[str, str]]:
        return [self._database.limited_login(role) for role in (*SERVING_ROLES, Role.DAGSTER)]

    def _offer_to_dagster(self) -> None:
        share, settings = self._shares.dagster, self._settings
        share.put("dagster.yaml", content_of(settings.home / "dagster" / "dagster.yaml"))
        share.put(self._shares.workspace.name, processes.workspace(str(self._shares.code_socket)).encode())
        url = self._database.dagster_url(self._database.limited_login(Role.DAGSTER))
        broker = {"KB_BROKER_URL": settings.broker_url.get_secret_value()} if settings.broker_url else {}
        share.offer({"DAGSTER_HOME": str(share.folder), "KB_DAGSTER_URL": url, **broker, **processes.QUIET})

    def _offer_to_the_server(self, logins: Logins) -> None:
        share, settings = self._shares.server, self._settings
        handover = Handover(
            logins=logins,
            host="",
            port=0,
            socket=str(self._shares.server_socket),
            link_key=None,
            has_webhook=bool(settings.webhook_url),
        )
        variables = {**_network(), **server_settings(settings), VARIABLE: handover.model_dump_json()}
        variables |= {"KB_HOME": str(share.folder), "KB_CACHE_DIR": str(self._shares.cache)}
        # This server cannot write the cache, so it downloads nothing.
        for login in ("KB_CONDA_URL", "HF_TOKEN"):
            variables.pop(login, None)
        _offer_with_files(share, variables)

    def _offer_to_the_sender(self) -> None:
        share, logins = self._shares.whatsapp, Logins.of(self._database, [Role.SERVICE])
        variables = {name: value for name, value in _network().items() if not name.startswith("HF_")}
        variables |= {"KB_HOME": str(share.folder), "KB_WHATSAPP_URL": self._settings.whatsapp_url}
        _offer_with_files(share, {**variables, LOGINS: logins.model_dump_json()})


def _network() -> dict[str, str]:
    return {name: os.environ[name] for name in NETWORK_VARIABLES if name in os.environ}


def _offer_with_files(share: Share, variables: dict[str, str]) -> None:
    for name, copy in _COPIED_FILES.items():
        if name in variables:
            share.put(copy, Path(variables[name]).read_bytes())
            variables[name] = str(share.folder / copy)
    share.offer(variables)


def keep(settings: Settings, shares: Shares, digest: str) -> None:
    """Run until SIGTERM. A failure ends the service, and systemd starts it again with those that depend on it."""
    _check(settings, digest)
    database, stopping = Database(settings), threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    keeper = Keeper(database, shares)
    with ExitStack() as stack:
        if database.server:
            stack.enter_context(database.server.kept(shares.database))
        stack.callback(shares.server.withdraw)
        stack.callback(shares.dagster.withdraw)
        stack.callback(shares.whatsapp.withdraw)
        keeper.open()
        _say_ready()
        while not stopping.wait(_PAUSE_SECONDS):
            keeper.refresh()
            if database.server:
                database.server.start()  # After an update or a crash. The other services connect again.
        keeper.refresh()


def _check(settings: Settings, digest: str) -> None:
    if digest != settings_digest(settings):
        raise KbError(
            "deploy_outdated",
            "The page's address, the kind of database or a folder has changed in .env since the units were written. "
            "Run `kb deploy` again, and install its files.",
        )
    checked_graph(settings)
    registration_of(settings)
    if settings.broker_url:
        check_broker(settings)


def _say_ready() -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
            manager.sendto(b"READY=1", f"\0{address[1:]}" if address.startswith("@") else address)
