"""The title and the text of the ticket that a confirmed case becomes."""

import re
from collections.abc import Collection

from kb_assets.cleaning.threads.noise import trim_description
from kb_assets.conversation.core.graph import Graph
from kb_assets.conversation.core.prompts import summary
from kb_assets.settings import Language

WITHHELD = "(texto retido: parece conter uma senha ou chave)"
_LONGEST_TITLE = 100
# A short first sentence, such as "Urgente!", says too little, so the title runs on to the next.
_SENTENCES = re.compile(rf".{{30,{_LONGEST_TITLE}}}?(?=[.!?](?:\s|$)|\n)\??", re.DOTALL)


def title(problem: str, protocol: str, language: Language) -> str:
    """Give the start of the problem, on one line and without its greeting."""
    body = trim_description(problem, language).text.strip()
    if not body or problem == WITHHELD:
        return f"Chamado aberto pelo chat, protocolo {protocol}"
    sentences = _SENTENCES.match(body)
    words = " ".join((sentences[0] if sentences else body).split())
    if len(words) > _LONGEST_TITLE:
        start = words[: _LONGEST_TITLE - 1]
        whole_words = start.rpartition(" ")[0].rstrip(",;:")
        words = (whole_words if len(whole_words) > _LONGEST_TITLE // 2 else start) + "…"
    return words[0].upper() + words[1:].removesuffix(".")


def text(
    graph: Graph,
    fields: dict[str, str],
    proposed: Collection[str],
    protocol: str,
    message_ref: str,
    by_whatsapp: bool = False,
) -> str:
    """Give the form as its customer confirmed it. A field that the graph has since lost goes by its name."""
    others = [f"{name}: {value}" for name, value in fields.items() if name not in graph.fields]
    origin = [f"Protocolo do chat: {protocol}"]
    origin += ["Veio pelo WhatsApp. O telefone está em Novos casos, sob este protocolo."] * by_whatsapp
    origin += [f"Referência da mensagem: {message_ref}"] if message_ref else []
    return "\n\n".join([*summary(graph, fields, proposed), *others, *origin])
