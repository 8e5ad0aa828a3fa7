"""What a new machine needs besides the dump. Only an encrypted backup carries it, since the erasure key is there."""

from kb_assets.db import erasure_list, revocations
from kb_assets.files import write_private
from kb_assets.settings import Settings

Files = dict[str, bytes]
NAMES = _KEY, _LIST, _JOURNAL = "erasure.key", "erasures.jsonl", "revocations.jsonl"


def gather(settings: Settings) -> Files:
    files = {name: (settings.home / name).read_bytes() for name in NAMES if (settings.home / name).exists()}
    if secret := erasure_list.home_secret(settings):
        files[_KEY] = secret.encode()
    return files


def put_back(settings: Settings, files: Files) -> None:
    """Add to the home what it lacks. Nothing of its own is replaced."""
    if _JOURNAL in files:
        revocations.merge(settings, files[_JOURNAL])
    secret, own = files.get(_KEY, b"").decode().strip(), erasure_list.home_secret(settings)
    if not secret or own not in (None, secret):
        return  # The list is of no use under another key.
    if own is None:
        write_private(settings.key_file, secret)
    listed = erasure_list.read_file(settings.erasures_file)
    receipts = {each.receipt for each in listed}
    if lacking := [
        each for each in erasure_list.parse(files.get(_LIST, b"")) if each.receipt not in receipts
    ]:
        erasure_list.write_file(settings.erasures_file, [*listed, *lacking])
