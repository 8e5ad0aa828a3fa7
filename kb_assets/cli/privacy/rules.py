"""`kb rules diff` and `kb rules suggest`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from kb_assets.cli.output import Json, say, show_table, write_json
from kb_assets.errors import KbError

rules = typer.Typer(help="Find and try changes of the cleaning rules before they are made.")


@rules.command()
def diff(
    file: Annotated[Path | None, typer.Argument(help="The new rules; by default KB_HOME/rules.toml.")] = None,
    size: Annotated[int, typer.Option("--sample", min=1, max=20_000, help="How many tickets to draw.")] = 500,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="Another number draws another sample.")] = 1,
    as_json: Json = False,
) -> None:
    """Preview what a rules file would change.

    It takes a sample through the real cleaning, counts the texts that gain or lose each reason, and writes
    nothing. With no file it shows the effect of a new release. It cannot show what deleting a "secret" rule
    would bring back.
    """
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


@rules.command()
def suggest(
    customers: Annotated[int, typer.Option(min=2, help="How many customers' tickets must hold a value.")] = 5,
    as_json: Json = False,
) -> None:
    """Propose rules that keep the desk's own contacts and product names.

    It changes nothing, and its standard output is a valid rules file. Read each entry before you paste it
    into rules.toml: it may hold personal data, and a kept value is shown to every customer. --json gives each
    entry's "kind", "words", counts and "toml".
    """
    from kb_assets.db.database import Database
    from kb_assets.privacy.keeps.suggestion import suggest_keeps

    proposals = suggest_keeps(Database.from_environment(), customers)
    if as_json:
        write_json({"keep": [{**asdict(each), "toml": each.toml} for each in proposals]})
        return
    # The entries alone go to standard output, which is therefore a valid rules file.
    for each in proposals:
        say(each.toml)
    advice = (
        "Nothing was changed. Read each entry, since a kept value is shown to every customer. Paste those that "
        "are no person's into rules.toml; `kb rules diff` previews them and `kb load` applies them."
    )
    nothing = f"Nothing to propose: no masked contact or product is common to {customers} customers' tickets."
    say(advice if proposals else nothing, stderr=True)
