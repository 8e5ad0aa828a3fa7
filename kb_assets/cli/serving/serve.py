"""`kb serve`, `kb ui` and `kb worker`."""

import socket
from typing import Annotated

import typer

from kb_assets.cli.output import say
from kb_assets.errors import KbError

_LOOPBACK = "127.0.0.1"  # Dagster's web server has no login.


def serve(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port.")] = 8000,
    host: Annotated[
        str, typer.Option(help="The address. Beyond loopback, put a TLS proxy in front.")
    ] = _LOOPBACK,
    link: Annotated[
        bool, typer.Option("--link", help="Print a lead's link, valid until the server stops.")
    ] = False,
    processes: Annotated[
        int | None,
        typer.Option(
            min=1, max=256, help="How many processes answer. By default `KB_SERVER_PROCESSES`, or one a core."
        ),
    ] = None,
) -> None:
    """Serve the pages, the API and the chat.

    It speaks plain HTTP. On the demo it always prints a link that signs in as a lead, and one to the chat.
    """
    from kb_assets.conversation.configured import checked_graph
    from kb_assets.conversation.demo import demo_page
    from kb_assets.db.database import Database
    from kb_assets.db.serving import Logins
    from kb_assets.search.question_cleaner import open_cleaner
    from kb_assets.serving import keys
    from kb_assets.serving.sign_in.registration import registration_of
    from kb_assets.settings import read_settings
    from kb_assets.web.handover import Handover, become_server

    _check_port(host, port)
    database = Database(read_settings())
    registration = registration_of(database.settings)
    graph = checked_graph(database.settings)
    logins = Logins.of(database)
    with open_cleaner(database) as cleaner:
        if not cleaner.has_base:
            raise database.no_base()
    key = keys.new_key() if link or cleaner.is_demo else None
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
    # A browser sends the part after # to no server and puts it in no Referer.
    if key or not registration:
        say(f"Open {address}#key={key}" if key else f"Open {address} with a key from `kb keys add NAME`.")
    if registration:
        say(f"People sign in with the company's account at {registration.origin}/")
    if cleaner.is_demo:
        say(f"Chat as one of the demo's customers at {address.rstrip('/')}{demo_page(database, graph)}")
    if database.settings.webhook_url and not database.settings.webhook_alerts:
        say("The chat's emergencies show on the page. KB_WEBHOOK_ALERTS=true also posts them.", stderr=True)
    say("It answers in a few seconds; Ctrl+C stops it.", stderr=True)
    link_key = key and keys.digest(key).hex()
    has_webhook = bool(database.settings.webhook_url)
    handover = Handover(logins=logins, host=host, port=port, link_key=link_key, has_webhook=has_webhook)
    chosen = {"server_processes": processes} if processes else {}
    become_server(database.settings.model_copy(update=chosen), handover)


def _check_port(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError:
        raise KbError(
            "port_in_use", f"Port {port} of {host} is not free. Choose another with --port."
        ) from None


def ui(port: Annotated[int, typer.Option(min=1, max=65535, help="The port, on loopback.")] = 3000) -> None:
    """Run Dagster, which keeps the base current.

    It runs the web server, the code server and the daemon, with every sensor and schedule on. It listens only
    on loopback, since Dagster has no login.

    SIGTERM or Ctrl+C interrupts the runs, waits up to 30 seconds and exits with 0. If the database or one of
    the processes stops, it exits with 1, for a service manager to start it again.
    """
    from kb_assets.cli.serving.supervisor import supervise
    from kb_assets.db.database import Database
    from kb_assets.defs.build import instance_environment, migrate_instance
    from kb_assets.defs.cluster.worker import check_broker
    from kb_assets.settings import read_settings

    _check_port(_LOOPBACK, port)
    settings = read_settings()
    if settings.broker_url:
        check_broker(settings)
    database = Database(settings)
    database.create()
    migrate_instance(database)  # Dagster's own processes would race to make its tables, and migrate none.
    say(f"Dagster is starting at http://{_LOOPBACK}:{port}; Ctrl+C stops it.", stderr=True)
    supervise(database, instance_environment(database), _LOOPBACK, port)


def worker() -> None:
    """Do the runs that `kb ui` sends through KB_BROKER_URL.

    It takes KB_WORKERS runs at a time, and SIGTERM stops it once they end. It refuses to start if its
    rules.toml differs from the base's.
    """
    from kb_assets.defs.cluster.worker import run_worker
    from kb_assets.settings import read_settings

    raise typer.Exit(run_worker(read_settings()))
