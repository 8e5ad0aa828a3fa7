"""The arguments of `python -m` for Dagster's three processes, which `kb ui` and the systemd units share."""

import yaml

from kb_assets.files import SHIPPED

# dagster-celery declares its task again at each launch.
QUIET = {"PYTHONWARNINGS": "ignore:Task name 'execute_job'"}
_WARNINGS = ["--log-level", "warning"]


def workspace(socket: str) -> str:
    """Give a workspace whose one location is the code server at `socket`."""
    served = {"grpc_server": {"socket": socket, "location_name": _location()["location_name"]}}
    return str(yaml.safe_dump({"load_from": [served]}))


def code_server(socket: str) -> list[str]:
    return ["dagster", "api", "grpc", "-m", _location()["module_name"], "--socket", socket, *_WARNINGS]


def web_server(workspace: str, host: str, port: int) -> list[str]:
    address = ["--host", host, "--port", str(port)]
    quiet = ["--dagster-log-level", "warning", *_WARNINGS]
    return ["dagster_webserver", *address, "--workspace", workspace, *quiet]


def daemon(workspace: str) -> list[str]:
    return ["dagster._daemon", "run", "--workspace", workspace, *_WARNINGS]


def _location() -> dict[str, str]:
    return dict(yaml.safe_load((SHIPPED / "workspace.yaml").read_bytes())["load_from"][0]["python_module"])
