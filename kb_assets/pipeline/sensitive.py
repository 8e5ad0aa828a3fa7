"""Tickets that speak of sensitive personal data (LGPD art. 5, II), and how far they may go."""

from collections.abc import Sequence

from more_itertools import chunked

from kb_assets.cleaning.sensitive import detector
from kb_assets.db import activity
from kb_assets.db.base import read_base
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.encoder.files import is_fetched
from kb_assets.encoder.sensitive import SecondOpinion
from kb_assets.errors import KbError
from kb_assets.pipeline import withdrawal
from kb_assets.settings import Language, Settings

_SQL = queries("sensitive")
_EMBEDDERS = queries("embedders")
_BATCH = 500


def second_opinion(job: Connection, settings: Settings) -> SecondOpinion | None:
    """Open the pretrained model if the base wants it. A failed fetch is recorded, so that the load tells of it."""
    has_failed = job.first(bool, _SQL["model_has_failed"])
    if has_failed is None or (has_failed and not is_fetched()):
        return None
    try:
        return SecondOpinion(settings.pretrained_dir)
    except KbError as error:
        job.execute(_EMBEDDERS["fetch_failed"], {"message": error.message})
        return None


def categories(texts: Sequence[str], language: Language, model: SecondOpinion | None) -> set[str]:
    """Give the categories of one ticket's texts. The model is asked only if the rules find none."""
    found = {kind for text in texts for kind in detector.categories(text, language)}
    return model.categories(texts) if model and not found else found


def catch_up(job: Connection, settings: Settings) -> None:
    """Have the pretrained model read the tickets that were cleaned while the base was without it."""
    if not job.one(bool, _SQL["second_opinion_is_owed"]):
        return
    model = SecondOpinion(settings.pretrained_dir)
    for ids in chunked(job.all(int, _SQL["unflagged"]), _BATCH):
        tickets = job.all(tuple[int, list[str]], _SQL["kept_texts"], {"ids": ids})
        flag(job, {ticket: model.categories(texts) for ticket, texts in tickets})
    job.execute(_SQL["clean_open_again"])


def flag(job: Connection, categories: dict[int, set[str]]) -> None:
    """Record each ticket's categories, if any. Under every policy, a flagged ticket is for staff only."""
    spelled = [" ".join(sorted(found)) for found in categories.values()]
    job.execute(_SQL["flag"], {"ids": list(categories), "categories": spelled})
    job.execute(_SQL["keep_from_customers"], {"ids": [ticket for ticket in categories if categories[ticket]]})
    withdrawal.withdraw(job, excluded(job, list(categories)))


def excluded(job: Connection, ids: list[int] | None = None) -> list[int]:
    """The tickets that the base's policy keeps out of `pronto`."""
    return job.all(int, _SQL["excluded"], {"ids": ids})


def apply_policy(job: Connection, settings: Settings) -> None:
    """Store the policy, so that a process started without KB_SENSITIVE cannot loosen it."""
    base = read_base(job)
    if base and settings.sensitive not in (None, base.sensiveis):
        with holding(job, Lock.BASE), job.transaction():
            job.execute(_SQL["set_policy"], {"policy": settings.sensitive})
            activity.record(job, activity.operator(), f"sensitive.{settings.sensitive}")
            withdrawal.withdraw(job, excluded(job))
