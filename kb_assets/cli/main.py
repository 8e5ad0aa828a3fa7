"""The entry point: the commands by task, and the rule that a failure is one line."""

import io
import os
import signal
import sys
from typing import Annotated

import typer

from kb_assets.cli import demo
from kb_assets.cli.pipeline import cards, db, doctor, load, models, status
from kb_assets.cli.pipeline.fetch import fetch
from kb_assets.cli.privacy import audit, clean, lineage, report, requests, rules
from kb_assets.cli.search import draft, evaluate, investigate, judge, search, suggest
from kb_assets.cli.serving import (
    articles,
    chat,
    deploy,
    groups,
    keys,
    notes,
    serve,
    sessions,
    webhook,
    whatsapp,
)
from kb_assets.errors import without_text

app = typer.Typer(
    help="Turn solved support tickets into a de-identified knowledge base, and search it.",
    add_completion=False,
    rich_markup_mode="markdown",  # The default keeps the line breaks of a docstring's later paragraphs.
    pretty_exceptions_enable=False,  # A traceback's local variables would show ticket text.
)
app.command(rich_help_panel="Start here")(demo.demo)
app.command(rich_help_panel="Build the base")(load.load)
app.command(rich_help_panel="Build the base")(doctor.doctor)
app.command(rich_help_panel="Build the base")(status.status)
app.command(rich_help_panel="Build the base")(serve.ui)
app.command(rich_help_panel="Build the base")(serve.worker)
app.command(rich_help_panel="Build the base")(fetch)
app.add_typer(db.db, name="db", rich_help_panel="Build the base")
app.command(rich_help_panel="Find solved cases")(search.search)
app.command(rich_help_panel="Find solved cases")(suggest.suggest)
app.add_typer(investigate.investigate, name="investigate", rich_help_panel="Find solved cases")
app.command("eval", rich_help_panel="Find solved cases")(evaluate.evaluate)
app.add_typer(models.models, name="models", rich_help_panel="Find solved cases")
app.command(rich_help_panel="Serve agents and customers")(serve.serve)
app.command(rich_help_panel="Serve agents and customers")(deploy.deploy)
app.add_typer(keys.keys, name="keys", rich_help_panel="Serve agents and customers")
app.add_typer(groups.groups, name="groups", rich_help_panel="Serve agents and customers")
app.add_typer(sessions.sessions, name="sessions", rich_help_panel="Serve agents and customers")
app.add_typer(articles.articles, name="articles", rich_help_panel="Serve agents and customers")
app.add_typer(notes.notes, name="notes", rich_help_panel="Serve agents and customers")
app.add_typer(chat.chat, name="chat", rich_help_panel="Serve agents and customers")
app.add_typer(whatsapp.whatsapp, name="whatsapp", rich_help_panel="Serve agents and customers")
app.add_typer(webhook.webhook, name="webhook", rich_help_panel="Serve agents and customers")
app.add_typer(cards.cards, name="cards", rich_help_panel="With a chat model")
app.command(rich_help_panel="With a chat model")(draft.draft)
app.command(rich_help_panel="With a chat model")(judge.judge)
app.command(rich_help_panel="Protect personal data")(clean.clean)
app.add_typer(rules.rules, name="rules", rich_help_panel="Protect personal data")
app.add_typer(audit.audit, name="audit", rich_help_panel="Protect personal data")
app.command(rich_help_panel="Protect personal data", context_settings=lineage.NEGATIVE_IDS)(lineage.lineage)
app.command(rich_help_panel="Protect personal data")(requests.subject)
app.command(rich_help_panel="Protect personal data")(requests.forget)
app.command(rich_help_panel="Protect personal data")(requests.expire)
app.command(rich_help_panel="Protect personal data")(report.report)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"kb {version('kb-assets')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the release and exit."),
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # JSON is UTF-8, whatever the locale.
    # A script's background job starts with SIGINT ignored, and Dagster gives SIGTERM the same handler.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        sys.exit(app(args=sys.argv[1:] or ["--help"], prog_name="kb", standalone_mode=False))
    except typer.TyperException as error:
        print(f"kb: {error.format_message().rstrip('.')}. See `kb --help`. [bad_usage]", file=sys.stderr)
        sys.exit(2)
    except BrokenPipeError:
        os._exit(1)
    except Exception as error:
        print(f"kb: {without_text(error)}", file=sys.stderr)
        sys.exit(1)
