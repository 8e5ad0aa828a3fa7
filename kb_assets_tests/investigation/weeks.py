"""A small steady desk, and things that can happen in one of its weeks."""

from datetime import datetime, timedelta
from itertools import count
from random import Random

UNTIL = datetime.fromisoformat("2025-06-20T18:00:00-03:00")
MODULES = {
    "fiscal": "nota imposto alíquota apuração danfe retenção",
    "folha": "holerite rubrica rescisão adiantamento admissão provisão",
    "estoque": "inventário saldo lote depósito romaneio etiqueta",
}
CUSTOMERS = ("acme", "bravo", "cedro", "delta", "elmo", "faro", "gama", "hera")
PLACES = "consulta cadastro painel importação planilha filial navegador terminal rotina agenda gráfico anexo"
ERROR = "Aparece ZX-4471 quando salvo."
_IDS = count(1000)


def filed(how_many, ago=0, says="", seed=0, **fields):
    """Tickets spread over the week that ended `ago` weeks before UNTIL."""
    draw, tickets = Random(f"{ago} {seed} {says} {fields}"), []
    for n in range(how_many):
        module = fields.get("module") or list(MODULES)[(n + ago) % len(MODULES)]
        things, places = draw.sample(MODULES[module].split(), 2), draw.sample(PLACES.split(), 4)
        opened = UNTIL - timedelta(weeks=ago, days=6.5 * n / how_many)
        tickets.append(
            {
                "id": next(_IDS),
                "title": f"Problema em {things[0]} e {places[0]}",
                "description": f"Falha {things[1]} em {', '.join(places[1:])}. {says}",
                "client": CUSTOMERS[(3 * n + ago) % len(CUSTOMERS)],
                "status": "closed",
                "opened_at": opened.isoformat(),
                "module": module,
                "version": "10.1",
                **fields,
            }
        )
    return tickets


def history(weeks=12, size=9):
    return [ticket for ago in range(1, weeks + 1) for ticket in filed(size + ago % 3 - 1, ago)]


def incident(ago=0, **fields):
    return filed(14, ago, ERROR, **{"module": "folha", "status": "closed" if ago else "open", **fields})
