"""Quoted replies go, forwarded mail loses only its header, and look-alikes stay."""

import pytest

from kb_assets.cleaning.engine.verdict import Action
from kb_assets.cleaning.threads.body import QUOTED
from kb_assets.cleaning.threads.noise import trim, trim_description
from kb_assets.cleaning.threads.shown import to_show
from kb_assets.cleaning.threads.thread import Turn, read_thread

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
        "2026-05-04 08:15 falha ao enviar para <[EMAIL]>:\n550 relay denied",
        "Em 04/05/2026 08:15 a Sefaz respondeu:\nRejeição 539",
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


def fields(subject, sender="[PESSOA] <[EMAIL]>"):
    return f"De: {sender}\nEnviado: 4 de maio de 2026 08:15\nPara: [CLIENTE]\nAssunto: {subject}\n\n"


WROTE = "Em 04/05/2026 08:15, Suporte <[EMAIL]> escreveu:\n"


@pytest.mark.parametrize(
    "text",
    [
        f"{OWN}{quote}Limpe o cache."
        for quote in (
            "\n> Em 4 de mai. de 2026, à(s) 08:15, Suporte escreveu:\n>\n> ",
            "\nEl lun, 4 may 2026 a las 8:15, Soporte (<[EMAIL]>)\nescribió:\n",
            "\n2026-05-04 8:15 GMT-03:00 Suporte <[EMAIL]>:\n",
            "\nCitando Suporte <[EMAIL]>:\n> ",
            f"\n{WROTE}> Certo.\n> {WROTE}>> ",
            f"\n{WROTE}> Esta linha é tão comprida que o programa de correio a dobrou no\nmeio\n> ",
            " On Mon, May 4, 2026 at 8:15 AM Support <[EMAIL]> wrote: > ",
            "______De: SuporteEnviado: 4 de maio de 2026 08:15Para: LojaAssunto: Re: Agenda ",
            "\n=== Sua resposta deve ficar ACIMA DESTA LINHA ===\n",
            "\nReply above this line.\n",
            "\nAm 04.05.2026 um 08:15 schrieb Suporte <[EMAIL]>:\n",
            "\n>>> Suporte 04/05/2026 08:15 >>>\n",
            "\n[ATENDENTE] (Loja)\n4 de mai. de 2026, 08:15 BRT\n\n",
            "\n[ATENDENTE] comentou:\n> ",
            "\nDate: 4 May 2026\nSubject: Re: Agenda\nFrom: [EMAIL]\n\n",
        )
    ],
)
def test_nested_and_run_on_headers_go_with_what_follows(text):
    assert trim(text, "portuguese").text == OWN


@pytest.mark.parametrize(
    "text",
    [
        f"Mais um.\n\n{fields('Agenda')}{OWN}",
        f"Pessoal, conseguem olhar?\n\n{fields('RE: Agenda')}{OWN}",
        f"Copiando o suporte.\n\n{fields('RE: Agenda')}{OWN}",
        f"Vide e-mail da clínica.\n\n{fields('RE: Agenda')}{OWN}",
        f"Olha.\n> Início da mensagem encaminhada:\n>\n> De: [EMAIL]\n> Data: 4/5/26 08:15\n>\n> {OWN}",
        f"Olha.\n--- Mensagem original ---De: [EMAIL] Data: 4/5/26 08:15 Para: [EMAIL] Assunto: Oi {OWN}",
        f"Olha.\n--- Forwarded message ---From: [EMAIL] Date: 4/5/26 08:15 To: <[EMAIL]> {OWN}",
    ],
)
def test_a_forward_keeps_its_problem(text):
    kept = trim(text, "portuguese").text
    assert kept.endswith(OWN)
    assert "08:15" not in kept


@pytest.mark.parametrize(
    "text",
    [
        f"Verifique o cabo.\n\n{fields('Agenda')}{OWN}",
        f"Pode enviar o log?\n\n{fields('Agenda')}{OWN}",
        f"É na filial 2.\n\n{fields('Agenda', 'Suporte')}{OWN}",
        f"Fica abaixo do mínimo. Podem ver?\n\n{fields('RE: Agenda')}{OWN}",
    ],
)
def test_a_note_that_does_more_than_hand_over_is_a_reply(text):
    assert trim(text, "portuguese").text == text.partition("\n")[0]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (f"{WROTE}> Qual a porta?\nA oito.\n> Limpe o cache.", "Qual a porta?\nA oito."),
        (f"{WROTE}> Qual a porta?\n> *A oito.*\n> Limpe o cache.", "Qual a porta?\n*A oito.*"),
        (f"{WROTE}> Qual a porta? OITO\n> Limpe o cache.", "Qual a porta? OITO"),
        (f"Veja.\n{WROTE}Memória\n==> 4 GB\nLimpe o cache.", "Veja.\n\n==> 4 GB"),
        (f"Veja.\n{WROTE}> ( ) ao abrir\n> (x) ao salvar", "Veja.\n\n( ) ao abrir\n(x) ao salvar"),
        (f"Veja.\n{WROTE}Qual a porta? a oito\nLimpe o cache.", "Veja.\n\nQual a porta? a oito"),
        (f"{WROTE}> Travou.\nRode:\n> iisreset", "Rode:\n> iisreset"),
        (f"{WROTE}> Abriu?\n\nAtt,\n[CLIENTE]", ""),
        (f"Veja.\n{WROTE}Qual a porta?\nR: oito\nLimpe o cache.", "Veja.\n\nQual a porta?\nR: oito"),
        (f"Respondi em azul.\n{WROTE}Porta: oito\n{WROTE}Limpe.", "Respondi em azul.\n\nPorta: oito"),
    ],
)
def test_answers_inside_a_quote_stay_with_their_question(text, kept):
    assert trim(text, "portuguese").text == kept


COMPLAINT = "Já reiniciei o servidor da loja. A agenda fecha ao salvar o encaixe."
TEMPLATE = "Há novidades no seu pedido. Baixe o aplicativo da central."
FIX = "Acesse Cadastros e marque a opção Encaixes."


def thread_of(text):
    texts = [("client", COMPLAINT), ("client", "Qual a porta?"), ("agent", text)]
    return [Turn(order, role, False, None, each) for order, (role, each) in enumerate(texts)]


def read(turns):
    return read_thread(1, None, [], turns, "portuguese")


@pytest.mark.parametrize(
    ("turns", "kept"),
    [
        (thread_of(text), kept)
        for text, kept in [
            (f"{FIX}\n{WROTE}> Já reiniciei o servidor\n> da loja.", FIX),
            (f"{FIX}\n{WROTE.replace('Suporte', '[PESSOA]')}> {OWN}", f"{FIX}\n\n{QUOTED}{OWN}"),
            (f"{FIX}\n{WROTE}> {COMPLAINT}\n> {OWN}\n> {COMPLAINT}", f"{FIX}\n\n{QUOTED}{OWN}"),
            (f"{FIX}\n{WROTE}> {TEMPLATE}", FIX),
            (f"{FIX}\n{fields('RE: Agenda')}{TEMPLATE}\n{COMPLAINT}\nConheça nosso blog.", FIX),
            (f"Veja.\n{WROTE}> Qual a porta? A oito.", "Veja.\n\nQual a porta? A oito."),
            (f"Vejam abaixo.\n{fields('ENC: Agenda')}{COMPLAINT}", "Vejam abaixo."),
            (f"Veja.\n{WROTE}Qual a porta?\nA oito.\n{COMPLAINT}", "Veja.\n\nQual a porta?\nA oito."),
            (f"Aparece:\n> {COMPLAINT}", f"Aparece:\n> {COMPLAINT}"),
        ]
    ],
)
def test_in_a_thread_a_quote_loses_what_is_known_and_the_desks_template(turns, kept):
    assert read(turns).turns[-1].text == kept


@pytest.mark.parametrize(
    "text",
    [
        f"{lead}{fields('ENC: Agenda', '[CLIENTE]')}Reinstalei o leitor e ele trava."
        for lead in ("", "Vejam.\n")
    ],
)
def test_a_customers_quoted_words_stay_but_are_no_solution(text):
    thread = read(thread_of(text))
    assert thread.turns[-1].text.endswith("ele trava.")
    assert thread.solution is None


def test_forwarded_advice_may_be_the_solution():
    assert read(thread_of(f"Segue abaixo.\n{fields('Agenda')}{FIX}")).solution == 2


def test_the_shown_solution_leaves_out_what_it_quotes():
    assert to_show(f"{FIX}\n\n{QUOTED}{OWN}", "agent", "portuguese") == FIX


def test_a_marked_message_that_only_quotes_is_no_solution():
    text = f"Obrigado.\n{WROTE.replace('Suporte', '[PESSOA]')}> {FIX}"
    thread = read([Turn(0, "agent", False, True, text)])
    assert (thread.turns[0].text, thread.solution) == (QUOTED + FIX, None)


def test_a_quote_of_the_description_goes():
    turn = Turn(0, "agent", False, None, f"{FIX}\n{WROTE}> {COMPLAINT}")
    assert read_thread(1, None, [COMPLAINT], [turn], "portuguese").turns[0].text == FIX
