"""A ticket's fields, and how each is cleaned. Closed tickets, open tickets and questions all take this path."""

from collections.abc import Collection, Mapping

from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.verdict import Cleaned
from kb_assets.cleaning.threads.noise import trim_description
from kb_assets.settings import Language

# These map each column of `bruto.chamado` that holds text to the ticket's field behind it.
PROSE = {
    "titulo": "title",
    "descricao": "description",
    "descricao_original": "original_description",
    "assunto": "subject",
}
LABELS = {"chave": "key", "natureza": "nature", "modulo": "module", "versao": "version"}
FIELDS = PROSE | LABELS


def mask_fields(cleaner: Cleaner, extracted: Collection[tuple[str, Cleaned]]) -> list[Cleaned]:
    """Mask texts, each given with its field's name. A label is a filter, so it loses only unmistakable data."""
    prose = iter(cleaner.mask([each.text for field, each in extracted if field not in LABELS]))
    return [
        each.then(cleaner.mask_label(each.text) if field in LABELS else next(prose))
        for field, each in extracted
    ]


def trim_fields(masked: Mapping[str, Cleaned], language: Language) -> dict[str, Cleaned]:
    """Take quotes, greetings and signatures out of the descriptions."""
    return {
        field: each.then(trim_description(each.text, language)) if field.startswith("descricao") else each
        for field, each in masked.items()
    }
