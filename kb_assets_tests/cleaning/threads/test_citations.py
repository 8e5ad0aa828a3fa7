"""A number is a ticket only when it can be nothing else."""

import pytest

from kb_assets.cleaning.threads.citations import without_citations
from kb_assets.cleaning.threads.templates import fingerprint
from kb_assets.cleaning.threads.thread import Citation, Turn, read_thread


def cited(text, *, ticket=5000, key=None, role="agent", templates=()):
    thread = read_thread(ticket, key, [], [Turn(1, role, False, None, text)], "portuguese", templates)
    return [citation.key or citation.ticket for citation in thread.citations]


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("ver chamado 123456.", [123456]),
        ("Igual aos chamados 123, 456 e 789", [123, 456, 789]),
        ("chamados nº 98 e 102", [98, 102]),
        ("Chamado nº 48.213", [48213]),
        ("no chamado n° 77, 3 notas falharam", [77]),
        ("CHAMADO: 4410", [4410]),
        ("vide ticket #31 e de novo o ticket 31", [31]),
        ("duplicado do #4410", [4410]),
        ("Duplicate of SUP-12", ["SUP-12"]),
        ("same as sup-1200", ["SUP-1200"]),
        ("https://ajuda.example/glpi/front/ticket.form.php?id=812", [812]),
        ("https://redmine.example/issues/812#note-3", [812]),
        ("https://jira.example/browse/SUP-812", ["SUP-812"]),
    ],
)
def test_a_reference_is_found(text, targets):
    assert cited(text) == targets


@pytest.mark.parametrize(
    "text",
    [
        "abri o chamado 12/03 de manhã",
        "chamado 15 de março",
        "abri um chamado 10 dias atrás",
        "ticket 10.2.1",
        "ticket 35,90 por venda",
        "a rotina tem chamado 3 vezes o serviço",
        "o paciente foi chamado 2 no painel",
        "chamado 14:30",
        "chamado 8812 na operadora",
        "a cor #123456 e o item #2",
        "issue #2 is the layout",
        "solicitação 4410 do almoxarifado",
        "protocolo 20260412",
        "```\nabrir(chamado 12) // SUP-12\n```",
        "{code}ticket 99{code}",
        "UTF-8, ORA-12154 e S-1200",
        "https://github.com/acme/loja/issues/812",
        "este é o chamado 5000",
    ],
)
def test_other_numbers_are_not_tickets(text):
    assert cited(text) == []


def test_where_keys_are_numbered_apart_a_number_means_a_key():
    assert cited("ver chamado 12, não o SUP-40 nem https://outro.example/tickets/9", key="SUP-40") == [
        "SUP-12"
    ]
    assert cited("ver chamado 12", key="SUP-5000") == [12]


def test_notices_templates_and_quotes_do_not_cite():
    broadcast = "A parada de sábado está no chamado 100, aberto pela infraestrutura."
    assert cited(broadcast) == [100]
    assert cited(broadcast, templates={fingerprint(broadcast)}) == []
    assert cited(broadcast, role="system") == []
    assert cited(f"Ainda trava.\n[ATENDENTE] escreveu:\n> {broadcast}") == []


def test_the_opening_cites_once_with_no_order():
    thread = read_thread(9, None, ["Continuação do chamado 7", "ver chamado 7"], [], "portuguese", ())
    assert thread.citations == [Citation(None, 7, None)]


def test_references_can_be_taken_out():
    text = "Erro NFE-539 como nos chamados 123 e 456, ver SUP-12."
    assert without_citations(text) == "Erro como nos, ver."
    assert without_citations(text, keys={"SUP-12"}) == "Erro NFE-539 como nos, ver."


@pytest.mark.parametrize(("text", "keys"), [("Igual ao INC0012345.", ["INC0012345"]), ("Erro E0012345.", [])])
def test_a_key_padded_with_zeros_is_cited(text, keys):
    assert cited(text) == keys
