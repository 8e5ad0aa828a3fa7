"""`kb rules diff`."""

from pathlib import Path
from typing import Annotated

import typer

from kb_assets.cli.output import Json, say, show_table, write_json
from kb_assets.errors import KbError

rules = typer.Typer(help="Try a change of the cleaning rules before it is made.")


@rules.command()
def diff(
    file: Annotated[Path | None, typer.Argument(help="The new rules; by default KB_HOME/rules.toml.")] = None,
    size: Annotated[int, typer.Option("--sample", min=1, max=20_000, help="How many tickets to draw.")] = 500,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="Another number draws another sample.")] = 1,
    as_json: Json = False,
) -> None:
    """Count, by reason, what these rules would change in a sample. Nothing is written."""
    from kb_assets.cleaning.engine.operator_rules import read_rules
    from kb_assets.db.database import Database
    from kb_assets.pipeline.rules_diff import preview

    if file and not file.is_file():
        raise KbError("missing_file", f"There is no file {file}. Check the path.")
    database = Database.from_environment()
    effect = preview(database, read_rules(file or database.settings.rules_file), size, seed)
    if as_json:
        write_json(effect)
        return
    say(
        f"{effect['texts_changed']:,} of {effect['sampled_texts']:,} texts would change, in "
        f"{effect['tickets_changed']:,} of {effect['sampled_tickets']:,} tickets: about "
        f"{effect['tickets_expected']:,} tickets in the whole base.\n"
    )
    if effect["reasons"]:
        rows = [(reason, texts["gained"], texts["lost"]) for reason, texts in effect["reasons"].items()]
        show_table("Texts, by reason", ("reason", "gain it", "lose it"), rows)
    if effect["actions"]:
        show_table("Texts, by action", ("", ""), effect["actions"].items())
    if effect["same_reasons"]:
        say(f"{effect['same_reasons']:,} texts change under reasons that they already had.")
