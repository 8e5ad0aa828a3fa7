"""Downloads files of a known hash from the conda channel and the hub, or from their mirrors.

Only the names of public files are sent. A message shows an address's host alone, since the rest may hold a login.
"""

import base64
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import httpx2

from kb_assets.db.supply.manifest import Item
from kb_assets.errors import KbError

CHANNEL = "conda-forge"
PARTIAL = ".partial"
# A firewall that drops packets shows at the connection. A mirror may be silent while it fetches a file itself.
_TIMEOUT = httpx2.Timeout(300, connect=5)
_ATTEMPTS = 3


@dataclass(frozen=True)
class Remote:
    setting: str
    url: httpx2.URL = field(repr=False)  # Without the login.
    login: dict[str, str] = field(repr=False)  # As headers.

    @property
    def host(self) -> str:
        return self.url.netloc.decode()

    def address(self, path: str = "") -> str:
        return f"{str(self.url).rstrip('/')}/{path}"

    def reach(self, path: str) -> None:
        """Fail at once, and with the cause, where another library would try for minutes and then not tell it."""
        with self._client() as client, client.stream("GET", self.address(path)) as answer:
            if answer.status_code in (401, 403, 407):
                raise self._refused(answer.status_code, path)

    def download(self, items: Sequence[Item], folder: Path) -> None:
        with self._client() as client:
            for item in items:
                self._download(client, item, folder / item.path)

    def _download(self, client: httpx2.Client, item: Item, file: Path) -> None:
        partial = file.with_name(file.name + PARTIAL)
        file.parent.mkdir(parents=True, exist_ok=True)
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                self._resume(client, item, partial)
            except (httpx2.ReadError, httpx2.RemoteProtocolError, httpx2.HTTPStatusError):
                if attempt == _ATTEMPTS:
                    raise
                continue
            if item.is_at(partial):
                partial.replace(file)
                return
            partial.unlink()
        raise KbError(
            "wrong_file",
            f"{file.name} from {self.host} has the wrong SHA-256. Check {self.setting}, and any proxy on the way.",
        )

    def _resume(self, client: httpx2.Client, item: Item, partial: Path) -> None:
        done = partial.stat().st_size if partial.exists() else 0
        if done >= item.size:
            return
        path, rest = item.path.partition("/")[2], {"Range": f"bytes={done}-"} if done else {}
        with client.stream("GET", self.address(path), headers=rest) as answer:
            if answer.is_client_error:
                raise self._refused(answer.status_code, path)
            answer.raise_for_status()
            with partial.open("ab" if answer.status_code == 206 else "wb") as file:
                for chunk in answer.iter_bytes():
                    file.write(chunk)
                    if file.tell() > item.size:
                        return

    @contextmanager
    def _client(self) -> Iterator[httpx2.Client]:
        headers = {"Accept-Encoding": "identity", **self.login}
        try:
            client = httpx2.Client(headers=headers, timeout=_TIMEOUT, follow_redirects=True)
        except OSError:
            raise KbError(
                "bad_setting", "SSL_CERT_FILE must name a readable file of PEM certificates."
            ) from None
        except (ValueError, ImportError, httpx2.InvalidURL):
            raise KbError(
                "bad_setting", "HTTPS_PROXY must look like http://user:password@host:port."
            ) from None
        try:
            with client:
                yield client
        except httpx2.HTTPStatusError as error:
            raise self._refused(
                error.response.status_code, error.request.url.path.rpartition("/")[2]
            ) from None
        except httpx2.HTTPError as error:
            raise self._unreachable(error) from None

    def _refused(self, status: int, path: str) -> KbError:
        remedy = {
            401: f"Check the login in {self.setting}",
            403: f"Check {self.setting} and its login. If a firewall refused it, {_GO_OFFLINE}",
            404: f"Check {self.setting}",
            407: "Check the login in HTTPS_PROXY",
        }.get(status, "Try again later")
        return KbError("download_refused", f"{self.host} answered HTTP {status} for {path}. {remedy}.")

    def _unreachable(self, error: httpx2.HTTPError) -> KbError:
        if isinstance(error, httpx2.ConnectError) and "certificate" in str(error).lower():
            return KbError(
                "untrusted_certificate",
                f"The certificate of {self.host} is not trusted. Set SSL_CERT_FILE to a file with your company's CA.",
            )
        return KbError(
            "no_network",
            f"{self.host} cannot be reached ({type(error).__name__}). "
            f"Check the network, HTTPS_PROXY and {self.setting}; or {_GO_OFFLINE}.",
        )


_GO_OFFLINE = "run `kb fetch FOLDER` on a connected machine and set KB_OFFLINE_DIR to a copy of the folder"


def channel() -> Remote:
    from rattler import Channel

    return _remote("KB_CONDA_URL", Channel(CHANNEL).base_url)


def hub() -> Remote:
    from huggingface_hub import constants, get_token

    return _remote("HF_ENDPOINT", constants.ENDPOINT, get_token())


def download(items: Sequence[Item], folder: Path) -> list[Path]:
    """Give each item's file under `folder`. One that is whole already is kept, and one that was cut is resumed."""
    missing = [item for item in items if not item.is_at(folder / item.path)]
    for prefix, remote in (("conda/", channel), ("hub/", hub)):
        if own := [item for item in missing if item.path.startswith(prefix)]:
            remote().download(own, folder)
    return [folder / item.path for item in items]


def _remote(setting: str, default: str, token: str | None = None) -> Remote:
    try:
        url = httpx2.URL(os.environ.get(setting, "").strip() or default)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    # A slash in a password makes the parser take the user's name for the host.
    if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment or "@" in url.path:
        raise KbError(
            "bad_setting",
            f"{setting} must look like https://user:password@host/path, with the password's signs percent-encoded.",
        )
    login = {"Authorization": f"Bearer {token}"} if token else {}
    if url.userinfo:
        login = {
            "Authorization": f"Basic {base64.b64encode(f'{url.username}:{url.password}'.encode()).decode()}"
        }
    return Remote(setting, url.copy_with(userinfo=b""), login)
