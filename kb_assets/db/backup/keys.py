"""The keys of encrypted backups, in age's own format. No error repeats a key, or what was given as one."""

import stat
from datetime import UTC, datetime
from pathlib import Path

from pyrage import IdentityError, RecipientError
from pyrage.x25519 import Identity, Recipient

from kb_assets.errors import KbError
from kb_assets.files import write_private
from kb_assets.settings import SECRET_BACKUP_KEY, Settings

_LARGEST_FILE = 1 << 20


def add(file: Path, *, rotate: bool) -> str:
    """Add a new key to the end of the file, and give its public half. No key is ever taken out."""
    if file.exists() and not rotate:
        raise KbError(
            "backup_key_exists", f"{file} exists. Pass --rotate to add a key to it, or choose another file."
        )
    earlier = ""
    if rotate:
        identities(file)
        earlier = file.read_text(encoding="utf-8").rstrip() + "\n\n"
    key = Identity.generate()
    heading = f"# created: {datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}\n# public key: {key.to_public()}"
    write_private(file.resolve(), f"{earlier}{heading}\n{key}\n")
    return str(key.to_public())


def identities(file: Path | None) -> list[Identity]:
    """Give the file's secret keys, oldest first."""
    if not file:
        raise KbError(
            "backup_key_missing",
            "The backup is encrypted, and there is no key; nothing was changed. "
            "Name the key's file in KB_BACKUP_KEY_FILE or --key.",
        )
    if SECRET_BACKUP_KEY in str(file).upper():
        raise KbError("bad_backup_key", "Give the path of the key's file, and not the key itself.")
    if not file.is_file():
        raise KbError(
            "backup_key_missing", f"There is no key file {file}; nothing was changed. Put your copy there."
        )
    try:
        with file.open("rb") as stream:
            lines = [line.strip() for line in stream.read(_LARGEST_FILE).decode("utf-8-sig").splitlines()]
        found = [Identity.from_str(line) for line in lines if line and not line.startswith("#")]
    except (IdentityError, UnicodeDecodeError):
        found = []
    if not found:
        raise KbError(
            "bad_backup_key",
            f"{file} is not a key file; nothing was changed. It must have only comments and whole lines that "
            f"begin with {SECRET_BACKUP_KEY}1, as `kb db key` writes them.",
        )
    return found


def recipients(settings: Settings) -> list[Recipient]:
    """Give the public keys that a new backup is encrypted to. With none, encryption is off."""
    found = []
    for place, text in enumerate((settings.backup_recipients or "").replace(",", " ").split(), 1):
        try:
            found.append(Recipient.from_str(text))
        except RecipientError:
            raise KbError(
                "bad_setting",
                f"KB_BACKUP_RECIPIENTS: entry {place} is not a public key. Each begins with age1.",
            ) from None
    if settings.backup_recipients and not found:
        raise KbError("bad_setting", "KB_BACKUP_RECIPIENTS names no public key. Add one, or unset it.")
    if file := settings.backup_key_file:
        found.append(identities(file)[-1].to_public())
        if file.stat().st_mode & stat.S_IROTH:
            raise KbError("backup_key_exposed", f"Every account can read {file}. Run `chmod 600` on it.")
    return found


def check_apart(file: Path | None, folder: Path | None, *, or_below: bool = True) -> None:
    """Refuse a key that whoever gets the backups would get with them."""
    if file and folder and folder.resolve() in file.resolve().parents[: None if or_below else 1]:
        raise KbError(
            "backup_key_exposed",
            f"The key would be in {folder.resolve()}, with the backups. Use another folder for one of them.",
        )
