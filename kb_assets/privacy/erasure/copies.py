"""The files that answer access requests. They are in the job's home, and no route serves them."""

import html
import re
import time
from collections.abc import Iterable
from pathlib import Path

from kb_assets.cleaning.suppression import Suppression
from kb_assets.files import write_private
from kb_assets.pipeline.step import Counts
from kb_assets.settings import Settings

DAYS = 30
_TICKETS = re.compile(r"<!-- tickets:([-\d ]*)-->\n\Z")
_MARKUP = re.compile(r"<style>.*?</style>|<[^>]*>", re.DOTALL)


def write(settings: Settings, receipt: str, page: str, tickets: Iterable[int]) -> Path:
    """`tickets` are those that the page names, so that the erasure of one of them finds it."""
    file = settings.copies_folder / f"{receipt}.html"
    write_private(file, f"{page}\n<!-- tickets: {' '.join(map(str, tickets))} -->\n")
    return file


def erase(settings: Settings, suppression: Suppression, *, act: bool) -> Counts:
    """Count the copies that show someone or some ticket on the list, and with `act` delete them."""
    found = [file for file in _files(settings) if _shows(file, suppression)]
    for file in found if act else ():
        file.unlink(missing_ok=True)
    return {"copies_deleted": len(found)} if found else {}


def expire(settings: Settings) -> None:
    for file in _files(settings):
        if file.stat().st_mtime < time.time() - DAYS * 86_400:
            file.unlink(missing_ok=True)


def _files(settings: Settings) -> list[Path]:
    """The draft that a killed run leaves counts too."""
    return [file for file in settings.copies_folder.glob("*") if file.is_file()]


def _shows(file: Path, suppression: Suppression) -> bool:
    page = file.read_text(encoding="utf-8", errors="replace")
    tickets = listed[1].split() if (listed := _TICKETS.search(page)) else []
    if any(suppression.has_ticket(int(ticket)) for ticket in tickets):
        return True
    return any(suppression.find_in_ticket([html.unescape(part) for part in _MARKUP.split(page)]))
