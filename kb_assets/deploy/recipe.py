"""Writes a deployment's files into one folder, and gives the commands that install them."""

import os
import shlex
from pathlib import Path

import jinja2

from kb_assets.deploy.machine import Machine
from kb_assets.deploy.proxy import Proxy
from kb_assets.errors import KbError
from kb_assets.files import write_private
from kb_assets.web.access import MAX_BODY_BYTES

SERVICES = ("base", "code", "daemon", "dagster", "server", "whatsapp", "proxy")
_MARK = "# Written by `kb deploy`, which overwrites it. See docs/how-to/go-to-production.md.\n"


def write(folder: Path, machine: Machine, proxy: Proxy) -> list[Path]:
    """Write every file, or none if one of them would replace a file that is not ours."""
    files = {folder / name: _MARK + text for name, text in _render(machine, proxy).items()}
    for path in files:
        if os.path.lexists(path) and not _is_ours(path):
            raise KbError(
                "file_in_the_way", f"`kb deploy` did not write {path}. Move it, or choose another folder."
            )
    for path, text in files.items():
        write_private(path, text)
    return list(files)


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_MARK)) == _MARK.encode()


def _render(machine: Machine, proxy: Proxy) -> dict[str, str]:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("kb_assets.deploy"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    name = machine.name
    templates.globals.update(machine=machine, proxy=proxy, name=name, run=f"/run/{name}", body=MAX_BODY_BYTES)
    files = {f"{name}-{service}.service": f"{service}.service" for service in SERVICES}
    files |= {f"{name}.target": "target"} | {f"{each}.conf": f"{each}.conf" for each in _places(name)}
    return {file: templates.get_template(f"{template}.jinja").render() for file, template in files.items()}


def _places(name: str) -> dict[str, str]:
    return {
        "sysusers": f"/etc/sysusers.d/{name}.conf",
        "tmpfiles": f"/etc/tmpfiles.d/{name}.conf",
        "nginx": f"/etc/{name}/nginx.conf",
    }


def install_commands(folder: Path, machine: Machine) -> list[str]:
    name, source, places = machine.name, shlex.quote(str(folder.absolute())), _places(machine.name)
    return [
        f"install -D -m 644 -t /etc/systemd/system {source}/{name}-*.service {source}/{name}.target",
        *(f"install -D -m 644 {source}/{each}.conf {place}" for each, place in places.items()),
        f"systemd-sysusers {name}.conf && systemd-tmpfiles --create {name}.conf",
        f"systemctl daemon-reload && systemctl enable {name}.target && systemctl restart {name}.target",
    ]
