"""The limits on attached files, and the reason code for what became of each."""

from enum import StrEnum

MOST_FILES = 20  # Of one ticket.
MOST_BYTES = 10 * 1024 * 1024
MOST_PAGES = 10
MOST_PIXELS = 25_000_000
MOST_CHARACTERS = 20_000
MOST_SECONDS = 60
MOST_MEMORY = 1024**3


class Outcome(StrEnum):
    READ = "read"
    SHORTENED = "shortened"
    PAGES_NEED_OCR = "pages_need_ocr"
    NO_FOLDER = "no_folder"
    BAD_PATH = "bad_path"
    MISSING = "missing_file"
    NOT_A_FILE = "not_a_file"
    DENIED = "unreadable_file"
    TOO_MANY = "too_many_files"
    TOO_LARGE = "file_too_large"
    TOO_MANY_PIXELS = "too_many_pixels"
    TOO_SLOW = "too_slow"
    UNSUPPORTED = "unsupported_type"
    NOT_UTF8 = "not_utf8"
    NO_OCR = "no_ocr"
    LOCKED = "locked_pdf"
    BROKEN = "broken_file"
    NO_TEXT = "no_text"
    REPEATED = "repeated"


class Skipped(Exception):
    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome)
        self.outcome = outcome


_WITH_TEXT = frozenset({Outcome.READ, Outcome.SHORTENED, Outcome.PAGES_NEED_OCR})
INSTALL_OCR = "install tesseract-ocr and tesseract-ocr-por"
_CAUSES: dict[str, str] = {
    Outcome.READ: "read whole",
    Outcome.SHORTENED: f"read in part, being over {MOST_PAGES} pages or {MOST_CHARACTERS:,} characters",
    Outcome.PAGES_NEED_OCR: f"read without the scanned pages; {INSTALL_OCR}",
    Outcome.NO_FOLDER: "not opened, since KB_ATTACHMENTS_DIR is not set",
    Outcome.BAD_PATH: "with a path that is absent, absolute, or has a part that starts with a dot",
    Outcome.MISSING: "not found in KB_ATTACHMENTS_DIR",
    Outcome.NOT_A_FILE: "behind a symbolic link, or not a regular file",
    Outcome.DENIED: "not readable by this account",
    Outcome.TOO_MANY: f"beyond the first {MOST_FILES} of a ticket",
    Outcome.TOO_LARGE: f"over {MOST_BYTES // 1024**2} MiB",
    Outcome.TOO_MANY_PIXELS: f"over {MOST_PIXELS // 10**6} megapixels",
    Outcome.TOO_SLOW: f"not read within {MOST_SECONDS} seconds",
    Outcome.UNSUPPORTED: "neither plain text, a PDF nor an image",
    Outcome.NOT_UTF8: "text that is only partly UTF-8",
    Outcome.NO_OCR: f"images or scans, which need Tesseract; {INSTALL_OCR}",
    Outcome.LOCKED: "locked by a password",
    Outcome.BROKEN: f"damaged, or in need of over {MOST_MEMORY // 1024**3} GiB of memory",
    Outcome.NO_TEXT: "without legible text",
    Outcome.REPEATED: "the same as an earlier file of the ticket",
}


def describe(reason: str) -> dict[str, object]:
    return {"reason": reason, "read": reason in _WITH_TEXT, "cause": _CAUSES.get(reason, "")}
