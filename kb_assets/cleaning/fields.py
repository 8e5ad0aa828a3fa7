"""A ticket's fields, and how each is cleaned. Tickets and questions take this path."""

from collections.abc import Mapping, Sequence
from functools import cache

from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.verdict import Cleaned
from kb_assets.cleaning.threads.noise import trim_description
from kb_assets.settings import Language

# These map each text column of `bruto.chamado` to the ticket's field behind it.
PROSE = {
    "titulo": "title",
    "descricao": "description",
    "descricao_original": "original_description",
    "assunto": "subject",
}
LABELS = {"chave": "key", "natureza": "nature", "modulo": "module", "versao": "version"}
FIELDS = PROSE | LABELS


def mask_fields(cleaner: Cleaner, texts: list[tuple[str, Cleaned]], ids: Sequence[int] = ()) -> list[Cleaned]:
    """Mask the fields of one ticket, or of `ids`. A label is a filter, so it loses less."""
    prose = ["" if field in LABELS else each.text for field, each in texts]
    mask_label = cache(cleaner.mask_label)
    return [
        each.then(mask_label(each.text) if field in LABELS else masked)
        for (field, each), masked in zip(texts, cleaner.mask(prose, ids or [0] * len(texts)), strict=True)
    ]


def trim_fields(masked: Mapping[str, Cleaned], language: Language) -> dict[str, Cleaned]:
    """Take quotes, greetings and signatures out of the descriptions."""
    return {
        field: each.then(trim_description(each.text, language)) if field.startswith("descricao") else each
        for field, each in masked.items()
    }
