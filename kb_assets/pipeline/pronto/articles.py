"""`pronto/artigo`: the leads' articles, cleaned and audited again under today's rules and names, and embedded."""

from uuid import UUID

from more_itertools import chunked

from kb_assets.cleaning.audit.detectors import Auditor
from kb_assets.cleaning.audit.suspicion import suspect
from kb_assets.cleaning.engine.verdict import Action
from kb_assets.cleaning.written import clean_written_again
from kb_assets.db import erasure_list
from kb_assets.db.queries import queries
from kb_assets.models.embedders import Model, ModelRow
from kb_assets.pipeline.bruto.people import directory
from kb_assets.pipeline.limpo import masking
from kb_assets.pipeline.sensitive import categories, second_opinion
from kb_assets.pipeline.step import Counts, Step, StepContext
from kb_assets.search.article_vectors import Stored, embed_articles
from kb_assets.search.question_cleaner import open_cleaner

_SQL = queries("articles")
_BATCH = 50


def refresh_articles(context: StepContext) -> Counts:
    context.job.execute(_SQL["drop_orphans"])
    if due := context.job.all(UUID, _SQL["to_clean"], context.scope):
        _clean(context, due)
    return {"articles_cleaned": len(due), **_embed(context), **context.totals(_SQL["totals"])}


def _clean(context: StepContext, due: list[UUID]) -> None:
    job, rules, language, settings = context.job, context.rules, context.language, context.database.settings
    cleaner, auditor = masking.cleaner_of(context), Auditor(language, directory(job))
    erased, model = erasure_list.in_force(job, erasure_list.home_key(settings)), second_opinion(job, settings)
    for article_id in due:
        with job.transaction():
            if not (article := job.first(Stored, _SQL["stored"], {"ids": [article_id]})):
                continue
            parts = clean_written_again([article.title, article.text], cleaner, rules, erased)
            objections = [each.reasons[-1] for each in parts if each.action is Action.HELD]
            # A text that could not be cleaned comes back empty, and this is its only copy.
            title, text = (article.title, article.text) if objections else (each.text for each in parts)
            objections += [
                found.detector for each in (title, text) for found in suspect(each, auditor, rules)
            ]
            verdict = {
                "held": next(iter(objections), None),
                "sensitive": bool(categories([title, text], language, model)),
            }
            cleaned = {"id": article_id, "title": title, "text": text}
            job.execute(_SQL["cleaned"], {**context.scope, **cleaned, **verdict})


def _embed(context: StepContext) -> Counts:
    """A failed embedder is counted and not raised, since that would hold back the tickets' steps."""
    job, counts = context.job, {"articles_embedded": 0, "articles_not_embedded": 0}
    for model in map(Model.of, job.all(ModelRow, _SQL["models_that_lack_some"])):
        with open_cleaner(context.database) as cleaner:
            for batch in chunked(job.all(Stored, _SQL["to_embed"], {"model": model.name}), _BATCH):
                worked = embed_articles(job, cleaner.gate, model, batch)
                counts["articles_embedded" if worked else "articles_not_embedded"] += len(batch)
    return counts


STEP = Step(
    "pronto/artigo",
    "The leads' articles, cleaned and audited again when they, the rules or the names in them change. "
    "It never runs on a base that has none.",
    inputs=("bruto/pessoa",),
    run=refresh_articles,
    is_due=lambda job, rules: job.one(bool, _SQL["is_due"], {"rules": rules}),
)
