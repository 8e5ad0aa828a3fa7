"""The conversational channel: a pure core (graph, state, router, dialogue, guards) and what keeps and feeds it."""
