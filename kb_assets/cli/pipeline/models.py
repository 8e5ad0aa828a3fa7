"""`kb models`: which embedders are stored, and what they have sent and cost."""

from typing import Annotated

import typer

from kb_assets.cli.output import Json, say, show_table, write_json
from kb_assets.cli.pipeline.load import bring_up_to_date, raise_if_barred
from kb_assets.errors import KbError

models = typer.Typer()
Embedder = Annotated[
    str,
    typer.Argument(
        help="pretrained; or history, local:NAME or api:NAME, then ,dimensions=N or ,chunk=N or ,chunk=whole."
    ),
]


@models.callback(invoke_without_command=True)
def listing(context: typer.Context, as_json: Json = False) -> None:
    """List the embedders, and what left the machine at what cost."""
    if context.invoked_subcommand:
        return
    from kb_assets.db.database import Database
    from kb_assets.pipeline.vetor.embedders import describe

    tables = describe(Database.from_environment())
    if as_json:
        write_json(tables)
        return
    for title, rows in tables.items():
        if rows:
            show_table(title.capitalize(), list(rows[0]), [list(row.values()) for row in rows])
    if not tables["transfers"]:
        say("No text has left this machine.")


@models.command()
def estimate(embedder: Embedder, as_json: Json = False) -> None:
    """Estimate an embedder's cost, sending nothing."""
    from kb_assets.cli.pipeline.progress import estimate_line
    from kb_assets.db.database import Database
    from kb_assets.db.roles import Role
    from kb_assets.models.spec import Spec
    from kb_assets.pipeline.vetor import embedders
    from kb_assets.settings import read_settings

    settings = read_settings()
    with Database(settings).connect(Role.JOB) as job:
        expected = embedders.estimate(job, settings, Spec.parse(embedder))
    if as_json:
        write_json(expected)
    else:
        say(estimate_line(expected))


@models.command()
def use(embedder: Embedder) -> None:
    """Switch search to this embedder.

    The present one answers until the new one is whole. It is then dropped, unless it was kept with `kb models
    add`.
    """
    _build(embedder, chosen=True)


@models.command()
def add(embedder: Embedder) -> None:
    """Store a second embedder's vectors, for `kb eval` to compare.

    Every stored embedder is kept current, so an "api:" one goes on costing.
    """
    _build(embedder, chosen=False)


@models.command()
def drop(embedder: Embedder) -> None:
    """Delete an unused embedder's vectors."""
    from kb_assets.db.database import Database
    from kb_assets.models.spec import Spec
    from kb_assets.pipeline.vetor import embedders

    embedders.drop(Database.from_environment(), Spec.parse(embedder))
    say("Dropped.")


def _build(embedder: str, chosen: bool) -> None:
    from kb_assets.db.database import Database
    from kb_assets.defs.load import Load
    from kb_assets.models.spec import PRETRAINED, Spec
    from kb_assets.pipeline.vetor.embedders import want

    spec = Spec.parse(embedder)
    want(Database.from_environment(), spec, chosen)
    summary = bring_up_to_date(Load(read_source=False))
    if spec.kind == PRETRAINED and summary["pretrained_missing"]:
        raise KbError("download_failed", summary["pretrained_missing"])
    blocked = f"; the gate blocked {summary['chunks_blocked']:,}" if summary["chunks_blocked"] else ""
    say(
        f"Embedded {summary['chunks_embedded']:,} chunks{blocked}. {spec} is {'in use' if chosen else 'stored'}."
    )
    raise_if_barred(summary)
