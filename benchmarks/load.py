"""Time by step and peak memory of a first load into a new home, then of the same load again.

python benchmarks/load.py HISTORY.jsonl NEW_HOME
"""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

from kb_assets.db.database import Database
from kb_assets.db.roles import Role
from kb_assets.settings import Settings

BY_STEP = """
    SELECT passo, extract(epoch FROM max(fim) - min(inicio)) AS seconds FROM controle.execucao
    WHERE passo <> 'limpo/auditoria' GROUP BY passo ORDER BY min(id)
"""


def load(history: Path, home: Path) -> str:
    command = [sys.executable, "-m", "kb_assets", "load", str(history), "--json"]
    run = subprocess.run(
        command, env={**os.environ, "KB_HOME": str(home)}, stdout=subprocess.PIPE, check=True
    )
    summary = json.loads(run.stdout)
    return ", ".join(f"{name} {summary[name]}" for name in ("seconds", "cleaned", "chunks_embedded", "held"))


def main(history: Path, home: Path) -> None:
    if home.exists():
        sys.exit(f"{home} exists. Name a new folder.")
    print(f"first load: {load(history, home)}")
    with Database(Settings(home=home)).connect(Role.INSPECTOR) as inspector:
        for step in inspector.execute(BY_STEP):
            print(f"  {step.passo:<16} {step.seconds:6.0f} s")
    print(f"second load: {load(history, home)}")
    print(f"largest Python process: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
