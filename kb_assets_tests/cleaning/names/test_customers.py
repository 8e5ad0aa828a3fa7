"""Which customers are people."""

import pytest

from kb_assets.cleaning.names.customers import is_person, names_of

DIRECTORY = names_of(
    ["Xandoquina Quagliotei", "Padaria Central", "Acme", "Marlene Teixeira", "Acme Sistemas"]
)


@pytest.mark.parametrize(
    "customer",
    [
        "Marlene Teixeira - CPF 529.982.247-25",
        "529.982.247-25",
        "52998224725",
        "52998224725.0",
        "529 982 247 25",
        "cliente-52998224725",
        "PF52998224725",
        "1234567890",
        "Sítio Alto (CPF 529.982.247-26)",
        "Sítio Alto ***.982.247-**",
        "LANCHES DA PRACA 52998224725",
        "Doces Ltda 11.222.333/0001-81 529.982.247-25",
        "Doces 52998224725 #7",
        "12.345.678 JOANA PEREIRA DOS SANTOS",
        "joana77@example.com",
        "Joana <joana77@example.com>",
        "(48) 99555-0142",
        "+5548995550142",
        "4835550142",
        "+351 912 345 678",
        "Joana Pereira dos Santos",
        "PEREIRA, Joana",
        "joana-pereira",
        "Dra. Joana M. Pereira",
        "Joana Pereira ME",
        "Rosa Pereira",
        "Xandoquina Quagliotei",
        "Marlene Teixeira (Acme)",
    ],
)
def test_a_person(customer):
    assert is_person(customer, DIRECTORY)


@pytest.mark.parametrize(
    "customer",
    [
        "Acme",
        "Acme #3",
        "Acme #52998224725",
        "Acme Sistemas",
        "Padaria Central",
        "Oliveira & Filhos Ltda",
        "Joana Pereira Advogados",
        "Joana Pereira S.A.",
        "Joana Pereira - 11.222.333/0001-81",
        "Doces 11222333000181",
        "11.222.333/0001-81",
        "Pereira Teixeira",
        "Santa Clara",
        "Marcos Autopeças",
        "Jorge Vidraçaria",
        "Hospital São Lucas",
        "Loja - Rosa Pereira",
        "Filial 2024-2025",
        "10452",
        "C-000123456",
    ],
)
def test_an_organisation(customer):
    assert not is_person(customer, DIRECTORY)
