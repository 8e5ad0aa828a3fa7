"""Routine 7: who wrote a message, when the source does not say."""

import re

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.lang.phrases import by_language
from kb_assets.cleaning.threads.body import Body
from kb_assets.cleaning.threads.notices import is_automatic
from kb_assets.cleaning.threads.turn import Turn
from kb_assets.settings import Language

_KNOWN_NAME = re.compile(r"\[(cliente|atendente)\]")
_CUSTOMER_VOICE = by_language("COMPLAINTS", "REFUSALS", "CONFIRMATIONS")
_AGENT_VOICE = by_language("REMEDIES", "EXPLANATIONS", "REQUESTS", "PROMISES", "PREAMBLES", "ANNOUNCEMENTS")
_HEAD = 600


def infer_role(turn: Turn, body: Body, language: Language) -> str:
    """Decide by the record, then who signs or is greeted, then wording."""
    if is_automatic(body.folded):
        return "system"
    if turn.by_requester:
        return "client"
    if turn.internal or turn.marked_solution:
        return "agent"
    greeting, found, ending = turn.masked.partition(body.text) if body.text else ("", "", "")
    if found and "signature" in body.reasons and (signer := _KNOWN_NAME.search(fold(ending))):
        return "client" if signer[1] == "cliente" else "agent"
    if found and (greeted := _KNOWN_NAME.search(fold(greeting))):
        return "agent" if greeted[1] == "cliente" else "client"
    start = body.folded[:_HEAD]
    asks = _CUSTOMER_VOICE[language].search(start) and not _AGENT_VOICE[language].search(start)
    return "client" if asks else "agent"
