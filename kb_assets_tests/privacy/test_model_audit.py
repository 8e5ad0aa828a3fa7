"""The model auditor: what it is sent, and how little of its answer is kept."""

import pytest

from kb_assets.cli.privacy import audit as command
from kb_assets.errors import KbError
from kb_assets.privacy.audit import model_audit
from kb_assets.privacy.audit.model_findings import shape_if_true
from kb_assets.privacy.audit.sample import Sampled, draw_sample
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets_tests.models import fake_chat
from kb_assets_tests.models.scripts import planted_in
from kb_assets_tests.support import CPF

CLEANED = "A versão [IP] falha para xandoquina vaz, disse [CLIENTE]."
TEXT = Sampled(1, "mensagem", 1, f"{CLEANED}\nReinicie  o spooler.", "agent", [], CLEANED)


@pytest.mark.parametrize(
    ("error", "quote", "expected"),
    [
        ("personal_data.leak", "xandoquina vaz", "nome(10) sobrenome(3)"),
        ("personal_data.leak", "xandoquina reis", None),
        ("personal_data.leak", "[CLIENTE]", None),
        ("personal_data.leak", "CLIENTE", None),
        ("secrets.leak", "spooler", None),  # It was trimmed, so it did not leak.
        ("secrets.leak", " ", None),
        ("personal_data.false_positive", "versão [IP] falha", "words(2) [IP]"),
        ("personal_data.false_positive", "versão", None),
        ("personal_data.false_positive", "versão [CPF]", None),
        ("secrets.false_positive", "versão [IP]", None),
        ("courtesy.loss", "Reinicie o spooler", "words(3)"),
        ("courtesy.loss", "falha para", None),
        ("templates.loss", "Troque o cabo", None),
        ("roles.wrong_role", "disse [CLIENTE]", "words(1) [CLIENTE]"),
    ],
)
def test_a_claim_is_kept_only_if_the_text_bears_it_out(error, quote, expected):
    assert shape_if_true(TEXT, error, quote) == expected


def claims(request):
    quotes = {
        "secrets.leak": "quasar",
        "secrets.false_positive": "senha: [SEGREDO]",
        "courtesy.loss": "Bom dia!",
        "roles.wrong_role": "consulte a chave",
        "personal_data.leak": "Fulano Inventado",
    }
    return {"findings": [{"error": error, "quote": quote} for error, quote in quotes.items()]}


def test_with_no_model_it_is_off(desk):
    with pytest.raises(KbError, match="audit route is off"):
        model_audit.audit(desk.database, [])


def test_nothing_is_sent_of_a_ticket_that_awaits_its_review_under_new_rules(desk):
    sample = draw_sample(desk.database, 5, 1)
    desk.write_rules('[[remove]]\nwords = ["CNAB"]\n')
    desk.plan()
    with fake_chat.serving(desk, "audit") as chat:
        chat.otherwise = claims
        report, _ = model_audit.audit(desk.database, sample)
    assert (report["unread"], chat.requests) == ({"held_or_unaudited": 5}, [])


def test_it_reports_four_kinds_by_shape_and_counts_what_it_does_not_send(desk, capsys):
    desk.rewrite("limpo.texto", f"texto || ' {CPF}'", "chamado = 102 AND campo = 'titulo'")
    desk.rows("UPDATE controle.chamado SET retido = true WHERE id = 105")
    sample = draw_sample(desk.database, 1000, 1)
    with fake_chat.serving(desk, "audit") as chat:
        chat.otherwise = claims
        report, failure = model_audit.audit(desk.database, sample)
        again, _ = model_audit.audit(desk.database, sample)
    assert {each["error"]: each["shape"] for each in report["findings"]} == {
        "secrets.leak": "aaaaaa",
        "secrets.false_positive": "words(1) [SEGREDO]",
        "courtesy.loss": "words(2)",
        "roles.wrong_role": "words(3)",
    }
    assert (failure, report["unread"]) == (None, {"chat_blocked": 4, "held_or_unaudited": 3})
    assert report["read"] == len(chat.requests) == len(sample) - 7
    assert report["claims_dropped"] == 5 * report["read"] - 4
    assert (again["asked"], again["findings"]) == (0, report["findings"])
    assert planted_in(chat, "impressora") == []
    command._show_model(report)
    kept = f"{report} {capsys.readouterr()} {desk.rows('SELECT * FROM servico.resposta')}"
    assert not [word for word in ("quasar", "Fulano", "consulte") if word in kept]


def test_an_erasure_during_the_audit_stops_the_sending_and_leaves_no_cache(desk):
    def erasing(request):
        requests.forget(desk.database, Subject(), tickets=["101"], act=True)
        return {"findings": []}

    sample = [text for text in draw_sample(desk.database, 1000, 1) if text.ticket != 201]
    with fake_chat.serving(desk, "audit") as chat:
        chat.script += [{"findings": []}, erasing]
        model_audit.audit(desk.database, sample)
    assert (len(chat.requests), desk.rows("SELECT FROM servico.resposta")) == (2, [])


def test_a_server_that_ignores_the_schema_is_not_paid_for_the_whole_sample(desk):
    with fake_chat.serving(desk, "audit") as chat:
        chat.otherwise = "Achei o nome quasar."
        report, failure = model_audit.audit(desk.database, draw_sample(desk.database, 1000, 1))
    assert (failure.code, len(chat.requests), report["read"]) == ("chat_bad_output", 5, 0)
