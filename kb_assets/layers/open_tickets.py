"""`pronto.aberto`: the complaints of open tickets, cleaned and audited like any other text."""

from collections.abc import Callable
from typing import Any

from psycopg import sql

from kb_assets.cleaning.audit.detectors import Auditor
from kb_assets.cleaning.audit.suspicion import suspect
from kb_assets.cleaning.noise import trim_description
from kb_assets.cleaning.pipeline import Cleaner, extract_again
from kb_assets.cleaning.sensitive.detector import categories
from kb_assets.cleaning.verdict import Action, Cleaned
from kb_assets.db.queries import one, queries
from kb_assets.errors import KbError
from kb_assets.layers import masking
from kb_assets.layers.extraction import LABELS, PROSE
from kb_assets.layers.limpo import by_ticket
from kb_assets.layers.people import directory
from kb_assets.layers.steps import Counts
from kb_assets.layers.work import Work

_SQL = queries("open_tickets")
_LIMPO = queries("limpo")
_CONTROL = queries("control")
_BATCH = 100


def publish_open(work: Work, pass_canaries: Callable[[Work], None]) -> Counts:
    job = work.job
    due = [row.id for row in job.execute(_SQL["due"], work.scope)]
    try:
        pass_canaries(work)
        doubt = None
    except KbError as error:
        # A range's audit reports this failure; raised here, it would keep that audit from running.
        doubt = error.code
    cleaner, auditor = masking.cleaner_of(work), Auditor(work.language, directory(job))
    base = one(job, _CONTROL["base"])
    for start in range(0, len(due), _BATCH):
        ids = due[start : start + _BATCH]
        with job.transaction():
            job.execute(_SQL["withdraw"], {"ids": ids})
            _mask(work, cleaner, ids)
            texts = by_ticket(job.execute(_LIMPO["masked_texts"], {"ids": ids}))
            for ticket in ids:
                _publish(work, base, auditor, ticket, texts[ticket], doubt)
    return {"open_cleaned": len(due), **work.totals(_SQL["totals"])}


def _mask(work: Work, cleaner: Cleaner, ids: list[int]) -> None:
    """One that has expired from `bruto` is masked again from its masked text."""
    job = work.job
    raw = job.execute(_SQL["raw"], {"ids": ids}).fetchall()
    expired = job.execute(_LIMPO["masked_texts"], {"ids": list(set(ids) - {row.id for row in raw})})
    texts = [text for row in raw for text in masking.fields_of(row)]
    texts += [masking.Text(row.chamado, row.campo, 0, masking.stored(row)) for row in expired]
    for place, text in enumerate(texts):
        again = text.extracted.then(extract_again(text.extracted.text, work.rules))
        if again.text != text.extracted.text:
            texts[place] = text._replace(extracted=again)
            statement = sql.SQL(_SQL["rewrite_raw"]).format(column=sql.Identifier(text.field))
            job.execute(statement, {"ticket": text.ticket, "text": again.text})
    masking.save_masked(job, cleaner, ids, texts)


def _publish(
    work: Work, base: Any, auditor: Auditor, ticket: int, texts: list[Any], doubt: str | None
) -> None:
    fields = {text.campo: masking.stored(text) for text in texts}
    description = fields.get("descricao", Cleaned(""))
    fields["descricao"] = description.then(trim_description(description.text, base.idioma))
    objections = [each.reasons[-1] for each in fields.values() if each.action is Action.HELD]
    objections += [
        found.detector for each in fields.values() for found in suspect(each.text, auditor, work.rules)
    ]
    held = doubt or next(iter(objections), None)
    sensitive = sorted({kind for each in fields.values() for kind in categories(each.text, base.idioma)})
    values = {name: (name in fields and fields[name].text) or None for name in PROSE | LABELS}
    has_text = values["titulo"] or values["descricao"]
    served = bool(has_text) and not held and not (sensitive and base.sensiveis == "exclude")
    if served:
        opening = {name: values[name] or "" for name in ("titulo", "descricao")}
        work.job.execute(_SQL["publish"], {**values, **opening, "id": ticket, "sensitive": bool(sensitive)})
    outcome = {"held": held, "sensitive": sensitive, "served": served, "execution": work.execution}
    work.job.execute(_SQL["record"], {**work.scope, **outcome, "id": ticket})
