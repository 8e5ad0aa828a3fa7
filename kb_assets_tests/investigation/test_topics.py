"""Which tickets a typed subject means, and what is kept of it."""

import pytest

from kb_assets.errors import KbError
from kb_assets.investigation.core.trail import TYPED
from kb_assets.investigation.tickets.phrases import found_in
from kb_assets.investigation.tickets.reports import Report
from kb_assets.investigation.tickets.topic import topic_of
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets_tests.investigation.asking import read, spike
from kb_assets_tests.investigation.memory import MemoryDesk, examine
from kb_assets_tests.investigation.weeks import UNTIL, filed, history, incident

WEEK = [Report(1, UNTIL, module="Folha", version="10.2", title="Boleto do banco Aurora sem QR Code")]


@pytest.mark.parametrize(
    ("typed", "text", "is_found"),
    [
        ("BOLETOS", "o boleto venceu", True),
        ("importacao", "Importações paradas", True),
        ("notas fiscais", "a nota fiscal sumiu", True),
        ("itens", "um item", True),
        ("impressores", "o impressor", True),
        ("queries", "the query", True),
        ("QR Code", "sem qrcode", True),
        ("qrcode", "sem QR Code", True),
        ("nfe", "as NF-es", True),
        ("13º", "pagar o 13º", True),
        ("dezembro", "folha de dezembro", True),
        ("problemas com o boleto", "boleto vencido", True),
        ("erro", "deu erro", True),
        ("pix no financeiro", "o pix falhou", True),
        ("pix no fiscal", "o pix falhou", False),
        ("financeiros", "o pix falhou", False),
        ("QR Code", "the code fails", False),
        ("boleto vencido", "o boleto sumiu", False),
        ("pix", "um pixel", False),
        ("10.9", "são 109 notas", False),
        ("pessoa", "falei com [PESSOA]", False),
        ("(.*", "qualquer coisa", False),
    ],
)
def test_a_subject_is_found_however_it_is_spelled(typed, text, is_found):
    assert bool(found_in(Report(1, UNTIL, module="Financeiro", text=text), typed)) is is_found


@pytest.mark.parametrize(
    ("typed", "cleaned", "may_keep", "kept", "terms"),
    [
        ("qr code", "qr code", True, True, ["QR", "Code"]),
        ("qr code", "qr code", False, True, ["QR", "Code"]),
        ("Aurora", "[PESSOA]", True, False, ["Aurora"]),
        ("boleto da Ana Prado", "boleto da [PESSOA]", True, False, ["Boleto"]),
        ("boleto aurora zuleide", "boleto aurora zuleide", False, False, ["Boleto", "Aurora"]),
        ("Módulo folha", "Módulo folha", True, True, []),
    ],
)
def test_a_subject_is_kept_as_typed_only_when_that_is_safe(typed, cleaned, may_keep, kept, terms):
    topic = topic_of(typed, cleaned, WEEK, may_keep)
    assert (topic.facts.get(TYPED), topic.terms, topic.tickets) == (typed if kept else None, terms, [1])


def test_a_full_history_is_not_called_short():
    old = [each for ago in range(40, 60) for each in filed(9, ago)]
    assert examine(MemoryDesk(old), UNTIL).steps[0].observation.code == "empty_week_since"
    assert examine(MemoryDesk(old + incident()), UNTIL).steps[0].observation.code == "gap"
    assert examine(MemoryDesk(history(1) + incident()), UNTIL).steps[0].observation.code == "short_history"


def test_erasure_reaches_a_name_that_was_kept_in_a_subject(desk):
    kept = spike(desk, about="holerite rubrica quagliotei")
    assert "quagliotei" in kept.question
    requests.forget(desk.database, Subject(names=("Xandoquina Quagliotei",)), [], act=True)
    with pytest.raises(KbError, match="not_found"):
        read(desk, kept.id)
