"""The process that parses one untrusted PDF or image: the file on standard input, `[text, outcome]` out.

A crash or a bomb then costs one file. PDFium both extracts and renders, under a permissive licence.
"""

import io
import json
import math
import resource
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from functools import reduce

import pypdfium2 as pdfium
from PIL import Image, ImageChops, ImageOps, ImageStat

from kb_assets.sources.attachments.outcomes import (
    MOST_MEMORY,
    MOST_PAGES,
    MOST_PIXELS,
    MOST_SECONDS,
    Outcome,
    Skipped,
)

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")
# Tesseract is made for print at 300 dpi, and a screen has about 96.
_MOST_ENLARGEMENT = 3
_POINTS_TO_300_DPI = 300 / 72
_OCR_PIXELS = 9_000_000
_SMALLEST_SIDE = 12
_DARK_PAPER = 100
_MOST_CHARACTERS_OF_A_PAGE = 50_000
_FEWEST_CHARACTERS_OF_A_TEXT_LAYER = 100  # A scan may have a typed stamp or page number.
# Below this mean confidence of a line, out of 100, lie icons, photographs and text too blurred to clean.
_LEAST_CONFIDENCE = 50


def main(kind: str, languages: str = "") -> None:
    _confine()
    print("ready", flush=True)
    content = sys.stdin.buffer.read()
    try:
        text, outcome = (_read_pdf if kind == "pdf" else _read_image)(content, languages)
    except Skipped as skipped:
        text, outcome = "", skipped.outcome
    except Exception:
        text, outcome = "", Outcome.BROKEN
    print(json.dumps([text, outcome]))


def _confine() -> None:
    """Set limits, which Tesseract inherits. The one on processor time ends both even if the parent is killed."""
    limits = {
        resource.RLIMIT_AS: MOST_MEMORY,
        resource.RLIMIT_CPU: MOST_SECONDS + 1,
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: 0,
    }
    for name, most in limits.items():
        with suppress(ValueError):  # The limit is lower already, or, as memory on macOS, cannot be set.
            resource.setrlimit(name, (most, most))


def _read_image(content: bytes, languages: str) -> tuple[str, Outcome]:
    Image.MAX_IMAGE_PIXELS = None  # Judged here, from the header alone.
    image = Image.open(io.BytesIO(content), formats=_FORMATS)
    pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    texts = []
    for page in range(min(pages, MOST_PAGES)):
        image.seek(page)
        if image.width * image.height > MOST_PIXELS:
            raise Skipped(Outcome.TOO_MANY_PIXELS)
        if min(image.size) >= _SMALLEST_SIDE:
            grey = _grey(ImageOps.exif_transpose(image))
            enlarged = ImageOps.scale(grey, _scale(grey.size, _MOST_ENLARGEMENT), Image.Resampling.LANCZOS)
            texts.append(_recognise(enlarged, languages))
    return _joined(texts, Outcome.SHORTENED if pages > MOST_PAGES else Outcome.READ)


def _read_pdf(content: bytes, languages: str) -> tuple[str, Outcome]:
    try:
        document = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code == pdfium.raw.FPDF_ERR_PASSWORD
        raise Skipped(Outcome.LOCKED if is_locked else Outcome.BROKEN) from None
    outcome = Outcome.SHORTENED if len(document) > MOST_PAGES else Outcome.READ
    texts = []
    for number in range(min(len(document), MOST_PAGES)):
        page = document[number]
        text = page.get_textpage().get_text_bounded()[:_MOST_CHARACTERS_OF_A_PAGE].strip()
        if len(text) < _FEWEST_CHARACTERS_OF_A_TEXT_LAYER and _is_picture(page, text):
            if languages:
                picture = page.render(scale=_scale(page.get_size(), _POINTS_TO_300_DPI), grayscale=True)
                text = _recognise(_grey(picture.to_pil()), languages) or text
            else:
                outcome = Outcome.PAGES_NEED_OCR
        texts.append(text)
    if outcome is Outcome.PAGES_NEED_OCR and not any(texts):
        raise Skipped(Outcome.NO_OCR)
    return _joined(texts, outcome)


def _is_picture(page: pdfium.PdfPage, text: str) -> bool:
    """Whether a page has an image, or drawings and no text, as when a printer turns letters into outlines."""
    return any(each.type == pdfium.raw.FPDF_PAGEOBJ_IMAGE or not text for each in page.get_objects())


def _joined(pages: list[str], outcome: Outcome) -> tuple[str, Outcome]:
    if not any(pages):
        raise Skipped(Outcome.NO_TEXT)
    return "\n\n".join(pages), outcome


def _scale(size: tuple[float, float], most: float) -> float:
    return min(most, math.sqrt(_OCR_PIXELS / math.prod(size)))


def _grey(image: Image.Image) -> Image.Image:
    """Make it dark on light, by the channel that is furthest from the paper: errors are red, which is mid-grey."""
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    colour = image.convert("RGB")
    if ImageStat.Stat(colour.convert("L")).median[0] < _DARK_PAPER:
        colour = ImageOps.invert(colour)
    return reduce(ImageChops.darker, colour.split())


def _recognise(image: Image.Image, languages: str) -> str:
    """Tesseract gets only pixels that were encoded here: what it cannot decode, it takes for a list of paths."""
    pixels = io.BytesIO()
    image.save(pixels, "PPM")
    # Mode 6 reads across the whole width, which keeps a form's label and its value on one line.
    command = ["tesseract", "stdin", "stdout", "-l", languages, "--psm", "6", "--dpi", "300"]
    command += ["-c", "tessedit_create_tsv=1", "-c", "thresholding_method=2"]
    table = subprocess.run(command, input=pixels.getvalue(), capture_output=True, check=True).stdout
    lines: defaultdict[tuple[str, ...], list[tuple[str, float]]] = defaultdict(list)
    for row in table.decode(errors="replace").split("\n")[1:]:
        if len(cells := row.split("\t")) == 12 and cells[11].strip():
            lines[tuple(cells[1:5])].append((cells[11], float(cells[10])))
    return "\n".join(" ".join(word for word, _ in words) for words in lines.values() if _is_legible(words))


def _is_legible(words: list[tuple[str, float]]) -> bool:
    letters = sum(len(word) for word, _ in words)
    return sum(len(word) * confidence for word, confidence in words) >= _LEAST_CONFIDENCE * letters


if __name__ == "__main__":
    main(*sys.argv[1:])
