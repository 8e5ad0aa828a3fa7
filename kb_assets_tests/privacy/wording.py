"""Finds the invented tickets' own words in an output that must have none."""

import re

from kb_assets.cleaning.engine.folding import fold
from kb_assets_tests.support import AGENT, CLIENT, CPF, PASSWORD


def quoted(tickets, output):
    """Any three words in a row of a ticket's text, and any name, login, password or CPF."""
    texts = [each.get(field, "") for each in tickets for field in ("title", "description")]
    texts += [message["text"] for each in tickets for message in each.get("messages", ())]
    pieces = {" ".join(words[at : at + 3]) for words in map(_words, texts) for at in range(len(words) - 2)}
    values = [CPF, PASSWORD, CLIENT["login"], AGENT["login"], *CLIENT["name"].split(), *AGENT["name"].split()]
    pieces |= {" ".join(_words(value)) for value in values}
    shown = f" {' '.join(_words(output))} "
    return sorted(piece for piece in pieces if f" {piece} " in shown)


def _words(text):
    return re.findall(r"\w+", fold(text))
