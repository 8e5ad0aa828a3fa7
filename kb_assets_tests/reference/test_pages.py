"""The generated pages are current, whole and the same on every machine."""

import pytest
import typer
from fastapi import FastAPI
from pydantic import BaseModel
from typer.testing import CliRunner

from kb_assets.cli.main import app
from kb_assets.settings import Settings
from kb_assets_tests.reference import commands, routes, settings
from kb_assets_tests.reference.__main__ import PAGES
from kb_assets_tests.reference.page import FOLDER, UndescribedError


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_what_the_code_says_whatever_this_machines_settings(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text("KB_RATE_LIMIT=7\nKB_CONVERSATION_GRAPH=absent.toml\n")
    monkeypatch.setenv("KB_WORKERS", "many")
    is_current = (FOLDER / name).read_text(encoding="utf-8") == PAGES[name]()
    assert is_current, f"docs/reference/{name} is stale. Run `make docs`."
    assert [path.name for path in tmp_path.iterdir()] == [".env"]


def test_every_setting_is_on_the_page():
    text = settings.render()
    assert [name for name in Settings.model_fields if f"- `KB_{name.upper()}" not in text] == []


class _Bare(BaseModel):
    colour: str = "blue"


def _bare_command():
    pass


def _bare_option(colour: str = "blue"):
    """Paint."""


def test_a_setting_with_no_description_is_refused():
    with pytest.raises(UndescribedError, match=r"KB_COLOUR .*`make docs`"):
        settings.render(_Bare)


@pytest.mark.parametrize(
    ("paint", "named"), [(_bare_command, "kb paint"), (_bare_option, "kb paint --colour")]
)
def test_a_command_or_an_option_with_no_description_is_refused(paint, named):
    application = typer.Typer(callback=lambda: None, add_completion=False)
    application.command("paint")(paint)
    with pytest.raises(UndescribedError, match=f"{named} has no"):
        commands.render(application)


def test_a_route_with_no_description_is_refused(monkeypatch):
    application = FastAPI()
    application.get("/paint", summary="Paint")(_bare_command)
    monkeypatch.setattr(routes, "build_app", lambda database: application)
    with pytest.raises(UndescribedError, match="GET /paint has no"):
        routes.render()


def test_help_wraps_its_later_paragraphs_to_the_terminal():
    shown = CliRunner().invoke(app, ["search", "--help"], env={"COLUMNS": "1000"}).output
    paragraph = " ".join(typer.main.get_command(app).commands["search"].help.split("\n\n")[1].split())
    assert paragraph in shown
