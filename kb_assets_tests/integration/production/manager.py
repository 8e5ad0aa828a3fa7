"""A stand-in for systemd, which cannot be the first process here. It needs root, and makes no account on the machine.

The real systemd-sysusers and systemd-tmpfiles fill a folder that stands for /. Each service then gets its unit's
commands, variables, account, mounts and network. The filters of system calls and the restarts are not imitated.
"""

import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path

from kb_assets_tests.integration.processes import wait_for

_FIRST_ID = 61_000


class Manager:
    def __init__(self, root):
        self.root, self.processes = root, {}

    def install(self, printed):
        """Follow what `kb deploy` printed, but for systemctl."""
        for folder in ("etc/sysusers.d", "run", "var/log"):
            (self.root / folder).mkdir(parents=True)
        (self.root / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\n")
        (self.root / "etc/group").write_text("root:x:0:\n")
        (self.root / "ids.conf").write_text(f"r - {_FIRST_ID}-{_FIRST_ID + 99}\nu stranger -\n")
        for line in (line.strip() for line in printed.splitlines()):
            if line.startswith(("install ", "systemd-")):
                line = line.replace(" /etc/", f" {self.root}/etc/")
                line = line.replace("-sysusers ", f"-sysusers --root={self.root} {self.root}/ids.conf ")
                line = line.replace("-tmpfiles ", f"-tmpfiles --root={self.root} ")
                subprocess.run(line, shell=True, check=True, capture_output=True)

    def ids(self, account):
        users, groups = (
            [line.split(":") for line in (self.root / "etc" / file).read_text().splitlines()]
            for file in ("passwd", "group")
        )
        (user,) = (row for row in users if row[0] == account)
        return int(user[2]), int(user[3]), [row[2] for row in groups if account in row[3].split(",")]

    def as_account(self, account):
        user, group, others = self.ids(account)
        groups = f"--groups={','.join(others)}" if others else "--clear-groups"
        return [shutil.which("setpriv"), f"--reuid={user}", f"--regid={group}", groups, "--no-new-privs"]

    def unit(self, service):
        options = defaultdict(list)
        for line in (self.root / f"etc/systemd/system/kb-{service}.service").read_text().splitlines():
            name, _, value = line.partition("=")
            options[name].append(value)
        return options

    def inside(self, service, command, **variables):
        """Give the arguments of `subprocess` that run a command as the service's own would be run."""
        unit = self.unit(service)
        folder = (unit["WorkingDirectory"] or ["/"])[0]
        mounts = [(each, f"{self.root}{each}", False) for each in ("/etc", "/run", "/var/log")]
        mounts += [("/tmp", None, True), ("/root", None, False), ("/home", None, False)]
        mounts += [(folder, folder, False)] if folder != "/" else []
        mounts += [(each.removesuffix(":ro"), None, False) for each in unit["TemporaryFileSystem"]]
        mounts += [
            (each.split(":")[-1], each.split(":")[0], False) for each in _paths(unit["BindReadOnlyPaths"])
        ]
        for each in _paths(unit["ReadWritePaths"]):
            mounts.append(
                (each, f"{self.root}{each}" if each.startswith(("/run", "/var/log")) else each, True)
            )
        namespaces = ["--mount", *(["--net"] if unit["PrivateNetwork"] else [])]
        sandbox = [sys.executable, "-IS", Path(__file__).with_name("sandbox.py"), json.dumps(mounts), folder]
        own = dict(each.split("=", 1) for each in " ".join(unit["Environment"]).split())
        return {
            "args": ["unshare", *namespaces, *sandbox, *self.as_account(unit["User"][0]), *command],
            "env": {"PATH": os.defpath, "HOME": folder, "OPENBLAS_NUM_THREADS": "1", **own, **variables},
            "umask": int(unit["UMask"][0], 8),
        }

    def run(self, service, *command):
        return subprocess.run(**self.inside(service, command), capture_output=True, text=True, check=False)

    def journal(self, service):
        return (self.root / f"{service}.log").read_text()

    @contextmanager
    def running(self, service):
        unit = self.unit(service)
        self._give_credentials(service, unit)
        for command in unit["ExecStartPre"]:
            subprocess.run(**self.inside(service, shlex.split(command)), check=True)
        with (
            self._notifications() as notifications,
            (self.root / f"{service}.log").open("a") as log,
            subprocess.Popen(
                **self.inside(service, shlex.split(unit["ExecStart"][0]), NOTIFY_SOCKET="/run/notify"),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            ) as process,
        ):
            self.processes[service] = process
            try:
                if unit["Type"] == ["notify"]:
                    wait_for(lambda: _heard(notifications) == b"READY=1", process=process)
                for command in unit["ExecStartPost"]:
                    post = self.inside(service, shlex.split(command), MAINPID=str(process.pid))
                    subprocess.run(**post, check=True, timeout=300)
                yield process
            finally:
                print(f"{service} ended with {self.stop(service)}, and said: {self.journal(service)}")

    def stop(self, service):
        """Give the exit status."""
        unit, process = self.unit(service), self.processes[service]
        if process.poll() is None:
            kill = os.kill if unit["KillMode"] == ["mixed"] else os.killpg
            kill(process.pid, signal.Signals[(unit["KillSignal"] or ["SIGTERM"])[0]])
            with suppress(subprocess.TimeoutExpired):
                process.wait(120)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        return process.wait()

    @contextmanager
    def _notifications(self):
        (path := self.root / "run/notify").unlink(missing_ok=True)
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as listening:
            listening.bind(str(path))
            path.chmod(0o666)
            yield listening

    def _give_credentials(self, service, unit):
        for name, source in (each.split(":") for each in unit["LoadCredential"]):
            copy = self.root / f"run/credentials/kb-{service}.service" / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(f"{self.root}{source}" if source.startswith("/etc/") else source, copy)
            copy.chmod(0o400)
            os.chown(copy, self.ids(unit["User"][0])[0], 0)


def _paths(lines):
    """A path that begins with a hyphen may be missing."""
    paths = " ".join(lines).split()
    return [each.removeprefix("-") for each in paths if each[0] != "-" or Path(each[1:]).exists()]


def _heard(notifications):
    with suppress(BlockingIOError):
        return notifications.recv(100)
