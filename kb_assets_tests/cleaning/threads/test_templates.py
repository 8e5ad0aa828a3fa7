"""Repeated texts share a fingerprint; only those about handling the ticket are noise."""

import pytest

from kb_assets.cleaning.threads.noise import trim
from kb_assets.cleaning.threads.templates import fingerprint, is_noise, min_tickets

REMINDER = "Lembramos que o chamado 4410 segue pendente desde 3 de abril com [ATENDENTE]."


def test_what_is_filled_in_or_written_around_does_not_change_the_fingerprint():
    other = "Olá [CLIENTE],\nlembramos que o chamado 97 segue pendente desde 21 de maio com [PESSOA]\nAtt"
    assert fingerprint(other) == fingerprint(REMINDER)
    assert -(2**63) <= fingerprint(REMINDER) < 2**63


@pytest.mark.parametrize("addition", [" Falta o XML.", " https://wiki.example/nota", " 证书"])
def test_anything_added_to_a_template_saves_the_message(addition):
    templates = {fingerprint(REMINDER)}
    assert trim(REMINDER, "portuguese", templates).reasons == ("template",)
    assert trim(REMINDER + addition, "portuguese", templates).text == REMINDER + addition


@pytest.mark.parametrize(
    "text",
    ["Duplicate of SUP-12", "ver chamado 123", "chamado nº 123", "Closing ticket as a dupe of SUP-12.", ""],
)
def test_a_reference_is_never_a_template(text):
    assert fingerprint(text) is None


def test_the_bar_rises_slowly_with_the_history():
    assert [min_tickets(size) for size in (0, 30, 5_000, 30_000, 90_000)] == [4, 4, 4, 11, 20]


@pytest.mark.parametrize(
    ("sample", "marked", "noise"),
    [
        (REMINDER, 0, True),
        ("Sua solicitação está na fila da equipe e entraremos em contato em breve.", 0, True),
        ("Poderia nos enviar um print da tela?", 0, True),
        ("Encerramos o chamado por falta de retorno.", 60, True),
        ("Limpe o cache do navegador e abra o chamado de novo.", 0, False),
        ("Senha redefinida, chamado encerrado.", 0, False),
        ("O boleto compensa em até 3 dias úteis.", 0, False),
        ("O horário de atendimento é de segunda a sexta.", 40, False),
        ("Não consigo entrar no sistema.", 0, False),
        ("Rejeição 539: duplicidade de NF-e", 0, False),
        ("Encerrando o chamado.", 60, True),
    ],
)
def test_only_handling_is_noise(sample, marked, noise):
    assert is_noise(sample, "portuguese", 60, marked) is noise


@pytest.mark.parametrize(
    ("sample", "noise"),
    [("Could you attach a screenshot?", True), ("Could you try it? It was fixed in 4.2.", False)],
)
def test_a_request_is_noise_in_english_unless_it_holds_an_answer(sample, noise):
    assert is_noise(sample, "english", 60, 0) is noise
