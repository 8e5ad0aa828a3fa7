"""Tickets from a helpdesk's XML export, such as chamados.xml beside this file.

Values are passed on as they are written: the load reads ids, dates, statuses and yes or no.
"""

import json
from collections.abc import Iterator
from datetime import datetime
from xml.etree import ElementTree

from kb_assets.errors import KbError
from kb_assets.sources.source import FileSource, Line


class XmlSource(FileSource):
    def lines(self, since: datetime | None = None) -> Iterator[Line]:
        try:
            export = ElementTree.parse(self.path)
        except ElementTree.ParseError:
            # A parser's own message may quote a ticket, so it is not passed on.
            raise KbError("broken_source", f"{self.path} is not whole XML. Export it again.") from None
        for number, element in enumerate(export.iter("chamado"), 1):
            ticket = {
                "id": element.get("numero"),
                "status": element.get("situacao"),
                "opened_at": element.get("abertura"),
                "client": element.get("empresa"),
                # Where a privacy mark is missing, the text counts as private.
                "confidential": element.get("sigiloso", "sim"),
                "title": element.findtext("titulo"),
                "description": element.findtext("descricao"),
                "messages": [
                    {
                        "author": {"name": reply.get("autor"), "role": "agent"},
                        "text": reply.text,
                        "internal": reply.get("interna", "sim"),
                    }
                    for reply in element.iter("resposta")
                ],
            }
            yield number, json.dumps(ticket).encode()
