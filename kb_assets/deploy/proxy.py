"""What the TLS proxy is told. Each value is checked here, so that nothing a user types becomes a directive."""

import ipaddress
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from kb_assets.deploy.machine import safe_path
from kb_assets.errors import KbError
from kb_assets.settings import Settings

_LABEL = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
_URL = re.compile(rf"https://(?=[^:/]{{1,200}}(?:[:/]|$))({_LABEL}(?:\.{_LABEL})*)(?::([0-9]{{1,5}}))?/?")
_DAGSTER_PORT = 8443
_SLOWEST_DRAFT_SECONDS = 900


class Site(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, url: str | None, what: str) -> Self:
        found = _URL.fullmatch((url or "").lower())
        if not found or not 0 < (port := int(found[2] or 443)) < 2**16:
            raise KbError(
                "bad_setting", f"Set {what} to an address such as https://kb.example.com, with no path."
            )
        return cls(found[1], port)

    @property
    def authority(self) -> str:
        return self.host if self.port == 443 else f"{self.host}:{self.port}"

    @property
    def origin(self) -> str:
        return f"https://{self.authority}"


@dataclass(frozen=True)
class Proxy:
    page: Site
    dagster: Site
    credentials: dict[str, Path]  # systemd reads these as root, and hands the proxy a copy.
    metrics_from: list[str]
    listen: list[str]
    http_port: int
    slowest_seconds: int
    log_days: int

    @classmethod
    def of(
        cls,
        settings: Settings,
        *,
        certificate: Path,
        key: Path,
        operators: Path | None,
        operator_ca: Path | None,
        dagster_url: str | None,
        metrics_from: list[str],
        listen: list[str],
        http_port: int,
    ) -> Self:
        page = Site.parse(settings.public_url, "KB_PUBLIC_URL in .env")
        beside = Site(page.host, _DAGSTER_PORT)
        dagster = beside if dagster_url is None else Site.parse(dagster_url, "--dagster-url")
        if dagster == page:
            raise KbError(
                "bad_usage",
                "Dagster cannot share the page's origin. Give --dagster-url another host or port.",
            )
        if http_port in (page.port, dagster.port):
            raise KbError("bad_usage", f"Port {http_port} is for HTTPS. Give another --http-port, or 0.")
        files = {"certificate": certificate, "key": key, "operators": operators, "operator-ca": operator_ca}
        return cls(
            page=page,
            dagster=dagster,
            credentials={name: _file(path, f"--{name}") for name, path in files.items() if path},
            metrics_from=[_network(each) for each in metrics_from],
            listen=sorted({_address(each) for each in listen}),
            http_port=http_port,
            slowest_seconds=max(_SLOWEST_DRAFT_SECONDS, int(settings.investigation_seconds) + 60),
            log_days=max(1, settings.activity_lasts),
        )


def _file(path: Path, option: str) -> Path:
    whole = safe_path(path, option)
    try:
        is_file = whole.is_file()
    except PermissionError:  # A key's folder is rightly closed to this account.
        return whole
    if not is_file:
        raise KbError("bad_usage", f"{option}: there is no file {whole}. Make it first.")
    return whole


def _network(text: str) -> str:
    try:
        return str(ipaddress.ip_network(text.replace("%", " ")))  # An IPv6 zone may hold any text.
    except ValueError:
        raise KbError(
            "bad_usage", "--metrics-from takes an IP address or a network, as in 10.0.0.7 or 10.0.0.0/24."
        ) from None


def _address(text: str) -> str:
    try:
        address = ipaddress.ip_address(text.replace("%", " "))
    except ValueError:
        raise KbError("bad_usage", "--listen takes an IP address, as in 10.0.0.5 or ::.") from None
    return f"[{address}]" if address.version == 6 else str(address)
