"""A version of the product, which the benchmark runs in processes of its own."""

import json
import os
import subprocess
import sys
import tarfile
import time
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

Figures = dict[str, Any]

FIRST_RELEASE = "44e8d27"
_REPOSITORY = Path(__file__).parents[2]
_INSIDE = Path(__file__).with_name("inside.py")


class Ended(NamedTuple):
    output: str
    seconds: float
    megabytes: int  # Of its largest process. PostgreSQL is not among them.


def first_release(folder: Path) -> Path:
    """Install the first release from this clone's history, and give its Python."""
    source, python = folder / "source", folder / "venv" / "bin" / "python"
    if not python.with_name("kb").exists():
        archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=_REPOSITORY)
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(source)
        venv.create(folder / "venv", with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", source], check=True)
    return python


@dataclass(frozen=True)
class Base:
    """A home, with the Python of the version that it belongs to."""

    python: Path
    home: Path
    settings: dict[str, str] = field(default_factory=dict)

    def start(self, *arguments: object, **options: Any) -> subprocess.Popen[str]:
        # The figures are for the default set-up, so no setting and no .env of the caller's gets through.
        own = {name: value for name, value in os.environ.items() if not name.startswith("KB_")}
        environment = {**own, "KB_HOME": str(self.home), **self.settings}
        self.home.parent.mkdir(parents=True, exist_ok=True)
        return subprocess.Popen(
            [self.python, "-I", *map(str, arguments)],
            env=environment,
            cwd=self.home.parent,
            text=True,
            **{"stdout": subprocess.PIPE, **options},
        )

    def start_kb(self, *arguments: object, **options: Any) -> subprocess.Popen[str]:
        return self.start("-m", "kb_assets", *arguments, **options)

    def start_inside(self, function: str, *arguments: object, **options: Any) -> subprocess.Popen[str]:
        return self.start(_INSIDE, function, json.dumps(arguments), **options)

    def kb(self, *arguments: object) -> Ended:
        started = time.perf_counter()
        return ended(self.start_kb(*arguments), started)

    def inside(self, function: str, *arguments: object) -> Any:
        """Call a function of inside.py under this version."""
        return json.loads(ended(self.start_inside(function, *arguments)).output)

    @contextmanager
    def stopped_after(self) -> Iterator[None]:
        try:
            yield
        finally:
            self.kb("db", "stop")


def ended(process: subprocess.Popen[str], started: float = 0, may_fail: bool = False) -> Ended:
    with process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status and not may_fail:
        sys.exit(f"{' '.join(map(str, process.args))} failed.")
    return Ended(output, round(time.perf_counter() - started, 2), usage.ru_maxrss // 1024)
