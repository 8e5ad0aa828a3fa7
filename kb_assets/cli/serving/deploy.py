"""`kb deploy`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from kb_assets.cli.output import say


def _roots_file(what: str) -> Any:
    """systemd reads it for the proxy, so the account that runs this command need not be able to."""
    return typer.Option(help=what, readable=False)


def deploy(
    folder: Annotated[Path, typer.Argument(help="Where to write. Nothing else is changed.")],
    certificate: Annotated[Path, _roots_file("The TLS certificate with its chain, in PEM.")],
    key: Annotated[Path, _roots_file("Its private key.")],
    operators: Annotated[Path | None, _roots_file("Dagster's password file, a NAME:HASH a line.")] = None,
    operator_ca: Annotated[
        Path | None, _roots_file("The authority whose client certificates open Dagster.")
    ] = None,
    dagster_url: Annotated[
        str | None,
        typer.Option(help="Dagster's address; by default, the page's host on 8443."),
    ] = None,
    metrics_from: Annotated[
        list[str] | None, typer.Option(help="An address or network that may read /metrics.")
    ] = None,
    listen: Annotated[list[str] | None, typer.Option(help="An IP address; by default, all of IPv4.")] = None,
    http_port: Annotated[int, typer.Option(min=0, max=65535, help="It redirects to HTTPS. 0 for none.")] = 80,
    account: Annotated[str | None, typer.Option(help="The home's owner; by default, you.")] = None,
    name: Annotated[str, typer.Option(help="The prefix of units and accounts.")] = "kb",
) -> None:
    """Write the systemd units and the TLS proxy's configuration.

    It changes nothing outside the folder, and prints the commands that install the files. Every KB_ setting
    but KB_HOME and KB_CACHE_DIR must be in .env. The certificate must name the page's host and Dagster's.

    Without --operators or --operator-ca, nobody can open Dagster; with both, both are demanded. Any
    certificate of that authority is admitted, and revocation lists are not read.

    The account may not be root. Give --listen :: too for IPv6, and another --name and other ports for a
    second base.
    """
    from kb_assets.deploy import recipe, saved
    from kb_assets.deploy.machine import Machine
    from kb_assets.deploy.proxy import Proxy
    from kb_assets.settings import read_settings

    saved.demand_saved_settings()
    settings = read_settings()
    proxy = Proxy.of(
        settings,
        certificate=certificate,
        key=key,
        operators=operators,
        operator_ca=operator_ca,
        dagster_url=dagster_url,
        metrics_from=metrics_from or [],
        listen=listen or ["0.0.0.0"],
        http_port=http_port,
    )
    machine = Machine.of(settings, name, account)
    written = recipe.write(folder, machine, proxy)
    say(f"Wrote {len(written)} files in {folder}. They hold no secret. Read them, and then run as root:\n")
    for command in recipe.install_commands(folder, machine):
        say(f"  {command}")
    say(f"\nThe page will be at {proxy.page.origin}/.")
    if operators or operator_ca:
        say(f"Dagster will be at {proxy.dagster.origin}/, for operators only.")
    else:
        say("Dagster will run, but nobody can open it. Give --operators or --operator-ca.", "yellow")
    if names := saved.unsaved_network_variables():
        say(f"The services will not have this shell's {', '.join(names)}. To give them, use .env.", "yellow")
