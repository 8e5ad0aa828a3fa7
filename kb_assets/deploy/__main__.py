"""What each written unit starts: `python -m kb_assets.deploy SERVICE RUN_FOLDER`. No secret is an argument."""

import os
import sys
from pathlib import Path
from typing import NoReturn

from kb_assets.defs import processes
from kb_assets.deploy.shares import LOGINS, Shares
from kb_assets.errors import without_text


def base(shares: Shares) -> None:
    from kb_assets.deploy.keeper import keep
    from kb_assets.settings import read_settings

    keep(read_settings(), shares, os.environ.get("DEPLOYED_SETTINGS", ""))


def code(shares: Shares) -> None:
    """Dagster's code server. Sensors and runs happen here, so only it holds the job's login and settings."""
    from kb_assets.db.database import Database

    shares.dagster.variables()  # Before the base's service is up, a sensor would start a database of its own.
    database = Database.from_environment()
    home = database.settings.home / "dagster"
    instance = {"DAGSTER_HOME": str(home), "KB_DAGSTER_URL": database.dagster_url()}
    variables = {**database.settings.environment_of_runs(), **instance, **processes.QUIET}
    os.chdir(home)  # Dagster would read a .env in the working folder, over these settings.
    _become(processes.code_server(str(shares.code_socket)), variables)


def daemon(shares: Shares) -> None:
    _become(processes.daemon(str(shares.workspace)), shares.dagster.variables())


def dagster(shares: Shares) -> None:
    os.environ.update(shares.dagster.variables())
    from kb_assets.defs.web_server import serve

    serve(str(shares.workspace), str(shares.dagster_socket))


def server(shares: Shares) -> None:
    _become(["kb_assets.web"], shares.server.variables())


def whatsapp(shares: Shares) -> None:
    os.environ.update(variables := shares.whatsapp.variables())
    from kb_assets.conversation.whatsapp.sender import send_until_stopped
    from kb_assets.db.serving import Logins, ServingDatabase
    from kb_assets.settings import Settings

    settings = Settings(whatsapp_token=Path(os.environ["TOKEN_FILE"]).read_text(encoding="utf-8-sig"))
    send_until_stopped(ServingDatabase(settings, Logins.model_validate_json(variables[LOGINS])))


def _become(module: list[str], variables: dict[str, str]) -> NoReturn:
    # With -P, Dagster would take the first entry of PYTHONPATH for the working folder, and drop it.
    os.execve(sys.executable, [sys.executable, "-m", *module], {**os.environ, **variables})


def main() -> None:
    service, run = sys.argv[1:]
    services = {each.__name__: each for each in (base, code, daemon, dagster, server, whatsapp)}
    try:
        services[service](Shares(Path(run)))
    except Exception as error:
        sys.exit(f"kb: {without_text(error)}")


if __name__ == "__main__":
    main()
