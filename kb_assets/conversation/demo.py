"""The demo's conversation and its chat link, both for one invented customer."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

from kb_assets.conversation import offers, tokens
from kb_assets.conversation.channel import Channel, open_channel
from kb_assets.conversation.core.graph import Graph
from kb_assets.conversation.core.validation import read_graph
from kb_assets.conversation.inbound import Inbound
from kb_assets.conversation.results import Result
from kb_assets.db.database import Database

_CLIENT = "moveis-araca"
_PROBLEM = "As férias de um funcionário saíram sem a média das horas extras. Se precisar entrar, a senha é Ipe#Roxo2291"
# Whichever of these is on offer is clicked, so the script follows the graph wherever it leads.
_CLICKS = ("Confirmar", "Não resolveu", "A operação parou", "Folha", "Erro")


def hold_conversation(database: Database) -> list[tuple[str, Result]]:
    """Play a scripted customer, with no chat model. The keys are fixed, so a second run only replays it."""
    offers.set_suggestions(database, _CLIENT, True)
    graph = read_graph()
    name = f"demo-{graph.digest}"
    with _as_customer(database, graph) as channel:
        result = channel.take(_CLIENT, name, Inbound(idempotency_key="0", text=_PROBLEM))
        turns = [(_PROBLEM, result)]
        while offered := [each for label in _CLICKS for each in result.options if each.label == label]:
            click = Inbound(idempotency_key=str(len(turns)), choice_id=offered[0].id)
            result = channel.take(_CLIENT, name, click)
            turns.append((f"[{offered[0].label}]", result))
    return turns


def demo_page(database: Database, graph: Graph) -> str:
    with _as_customer(database, graph) as channel:
        return tokens.mint(channel, _CLIENT, uuid4().hex[:12], None).page


@contextmanager
def _as_customer(database: Database, graph: Graph) -> Iterator[Channel]:
    database.connect_as_customer(_CLIENT).close()  # Makes its login, as a first key would.
    with open_channel(database, graph) as channel:
        yield channel
