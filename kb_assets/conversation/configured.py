"""The graph that the settings name."""

from kb_assets.conversation.core.graph import Graph
from kb_assets.conversation.core.validation import read_graph
from kb_assets.outbound.routes import route_named
from kb_assets.settings import Settings


def configured_graph(settings: Settings) -> Graph:
    return read_graph(settings.conversation_graph, settings.conversation_route)


def checked_graph(settings: Settings) -> Graph:
    """Read the graph, and refuse it if it names a chat route that is off, where messages would stay pending."""
    graph = configured_graph(settings)
    for name in sorted(graph.chat_routes):
        route_named(settings, name)
    return graph
