"""`kb sessions`."""

from typing import Annotated

import typer

from kb_assets.cli.output import Json, say, show_table, write_json
from kb_assets.errors import KbError

sessions = typer.Typer(help="List and end the sessions of the company's sign-in.")


@sessions.command("list")
def listing(as_json: Json = False) -> None:
    """List who is signed in.

    --json also gives each session's groups.
    """
    from kb_assets.db.database import Database
    from kb_assets.serving import sessions

    found = sessions.listing(Database.from_environment())
    if as_json:
        write_json([each._asdict() for each in found])
    elif found:
        rows = [(each.name, each.login, each.role, each.used_at, each.ends_at) for each in found]
        show_table("Sessions", ("person", "login", "role", "last used", "ends if unused"), rows)
    else:
        say("Nobody is signed in.")


@sessions.command()
def end(
    who: Annotated[str | None, typer.Argument(help="A login, or the tag that ends a person's name.")] = None,
    everyone: Annotated[bool, typer.Option("--all", help="End everyone's.")] = False,
) -> None:
    """End a person's sessions.

    A running server refuses them from the next request on. Disable the account at the provider first, or the
    person can sign in again.
    """
    from kb_assets.db.database import Database
    from kb_assets.serving import sessions

    if (who is None) != everyone:
        raise KbError("bad_usage", "Give either a person's login or --all.")
    ended = sessions.end_for(Database.from_environment(), who)
    for name, count in ended.items():
        say(f"Ended {count} session{'s' * (count != 1)} of {name}.")
    say(
        "They can sign in again while the provider has them in a mapped group."
        if ended
        else "There was none."
    )
