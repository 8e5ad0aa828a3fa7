"""Misspelt words against the base's own, and what a customer may learn from that."""

import pytest

from kb_assets.search.reading import spelling
from kb_assets.search.reading.reading import read


def corrections(text, reader):
    return spelling.corrections(text, reader, "portuguese")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("ferais", "férias"),
        ("oras", "horas"),
        ("consiliacao", "conciliação"),
        ("atualisasao", "atualização"),
        ("marjem", "margem"),
        ("estrato", "extrato"),
        ("resibo", "recibo"),
        ("impresora", "impressora"),
        ("bolleto", "boleto"),
        ("bolrto", "boleto"),
        ("fiscau", "fiscal"),
        ("imventario", "inventário"),
        ("Remesa", "Remessa"),
        ("DUPLISIDADE", "DUPLICIDADE"),
        ("esocail", "esocial"),
        ("damfe", "danfe"),
        ("zentirx", "zentrix"),
    ],
)
def test_a_misspelt_word_becomes_the_bases(staff, typed, meant):
    reading = read("", f"veja {typed}, de ontem", staff, "portuguese")
    assert reading.text == f"veja {meant}, de ontem"


@pytest.mark.parametrize(
    "text",
    [
        *("pizza", "pizsa", "bateria", "síndico", "previsão", "pix", "deslogando", "danfe", "zentrix"),
        *("boelto2", "boelto_id", "boelto.pdf", "/tmp/boelto", "vBoelto", "campo FISCA", "ferais@x"),
    ],
)
def test_a_word_that_the_base_lacks_or_a_code_stays(staff, text):
    assert corrections(text, staff) == {}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("boelto", "boleto"),  # Its own.
        ("zentirx", "zentrix"),
        ("imventario", "inventário"),  # Another's, but common.
        ("ferais", None),  # Another's.
        ("damfe", None),
        ("holerith", None),
        ("olerite", None),  # Its own, but in a ticket for staff only.
    ],
)
def test_a_customer_is_corrected_only_by_its_own_words_and_common_ones(bravo, typed, meant):
    assert corrections(typed, bravo).get(typed) == meant


def test_anothers_acronym_does_not_stop_a_customers_shorthand(bravo):
    assert read("", "td parado", bravo, "portuguese").text == "tudo parado"


def test_a_customer_counts_only_its_own_tickets_of_an_uncommon_stem(staff, bravo):
    counts = "SELECT * FROM pronto.radicais_conhecidos('{sefaz,rubric}') ORDER BY 1"
    assert staff.execute(counts).fetchall() == [("rubric", 1), ("sefaz", 2)]
    assert bravo.execute(counts).fetchall() == [("sefaz", 1)]
