"""`kb groups`."""

from typing import TYPE_CHECKING, Annotated

import typer

from kb_assets.cli.output import Json, say, show_table, write_json
from kb_assets.cli.serving.keys import tell_of_customer

if TYPE_CHECKING:
    from kb_assets.serving.groups import Group

groups = typer.Typer(help="Say what each group of the company's sign-in may do.")
Name = Annotated[str, typer.Argument(help="The group, exactly as the sign-in provider sends it.")]


@groups.command()
def add(
    group: Name,
    agent: Annotated[bool, typer.Option("--agent", help="Its people search and read cases.")] = False,
    lead: Annotated[bool, typer.Option("--lead", help="They also curate, and see the statistics.")] = False,
    officer: Annotated[
        bool, typer.Option("--officer", help="They are data-protection officers, who cannot search.")
    ] = False,
    client: Annotated[list[str] | None, typer.Option(help="Limit them to this customer.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace the group's present mapping.")] = False,
) -> None:
    """Map a sign-in group to a role.

    Letter case counts, and some providers send an id or a path. A change holds from the next request, also
    for people who are signed in. Without --replace, a different mapping of the same group is refused.
    """
    from kb_assets.db.database import Database
    from kb_assets.serving import groups

    database = Database.from_environment()
    role = " ".join(name for name, given in zip(groups.ROLES, (agent, lead, officer), strict=True) if given)
    groups.add(database, group, role, client or (), replace=replace)
    mapped = groups.listing(database)
    added = next(each for each in mapped if each.name == group.strip())
    say(f"People in {added.name} are {added.role}s, and see {_sees(added)}.")
    for name in dict.fromkeys(client or ()):
        tell_of_customer(database, name)
    if added.role == "lead":
        both = {each.name: groups.combined("", [added, each]) for each in mapped if each.role == "agent"}
        if wider := [name for name, person in both.items() if person and not person.is_lead]:
            warning = f"Whoever is also in {' or '.join(wider)} sees more customers, and so is only an agent."
            say(warning, "yellow", stderr=True)


@groups.command("list")
def listing(as_json: Json = False) -> None:
    """List the mapped groups.

    Someone who is in none of them cannot sign in.
    """
    from kb_assets.db.database import Database
    from kb_assets.serving import groups

    found = groups.listing(Database.from_environment())
    if as_json:
        write_json([group._asdict() for group in found])
    elif found:
        rows = [(group.name, group.role, _sees(group), group.created_at) for group in found]
        show_table("Groups", ("group", "role", "sees", "mapped"), rows)
    else:
        say("No group is mapped, so the company's sign-in admits nobody. See `kb groups add`.")


@groups.command()
def remove(group: Name) -> None:
    """Remove a group's mapping.

    A running server follows it from the next request on.
    """
    from kb_assets.db.database import Database
    from kb_assets.serving import groups

    groups.remove(Database.from_environment(), group)
    say("The group is no longer mapped.")


def _sees(group: "Group") -> str:
    if group.customers:
        return f"only {', '.join(group.customers)}"
    return "no case" if group.role == "officer" else "every customer"
