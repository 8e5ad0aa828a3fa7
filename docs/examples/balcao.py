"""Tickets from the API of Balcão, an invented helpdesk."""

from collections.abc import Iterator
from datetime import datetime

from kb_assets.sources.api.client import Headers, Query, Reply
from kb_assets.sources.api.helpdesk import Helpdesk, Json


class Balcao(Helpdesk):
    def sign_in(self) -> Headers:
        return {"X-Chave": self.address.user}

    def verify(self) -> None:
        self.api.get("api/eu")

    def listing(self, since: datetime | None) -> Iterator[tuple[int, datetime]]:
        def turn(reply: Reply, query: Query) -> Query | None:
            return {"apos": found[-1]["numero"]} if (found := reply.json()) else None

        for page in self.api.pages("api/chamados", {"desde": since.isoformat()} if since else {}, turn):
            yield from ((each["numero"], datetime.fromisoformat(each["alterado"])) for each in page)

    def ticket(self, number: int) -> Json:
        found = self.api.get(f"api/chamados/{number}")
        return {
            "id": number,
            "status": found["situacao"],
            "opened_at": found["abertura"],
            "client": found["empresa"],
            "confidential": found.get("sigiloso", True),
            "title": found["titulo"],
            "description": found["descricao"],
            "messages": [
                {"id": each["id"], "text": each["texto"], "internal": each.get("interna", True)}
                for each in found["respostas"]
            ],
            "attachments": [{"path": url} for url in found["anexos"]],
        }
