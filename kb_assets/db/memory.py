"""Amounts of memory: how much this machine gives its processes, and how PostgreSQL writes one."""

import os
import re
from pathlib import Path

from kb_assets.errors import KbError

MB = 1024**2
GB = 1024**3
_UNITS = {"t": 1024**4, "g": GB, "m": MB, "k": 1024}
_AMOUNT = re.compile(r"\s*(\d{1,12}(?:[.,]\d{1,2})?)\s*([tgmk])(?:i?b)?\s*", re.IGNORECASE)
# The folder and the file that hold a limit, by the controller's name: empty under cgroup v2.
_LIMITS = {"": ("", "memory.max"), "memory": ("memory", "memory.limit_in_bytes")}


def of_machine(root: Path = Path("/")) -> int:
    """The physical memory, or the tightest limit of this process's cgroup and those above it."""
    amounts = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controller, group = line.split(":", 2)
        if controller in _LIMITS:
            mount, file = _LIMITS[controller]
            own = Path(group.lstrip("/"))
            limits = (_read(root / "sys/fs/cgroup" / mount / each / file) for each in (own, *own.parents))
            amounts += [int(limit) for limit in limits if limit.isdecimal()]
    return min(amounts)


def parse(text: str) -> int:
    if not (amount := _AMOUNT.fullmatch(text)):
        raise KbError("bad_memory", "That is not an amount of memory. Write it with its unit, as in 16GB.")
    return int(float(amount[1].replace(",", ".")) * _UNITS[amount[2].lower()])


def spell(amount: int) -> str:
    unit, size = next((pair for pair in (("GB", GB), ("MB", MB)) if amount % pair[1] == 0), ("kB", 1024))
    return f"{amount // size}{unit}"


def _read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8").strip()
    except OSError:
        return ""
