"""Quoted replies go, forwarded mail loses only its header, and look-alikes stay."""

import pytest

from kb_assets.cleaning.engine.verdict import Action
from kb_assets.cleaning.threads.noise import trim, trim_description

OWN = "A agenda voltou a abrir, mas sem os encaixes."
HEADER = "De: [ATENDENTE] <[EMAIL]>\nEnviado: 4 de maio de 2026 08:15\nPara: [CLIENTE]\nAssunto: Agenda"


@pytest.mark.parametrize(
    "text",
    [
        f"{OWN}\n\n{quote}"
        for quote in (
            f"{HEADER}\n\nLimpe o cache.",
            f"________________\n{HEADER}\n\nLimpe o cache.",
            "-----Mensagem original-----\nLimpe o cache.",
            "Em seg., 4 de mai. de 2026 às 08:15, [ATENDENTE] <[EMAIL]> escreveu:\nLimpe o cache.",
            "Em 4 de maio de 2026 08:15, [ATENDENTE] <\n[EMAIL]> escreveu:\n\n> Limpe o cache.\n>\n> Att",
            "[ATENDENTE] escreveu:\n> Limpe o cache.",
            "On Mon, May 4, 2026 at 8:15 AM [ATENDENTE] wrote:\n> Clear the cache.",
            "From: [EMAIL]\nSent: Monday\nTo: [EMAIL]\nSubject: Agenda\n\nClear the cache.",
            "##- Por favor, responda acima desta linha -##\nLimpe o cache.",
        )
    ],
)
def test_a_quoted_reply_goes(text):
    cleaned = trim(text, "portuguese")
    assert (cleaned.text, cleaned.reasons[0]) == (OWN, "quoted_reply")


def test_answers_written_under_a_quote_stay():
    assert trim(f"[ATENDENTE] escreveu:\n> Abriu?\n\n{OWN}", "portuguese").text == OWN


@pytest.mark.parametrize(
    "text",
    [
        "Rodei o build:\n> loja@2.1 build\n> tsc --strict\nerror TS2304",
        "Filtro usado\nDe: 01/05\nPara: 31/05\nData: vencimento",
        "Mudei o campo De: para o e-mail da loja e parou de enviar.",
        "Em 04/05 a diretora escreveu:\no boletim sai sem a média final",
        "O servidor gera isto:\n```\nFrom: [EMAIL]\nTo: [EMAIL]\nSubject: =?utf-8?\n```\ne o acento quebra",
        "Onde fica a\nmensagem original\ndo paciente?",
    ],
)
def test_what_only_looks_like_a_quote_stays(text):
    assert trim(text, "portuguese").text == text


@pytest.mark.parametrize(
    "text",
    [
        f"{lead}{HEADER}\n\nOlá,\n{OWN}\nAtt,\n[CLIENTE]"
        for lead in (
            "",
            "Bom dia,\n\n",
            "Chega assim:\n",
            "Vejam abaixo.\n\n",
            "Da recepção.\n\n---------- Forwarded message ---------\n",
        )
    ],
)
def test_forwarded_mail_keeps_its_subject_and_body(text):
    cleaned = trim(text, "portuguese")
    assert cleaned.text.endswith(f"Assunto: Agenda\n\n{OWN}")
    assert "Enviado" not in cleaned.text


@pytest.mark.parametrize(
    "text", [f"Da recepção.\n\n{HEADER.replace('Agenda', p)}\n\n{OWN}" for p in ("ENC: a", "Fwd: a")]
)
def test_a_subjects_prefix_shows_forwarded_mail(text):
    assert trim(text, "portuguese").text.endswith(OWN)


def test_an_undated_header_is_pasted_evidence():
    pasted = "O envio falha.\nFrom: [EMAIL]\nTo: [EMAIL]\nSubject: Teste\n554 relay denied"
    assert trim(pasted, "portuguese").text.endswith("554 relay denied")


def test_a_description_keeps_the_mail_that_it_quotes():
    assert trim_description(f"Podem ver isto?\n\n{HEADER}\n\n{OWN}", "portuguese").text.endswith(OWN)


def test_thanks_above_a_quote_leave_nothing():
    assert trim(f"Obrigada!\n\n{HEADER}\n\nLimpe o cache.", "portuguese").action is Action.DISCARDED
