"""The history of these tests, and what their scripted model answers."""

from kb_assets_tests.pipeline.test_open_tickets import OPEN, SOLVED
from kb_assets_tests.support import CPF, PASSWORD, said, ticket

ILL = ticket(
    201,
    "Afastamento não calcula",
    "A funcionária foi diagnosticada com depressão, CID F32.1, e a folha não desconta.",
    messages=[said("Informe a data de retorno e recalcule.")],
)
TICKETS = [*SOLVED, ILL, OPEN]
NOTE = "A SEFAZ acusa duplicidade ao transmitir a nota"
CARD = {"symptom": "Sintoma inventado", "cause": None, "fix": "Correção inventada"}
DRAFT = {"reply": "Como no chamado SUP-101, baixe o XML autorizado pelo monitor.", "cited": ["SUP-101"]}


def planted_in(chat, *others):
    """What no model may ever get: secrets, personal data, and a sensitive ticket."""
    return [word for word in (CPF, PASSWORD, "Zuleide", "depressão", *others) if word in chat.everything]


def changed(number, **fields):
    return [{**each, **fields} if each["id"] == number else each for each in TICKETS]


def without(number):
    return [each for each in TICKETS if each["id"] != number]
