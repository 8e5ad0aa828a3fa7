"""Runs a command with a unit's view of the files. Start it under `unshare --mount`, so that no mount outlives it.

Its first argument lists the mounts in JSON: a place, its source (null for an empty folder), and if it is writable.
"""

import ctypes
import json
import os
import signal
import sys
from pathlib import Path

_READ_ONLY, _REMOUNT, _BIND = 1, 32, 4096
_LIBC = ctypes.CDLL(None, use_errno=True)


def mount(source, place, flags, kind=None, options=None):
    if _LIBC.mount(source.encode(), place.encode(), kind, flags, options):
        raise OSError(ctypes.get_errno(), "mount failed", place)


def main(mounts, folder, *command):
    mounts = sorted(json.loads(mounts), key=lambda each: Path(each[0]).parts)
    opened = {source: os.open(source, os.O_PATH) for _, source, _ in mounts if source}
    umask = os.umask(0o022)
    for place, source, _ in mounts:
        held = source and f"/proc/self/fd/{opened[source]}"
        if not Path(place).exists():
            is_file = held and Path(held).is_file()
            (Path(place).parent if is_file else Path(place)).mkdir(parents=True, exist_ok=True)
            if is_file:
                Path(place).touch()
        if held:
            mount(held, place, _BIND)
        else:
            mount("tmpfs", place, 0, b"tmpfs", b"mode=1777" if place == "/tmp" else b"mode=755")
    for place in ["/", *(place for place, _, is_writable in mounts if not is_writable)]:
        mount("none", place, _REMOUNT | _BIND | _READ_ONLY)
    os.umask(umask)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell's background job ignores it. A service does not.
    os.chdir(folder)
    os.execv(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
