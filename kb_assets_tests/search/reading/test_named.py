"""Tickets that a question names."""

import pytest

from kb_assets.db.roles import Role
from kb_assets.search.reading.reading import read


def named(text, reader):
    return read("", text, reader, "portuguese").named


@pytest.mark.parametrize(
    ("text", "tickets"),
    [
        ("50507", [50507]),
        ("50.507", [50507]),
        ("Bom dia, 50507, por favor", [50507]),
        ("777001", [50507]),
        ("veja o #50507", [50507]),
        ("o mesmo do chamado 50507", [50507]),
        ("chamado n 50507", [50507]),
        ("igual ao SUP-101.", [101]),
        ("sup 101", [101]),
        ("SUP-204", [204]),
        ("voltou o inc0012345", [202]),
        ("chamados 104 e 102, SUP-101 e #104", [104, 102, 101]),
        ("rejeição 101", []),
        ("erro 102", []),
        ("nota 50507", []),
        ("pedido #50507", []),
        ("apto #102 sem internet", []),
        ("Erro HTTP #102 ao abrir", []),
        ("50507 notas paradas", []),
        ("SUP-1010", []),
        ("107", []),
        ("108", []),
        ("9" * 30, []),
    ],
)
def test_a_ticket_is_named_alone_or_by_a_citation(staff, text, tickets):
    assert named(text, staff) == tickets


@pytest.mark.parametrize(("text", "tickets"), [("102", [102]), ("", [102]), ("A rede de 102 mega caiu", [])])
def test_a_number_as_the_title_names_a_ticket_only_if_nothing_else_is_said(staff, text, tickets):
    assert read("102", text, staff, "portuguese").named == tickets


def test_a_customer_names_only_tickets_that_it_sees(bravo):
    assert named("SUP-101, SUP-204 e os chamados 102, 103, 105 e 205", bravo) == [204, 103]


def test_a_retired_ticket_is_not_named(history):
    history.rows("INSERT INTO servico.aposentado (chamado, por) VALUES (101, 'ana')")
    with history.database.connect(Role.READER) as reader:
        assert named("SUP-101, chamado 101 e chamado 102", reader) == [102]
