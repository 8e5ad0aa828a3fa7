"""Invented files to attach."""

import io

from PIL import Image, ImageDraw, ImageFont

from kb_assets_tests.support import said, ticket


def with_files(number, *paths, **message):
    return ticket(
        number, messages=[said("Segue o arquivo.", attachments=[{"path": p} for p in paths], **message)]
    )


def screenshot(text, form="PNG", paper="white", ink="black"):
    image, saved = Image.new("RGB", (520, 160), paper), io.BytesIO()
    ImageDraw.Draw(image).multiline_text((12, 12), text, ink, ImageFont.load_default(16), spacing=8)
    image.save(saved, form)
    return saved.getvalue()


def pdf(*pages):
    """With a text layer. It has no cross-reference table, which readers rebuild."""
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for text in pages:
        drawing = f"BT /F 10 Tf 20 700 Td ({text}) Tj ET"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{font}/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream")
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()
