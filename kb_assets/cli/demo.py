"""`kb demo`."""

import shlex
import shutil
import sys
from pathlib import Path

from kb_assets.cli.output import say, show_table
from kb_assets.cli.pipeline.load import bring_up_to_date, raise_if_barred, show_summary
from kb_assets.cli.privacy.changes import show_change
from kb_assets.cli.serving.chat import show_conversation


def demo() -> None:
    """Load an invented Portuguese history, and search it.

    It also shows one cleaning and one conversation. The first real history replaces the demo, and revokes the
    keys and the link that were made for it. A home that holds a real history is refused.
    """
    from kb_assets.cli.search.suggestions import show_answer
    from kb_assets.conversation.demo import hold_conversation
    from kb_assets.db.database import Database
    from kb_assets.defs.load import Load
    from kb_assets.search.question import Question
    from kb_assets.search.searcher import open_searcher
    from kb_assets.settings import read_settings
    from kb_assets.sources.demo.history import QUESTIONS, SHOWCASE_MESSAGE
    from kb_assets.sources.registry import DEMO

    say("1. Loading an invented helpdesk history", "bold underline")
    summary = bring_up_to_date(Load(DEMO))
    show_summary(summary)
    raise_if_barred(summary)

    settings = read_settings()
    with open_searcher(Database(settings)) as searcher:
        say("\n2. One of its messages, before and after cleaning", "bold underline")
        show_change(SHOWCASE_MESSAGE, searcher.cleaner.clean_message(SHOWCASE_MESSAGE))
        say("\n3. A new problem, and the solved cases suggested for it", "bold underline")
        say(f"{QUESTIONS[0]}\n", "italic")
        show_answer(searcher.suggest(Question(text=QUESTIONS[0])), settings.timezone)

    say("\n4. A customer in the chat, with no external model", "bold underline")
    show_conversation(hold_conversation(Database(settings)))

    kb = _command()
    show_table(
        "5. What to run next",
        ("", ""),
        [
            (f"{kb} ui", "the assets, runs and checks in Dagster"),
            (f"{kb} investigate spike", "why tickets jumped in the last week"),
            (f"{kb} audit", "what the leak audit sees"),
            (f"{kb} chat cases", "the case that the conversation opened"),
            (f"{kb} load FILE.jsonl", "your own history, in place of the demo"),
            (f"{kb} db stop", "stop the database"),
        ],
    )
    say(f"  {kb} search {shlex.quote(QUESTIONS[1])}\n")
    say(
        f"To open the agents' page, run `{kb} serve` and follow the link that it prints. It needs no key.",
        "bold",
    )


def _command() -> str:
    """`kb` as this user can type it: `make demo` does not put it on the PATH."""
    script = Path(sys.executable).parent / "kb"
    if shutil.which("kb") or not script.exists():
        return "kb"
    return shlex.quote(str(script.relative_to(Path.cwd()) if script.is_relative_to(Path.cwd()) else script))
