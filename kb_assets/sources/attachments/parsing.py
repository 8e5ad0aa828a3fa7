"""A file's text. PDFs and images go to a child process by a pipe, so nothing of them touches the disk."""

import json
import logging
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

from bs4 import UnicodeDammit

from kb_assets.errors import KbError
from kb_assets.sources.attachments.folder import File, Kind
from kb_assets.sources.attachments.outcomes import MOST_SECONDS, Outcome, Skipped

_CHILD = "kb_assets.sources.attachments.child"
# The child gets no setting, since some are credentials.
_INHERITED = ("PATH", "TESSDATA_PREFIX", "LD_LIBRARY_PATH")
# Tried in this order, after any byte-order mark. Latin-1 takes every byte, so no code page is ever guessed.
_ENCODINGS = ("utf-8", "cp1252", "latin-1")
_CONTROLS = re.compile(r"[\0-\x06]")
# What becomes of UTF-8's accents in a file that is only partly UTF-8. No name would be recognised through them.
_GARBLED = re.compile("Ã[\x80-\x9f¡-¼‚ƒ‡‰Š“•š]")

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # It complains of every empty file.


def ocr_languages() -> str | None:
    """Give the languages to ask of Tesseract, or None without Portuguese. English helps with `@` and codes."""
    if not (program := shutil.which("tesseract")):
        return None
    try:
        listing = subprocess.run([program, "--list-langs"], capture_output=True, timeout=MOST_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return None
    installed = listing.stdout.split()
    return ("por+eng" if b"eng" in installed else "por") if b"por" in installed else None


def text_of(file: File, languages: str | None) -> tuple[str, Outcome]:
    """Give a file's text and whether it is whole, or raise `Skipped` with the reason why there is none."""
    if file.kind is Kind.TEXT:
        return _decoded(file.content), Outcome.READ
    if file.kind is Kind.IMAGE and not languages:
        raise Skipped(Outcome.NO_OCR)
    started, _, answer = _ask_child(file, languages).partition(b"\n")
    if started != b"ready":
        # Not the file's fault, so it must not be recorded as the file's outcome.
        raise KbError(
            "no_attachment_reader",
            f"The reader of PDFs and images does not start. Run `python -m {_CHILD} pdf </dev/null` to see why.",
        )
    try:
        text, outcome = json.loads(answer)
    except ValueError:
        raise Skipped(Outcome.BROKEN) from None
    if not text:
        raise Skipped(Outcome(outcome))
    return text, Outcome(outcome)


def _decoded(content: bytes) -> str:
    found = UnicodeDammit(content, user_encodings=_ENCODINGS)
    text = found.unicode_markup or ""
    if found.original_encoding != "utf-8":
        if _CONTROLS.search(text):
            raise Skipped(Outcome.UNSUPPORTED)
        if _GARBLED.search(text):
            raise Skipped(Outcome.NOT_UTF8)
    return text


def _ask_child(file: File, languages: str | None) -> bytes:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OMP_THREAD_LIMIT": "1"}
    with subprocess.Popen(
        [sys.executable, "-P", "-m", _CHILD, file.kind, languages or ""],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # A parser's complaint may quote the file.
        env=environment,
        start_new_session=True,
    ) as child:
        try:
            return child.communicate(file.content, MOST_SECONDS)[0]
        except subprocess.TimeoutExpired:
            raise Skipped(Outcome.TOO_SLOW) from None
        finally:
            if child.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)  # Its Tesseract too.
