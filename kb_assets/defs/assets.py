"""The asset graph. A body only names its step; the work is in `layers` and `quality`."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import dagster as dg

from kb_assets.db.database import Database
from kb_assets.db.roles import Role
from kb_assets.defs import charts, partitions
from kb_assets.defs.catalogue import CATALOGUE
from kb_assets.defs.safely import safely
from kb_assets.layers.rules import ensure_version
from kb_assets.layers.steps import Counts, Step
from kb_assets.layers.work import perform
from kb_assets.quality.bodies import BODIES
from kb_assets.search.kit import read_rules
from kb_assets.sources.port import SourceOptions

Context = dg.AssetExecutionContext
Base = dg.ResourceParam[Database]
Decorator = Callable[[Callable[..., Any]], dg.AssetsDefinition]
Materialized = dg.MaterializeResult[Any]


class IntakeConfig(dg.Config):
    source: str | None = None  # A file's path, or a database's address with no login; by default the last.
    options: dict[str, str] = {}  # noqa: RUF012
    changes_only: bool = False
    allow_removals: bool = False


class RefitConfig(dg.Config):
    refit: bool = False


def key(step: Step) -> dg.AssetKey:
    return dg.AssetKey(step.split("/"))


def _asset(step: Step, *upstream: Step, **options: Any) -> Decorator:
    decorator: Decorator = dg.asset(
        key=key(step),
        deps=[key(other) for other in upstream],
        partitions_def=partitions.partitions_of(step),
        group_name=step.split("/")[0],
        description=CATALOGUE[step].description,
        metadata=CATALOGUE[step].metadata,
        kinds={"postgres"},
        **options,
    )
    return decorator


def _check(step: Step, name: str, description: str, blocking: bool) -> dict[str, Any]:
    # Checks on partitioned assets are a preview, which is why Dagster is pinned exactly.
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        spec = dg.AssetCheckSpec(
            name,
            asset=key(step),
            description=description,
            blocking=blocking,
            partitions_def=partitions.partitions_of(step),
        )
    return {"check_specs": [spec]}


def _run(context: Context, base: Database, step: Step, **options: object) -> Counts:
    partition = context.partition_key if context.has_partition_key else None
    body = partial(BODIES[step], **options)
    return safely(lambda: perform(base, partitions.task_of(step, partition), body, context.run.run_id))


def _materialize(context: Context, base: Database, step: Step, **options: object) -> Materialized:
    counts = _run(context, base, step, **options)
    rows = "dagster/partition_row_count" if step.by_range else "dagster/row_count"
    return dg.MaterializeResult(metadata={rows if name == "rows" else name: n for name, n in counts.items()})


@_asset(Step.INTAKE)
def entrada(context: Context, base: Base, config: IntakeConfig) -> Materialized:
    asked = {**config.model_dump(), "options": SourceOptions.model_validate(config.options)}
    result = _materialize(context, base, Step.INTAKE, **asked)
    with base.connect(Role.JOB) as job:
        partitions.register(context.instance, job, ensure_version(job, read_rules(base.settings.rules_file)))
    return result


@_asset(Step.PEOPLE, Step.INTAKE)
def pessoa(context: Context, base: Base) -> Materialized:
    return _materialize(context, base, Step.PEOPLE)


@_asset(Step.EXTRACT, Step.INTAKE)
def chamado_bruto(context: Context, base: Base) -> Materialized:
    return _materialize(context, base, Step.EXTRACT)


@_asset(Step.MASK, Step.EXTRACT, Step.PEOPLE)
def texto(context: Context, base: Base) -> Materialized:
    return _materialize(context, base, Step.MASK)


@_asset(Step.TEMPLATES, Step.MASK)
def padrao(context: Context, base: Base) -> Materialized:
    return _materialize(context, base, Step.TEMPLATES)


@_asset(
    Step.CLEAN,
    Step.MASK,
    Step.TEMPLATES,
    **_check(
        Step.CLEAN,
        "leak_audit",
        "Passes canaries through the real path, then scans the range with detectors of its own. "
        "A suspect ticket is held; the range fails above 2% held.",
        blocking=True,
    ),
)
def chamado_limpo(context: Context, base: Base) -> Iterator[Materialized | dg.AssetCheckResult]:
    yield _materialize(context, base, Step.CLEAN)
    counts = _run(context, base, Step.AUDIT)
    yield dg.AssetCheckResult(passed=not counts["barred"], metadata=counts)


@_asset(Step.PUBLISH, Step.CLEAN)
def fio(context: Context, base: Base) -> Materialized:
    return _materialize(context, base, Step.PUBLISH)


@_asset(Step.MODEL, Step.PUBLISH)
def modelo(context: Context, base: Base, config: RefitConfig) -> Materialized:
    return _materialize(context, base, Step.MODEL, refit=config.refit)


@_asset(Step.EMBED, Step.PUBLISH, Step.MODEL)
def trecho(context: Context, base: Base) -> Materialized:
    return _materialize(context, base, Step.EMBED)


@_asset(
    Step.INDEX,
    Step.EMBED,
    **_check(
        Step.INDEX,
        "retrieval_benchmark",
        "Asks the latest tickets that cite an earlier one, and fails when search is surely worse than before.",
        blocking=False,
    ),
)
def indice(context: Context, base: Base, config: RefitConfig) -> Iterator[Materialized | dg.AssetCheckResult]:
    # On a busy desk the sensor comes here every few minutes; the check and the suggestions would keep a core busy.
    by_sensor = "dagster/sensor_name" in context.run.tags
    yield _materialize(context, base, Step.INDEX, refit=config.refit, reuse_recent=by_sensor)
    counts = _run(context, base, Step.EVALUATE, reuse_recent=by_sensor)
    if rankings := counts.pop("rankings"):
        counts["table"] = dg.MetadataValue.md(charts.table(rankings))
        counts["plot"] = dg.MetadataValue.md(charts.plot(rankings))
        counts |= {f"hit_at_5_{name}": scores["hit@5"] for name, scores in rankings.items()}
    yield dg.AssetCheckResult(passed=not counts["regressed"], metadata=counts)


@_asset(Step.OPEN, Step.INTAKE, Step.PEOPLE)
def aberto(context: Context, base: Base) -> Materialized:
    return _materialize(context, base, Step.OPEN)


@_asset(Step.SUGGEST, Step.OPEN, Step.INDEX)
def sugestao(context: Context, base: Base) -> Materialized:
    return _materialize(context, base, Step.SUGGEST)


@_asset(Step.CARDS, Step.PUBLISH)
def cartao(context: Context, base: Base) -> Materialized:
    return _materialize(context, base, Step.CARDS)


ASSETS = [
    entrada,
    pessoa,
    chamado_bruto,
    texto,
    padrao,
    chamado_limpo,
    fio,
    modelo,
    trecho,
    indice,
    aberto,
    sugestao,
    cartao,
]
