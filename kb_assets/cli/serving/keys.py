"""`kb keys`."""

from typing import TYPE_CHECKING, Annotated

import typer

from kb_assets.cli.output import Json, say, show_table, write_json

if TYPE_CHECKING:
    from kb_assets.db.database import Database

keys = typer.Typer(help="Make, list and revoke the keys of `kb serve`.")
Name = Annotated[str, typer.Argument(help="Whose key it is, or what it is for.")]


@keys.command()
def add(
    name: Name,
    client: Annotated[str | None, typer.Option(help="A key that sees only this customer.")] = None,
    lead: Annotated[
        bool, typer.Option("--lead", help="A lead's, which also curates and sees statistics.")
    ] = False,
    officer: Annotated[
        bool, typer.Option("--officer", help="The data-protection officer's, which cannot search.")
    ] = False,
    expires: Annotated[
        str | None, typer.Option(help="Its last day (2030-12-31), or a number of days.")
    ] = None,
) -> None:
    """Print a new key, once; by default, an agent's.

    Only its hash is stored. With --expires it works through its last day, in KB_TIMEZONE, and nothing extends
    it.
    """
    from kb_assets.db.database import Database
    from kb_assets.serving import keys

    database = Database.from_environment()
    until = None if expires is None else keys.expiry(expires, database.settings.timezone)
    print(keys.add(database, name, client, lead, officer, until))
    if until:
        say(f"It expires at {until:%Y-%m-%d %H:%M}, {database.settings.timezone.key} time.", stderr=True)
    if client:
        tell_of_customer(database, client)


def tell_of_customer(database: "Database", client: str) -> None:
    """Say if the base has another name for a customer that the operator has just named, or no ticket of it."""
    from kb_assets.serving import keys
    from kb_assets.ticket import tidy

    if (stored := keys.stored_name(database, client)) != tidy(client):
        say(f"That customer is a person, so the base calls it {stored}.", stderr=True)
    if not keys.has_tickets(database, stored):
        say(
            f"No searchable ticket has the customer {stored}; its name must match exactly.",
            "yellow",
            stderr=True,
        )


@keys.command("list")
def listing(as_json: Json = False) -> None:
    """List the keys, ended ones too."""
    from kb_assets.db.database import Database
    from kb_assets.serving import keys

    found = keys.listing(Database.from_environment())
    if as_json:
        write_json(found)
        return
    rows = [
        (
            key["name"],
            key["client"] or ("no case" if key["officer"] else "every customer"),
            "yes" * bool(key["lead"]),
            "yes" * bool(key["officer"]),
            key["created_at"],
            "expired" if key["expired"] else key["expires_at"],
            key["revoked_at"],
        )
        for key in found
    ]
    show_table("Keys", ("name", "sees", "lead", "officer", "created", "expires", "revoked"), rows)


@keys.command()
def revoke(name: Name) -> None:
    """Revoke a key, from the next request on."""
    from kb_assets.db.database import Database
    from kb_assets.serving import keys

    keys.revoke(Database.from_environment(), name)
    say("The key is revoked.")
