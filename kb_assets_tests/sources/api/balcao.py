"""The invented helpdesk of docs/extending.md, which the manual's own connector reads."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from kb_assets_tests.sources.api.stand_in import StandIn, route
from kb_assets_tests.sources.manual import add_source

KEY = "chave-inventada"


class Balcao(StandIn):
    def __init__(self):
        super().__init__()
        self.tickets, self.files, self._clock = {}, {}, datetime(2024, 3, 1, tzinfo=UTC)

    @property
    def url(self):
        return f"balcao+http://{KEY}@{self.host}/suporte"

    def put(self, number, **fields):
        """Adds or changes a ticket, an hour after the last change."""
        self._clock += timedelta(hours=1)
        new = {"numero": number, "situacao": "Fechado", "abertura": "2024-03-01T09:00:00", "empresa": "acme"}
        new |= {"sigiloso": False, "titulo": f"Falha r{number}x", "descricao": "O relatório sai em branco."}
        known = self.tickets.get(number, {**new, "respostas": [], "anexos": []})
        self.tickets[number] = {**known, **fields, "alterado": self._clock.isoformat()}

    def fetched(self):
        """The tickets that were asked for since the last call."""
        lines, self.requests = [each.line for each in self.requests], []
        return sorted(int(line.rpartition("/")[2]) for line in lines if "/chamados/" in line)

    def refuses(self, request):
        return None if request.headers["X-Chave"] == KEY else (401, {})

    @route("GET", "/suporte/api/eu")
    def me(self, request):
        return {}

    @route("GET", "/suporte/api/chamados")
    def listing(self, request):
        after, since = int(request.query.get("apos", 0)), request.query.get("desde")
        found = [each for number, each in sorted(self.tickets.items()) if number > after]
        changed = (datetime.fromisoformat(each["alterado"]) for each in found)
        return [
            each
            for each, at in zip(found, changed, strict=True)
            if not since or at >= datetime.fromisoformat(since)
        ][:5]

    @route("GET", r"/suporte/api/chamados/(\d+)")
    def one(self, request, number):
        return self.tickets.get(int(number), (404, {}))

    @route("GET", "/suporte/anexos/(.+)")
    def file(self, request, name):
        return self.files.get(name, (404, {}))


@contextmanager
def balcao(monkeypatch):
    with Balcao().serving() as desk:
        desk.connector = add_source(monkeypatch, "api.balcao").Balcao
        yield desk
