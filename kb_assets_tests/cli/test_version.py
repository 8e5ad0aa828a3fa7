"""`kb --version`."""

import tomllib
from pathlib import Path

from kb_assets_tests.support import run_kb


def test_the_version_is_the_projects_and_needs_no_database_or_valid_setting(tmp_path):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    shown = run_kb("--version", environment={"KB_HOME": str(tmp_path / "home"), "KB_WORKERS": "many"})
    assert (shown.returncode, shown.stdout) == (0, f"kb {project['version']}\n")
    assert not (tmp_path / "home").exists()
