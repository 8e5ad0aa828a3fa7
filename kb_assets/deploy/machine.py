"""The accounts and folders of a deployment: what the job writes, and what the other accounts see."""

import hashlib
import os
import pwd
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import kb_assets
from kb_assets.db.packages import cache_folder
from kb_assets.errors import KbError
from kb_assets.files import SHIPPED
from kb_assets.settings import Settings
from kb_assets.web.handover import server_settings

_NAME = re.compile(r"[a-z][a-z0-9-]{0,19}")
_ACCOUNT = re.compile(r"[a-z_][a-z0-9_-]{0,30}")
# systemd, sysusers, nginx and the shell each quote in their own way, so what would need quoting is refused.
_PATH = re.compile(r"/[\w./+@-]*")
_WRITTEN_BY_THE_JOB = ("KB_BACKUP_DIR", "KB_BACKUP_SCRATCH_DIR")
_READ_BY_THE_SERVER = ("KB_OFFLINE_DIR", "KB_PRETRAINED_DIR")
# Every other folder of / may hold a source or a backup. The units' own options close /home, /root and /tmp.
_SYSTEM = re.compile(r"bin|boot|dev|etc|home|lib\w*|nix|opt|proc|root|run|sbin|snap|sys|tmp|usr|var")
_NEVER_HIDDEN = {Path(each) for each in ("/", "/etc", "/run", "/usr", "/var", "/var/log", "/tmp", "/var/tmp")}
_ROLES = ("server", "dagster", "daemon", "whatsapp", "proxy")


def safe_path(path: Path | str, what: str) -> Path:
    """Give the path in full, but not through its links, which a certificate's renewal moves."""
    whole = os.path.abspath(path)  # noqa: PTH100
    if not _PATH.fullmatch(whole) or len(whole) > 1000:
        raise KbError(
            "bad_path",
            f"{what} ({whole[:200]!r}) cannot go into a unit. Use a path of letters, digits and . _ - + @ /.",
        )
    return Path(whole)


def settings_digest(settings: Settings) -> str:
    """Sum up the settings that the written files depend on, so that a change cannot go unnoticed."""
    given = settings.environment()
    names = ("KB_PUBLIC_URL", "KB_ATTACHMENTS_DIR", *_WRITTEN_BY_THE_JOB, *_READ_BY_THE_SERVER)
    facts = [_dagster_needs_network(settings), *map(given.get, names)]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _dagster_needs_network(settings: Settings) -> bool:
    return bool(settings.database_url or settings.broker_url)


@dataclass(frozen=True)
class Machine:
    name: str
    account: str  # The job's.
    python: Path
    python_path: list[Path]
    folder: Path  # Where .env is.
    home: Path
    cache: Path
    programs: list[Path]
    written: list[Path]  # By the job, beside the home and the cache.
    scratch: Path | None
    hidden: list[Path]  # From the other accounts, whatever their modes say.
    models: list[Path]  # What the server is shown again.
    dagster_needs_network: bool
    digest: str

    @classmethod
    def of(cls, settings: Settings, name: str, account: str | None) -> Self:
        account = pwd.getpwuid(os.geteuid()).pw_name if account is None else account
        _check_names(name, account)
        folder, home = safe_path(Path.cwd(), "The working folder"), safe_path(settings.home, "KB_HOME")
        if folder in _NEVER_HIDDEN:
            raise KbError(
                "bad_usage", f"Run `kb deploy` in the job's own folder, with .env, not in {folder}."
            )
        written = _folders(settings.environment(), _WRITTEN_BY_THE_JOB)
        _check_not_temporary(written)
        private = [folder, home, *written, *_folders(settings.environment(), ("KB_ATTACHMENTS_DIR",))]
        programs, models = _programs(), _folders(server_settings(settings), _READ_BY_THE_SERVER)
        shown = {*_NEVER_HIDDEN, *programs, *models}
        paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
        return cls(
            name=name,
            account=account,
            python=safe_path(sys.executable, "Python"),
            python_path=[safe_path(each, "PYTHONPATH") for each in paths if each],
            folder=folder,
            home=home,
            cache=safe_path(cache_folder(), "The cache"),
            programs=programs,
            written=written,
            scratch=settings.backup_scratch_dir,
            hidden=_outermost([each for each in (*_data_folders(), *private) if each not in shown]),
            models=models,
            dagster_needs_network=_dagster_needs_network(settings),
            digest=settings_digest(settings),
        )


def _check_names(name: str, account: str) -> None:
    if not _NAME.fullmatch(name):
        raise KbError("bad_usage", "--name takes up to 20 lower-case letters, digits and hyphens, as in kb.")
    taken = {"root", "nobody", *(f"{name}-{role}" for role in _ROLES)}
    if account in taken or not _ACCOUNT.fullmatch(account):
        raise KbError(
            "bad_usage",
            f"The job cannot run as {account[:40]!r}. Run `kb deploy` under the account that owns the home, "
            "or name it with --account.",
        )


def _check_not_temporary(folders: list[Path]) -> None:
    for folder in folders:
        if folder.is_relative_to("/tmp") or folder.is_relative_to("/var/tmp"):
            raise KbError(
                "bad_path",
                f"Each service has a /tmp and a /var/tmp of its own, and would not see {folder}. "
                f"Put {' and '.join(_WRITTEN_BY_THE_JOB)} elsewhere.",
            )


def _folders(variables: dict[str, str], names: tuple[str, ...]) -> list[Path]:
    return [safe_path(variables[name], name) for name in names if name in variables]


def _programs() -> list[Path]:
    """Give Python and the product, but not the rest of a checkout, which may hold .env and the home."""
    shipped = [SHIPPED / name for name in ("sql", "dagster.yaml", "workspace.yaml")]
    places = [Path(sys.prefix), Path(sys.base_prefix), Path(kb_assets.__file__).parent, *shipped]
    found = _outermost([safe_path(each, "The installation") for each in places])
    return [each for each in found if not each.is_relative_to("/usr")]


def _data_folders() -> list[Path]:
    found = [*Path("/").iterdir(), Path("/var/backups"), Path("/var/www")]
    return [
        each
        for each in found
        if each.is_dir() and not each.is_symlink() and _PATH.fullmatch(str(each))
        if not _SYSTEM.fullmatch(each.name) and not each.name.startswith(".")
    ]


def _outermost(paths: list[Path]) -> list[Path]:
    return sorted({path for path in paths if not set(path.parents) & set(paths)})
