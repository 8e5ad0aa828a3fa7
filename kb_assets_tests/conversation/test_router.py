"""(step, options, choice_id, text) -> route."""

import pytest

from kb_assets.conversation.core import prompts
from kb_assets.conversation.core.router import MOST_WAITING, route_turn
from kb_assets.conversation.core.validation import read_graph

GRAPH = read_graph()
DRAFT = {"descricao": "Falha.", "modulo": "outro", "natureza": "erro", "impacto": "baixo"}
ASKING = prompts.opening(GRAPH, {}, "seed")
CHOOSING = prompts.enter(GRAPH, {"module": ["folha"]}, ASKING, "modulo")
CONFIRMING = prompts.enter(GRAPH, {}, CHOOSING.but(draft=DRAFT), "confirmacao")
AGAIN = prompts.prompted(GRAPH, {}, CONFIRMING)
ANOTHERS = prompts.prompted(GRAPH, {}, CONFIRMING.but(seed="another", prompts=CONFIRMING.prompts - 1))
STOPPED = CONFIRMING.but(stopped=True)
CONFIRM = CONFIRMING.offers[0].id
NO_BUTTON = next(offer.id for offer in CONFIRMING.offers if not offer.label)
NOT_OFFERED = "rejected choice_not_offered"


@pytest.mark.parametrize(
    ("state", "choice", "text", "waiting", "expected"),
    [
        (CONFIRMING, CONFIRM, "", 0, "deterministic offered_choice"),
        (CONFIRMING, CONFIRM, "sair", 0, "deterministic offered_choice"),
        (CONFIRMING.but(unseen=True), CONFIRM, "", 0, "deterministic offered_choice"),
        (AGAIN, CONFIRM, "", 0, NOT_OFFERED),
        (AGAIN, CONFIRM, "Confirmar", 0, NOT_OFFERED),
        (ANOTHERS, CONFIRM, "", 0, NOT_OFFERED),
        (ASKING, CONFIRM, "A nota falha.", 0, NOT_OFFERED),
        (CONFIRMING, "Confirmar", "", 0, NOT_OFFERED),
        (CONFIRMING, CONFIRM.upper(), "", 0, NOT_OFFERED),
        (CONFIRMING, CONFIRM + " ", "", 0, NOT_OFFERED),
        (CONFIRMING, CONFIRM[:-1], "", 0, NOT_OFFERED),
        (CONFIRMING, " ", "confirmar", 0, NOT_OFFERED),
        (CONFIRMING, NO_BUTTON, "", 0, NOT_OFFERED),
        (CONFIRMING, "", "  CONFIRMO! ", 0, "deterministic edge_token"),
        (CONFIRMING.but(unseen=True), "", "confirmo", 0, "deterministic unseen_draft"),
        (CHOOSING, "", "folha", 0, "deterministic edge_token"),
        (CHOOSING, "", "nao  sei", 0, "deterministic edge_token"),
        (CHOOSING, "", "folhas", 0, "model guess"),
        (CHOOSING, "", "1", 0, "model guess"),
        (CHOOSING, "", "confirmar", 0, "model free_text"),
        (CONFIRMING, "", "confirmar?", 0, "model guess"),
        (CONFIRMING, "", "não confirmar", 0, "model guess"),
        (CONFIRMING, "", CONFIRM, 0, "model free_text"),
        (ASKING, "", "!", 0, "model guess"),
        (ASKING, "", "não consigo sair do sistema", 0, "model free_text"),
        (ASKING, "", "/Privacidade", 0, "deterministic command"),
        (ASKING, "", "emergencia!!", MOST_WAITING, "deterministic command"),
        (CONFIRMING, "", "PARAR", 1, "deterministic command"),
        (CONFIRMING, "", "Atendente!", MOST_WAITING, "deterministic command"),
        (CONFIRMING, "", "me passa pra um atendente", MOST_WAITING, "model guess"),
        (CONFIRMING, "", "pode abrir", 1, "model free_text"),
        (STOPPED, "", "me passa pra um atendente", 0, "rejected opted_out"),
        (STOPPED, "", "continuar", 0, "deterministic command"),
        (STOPPED, "", "A nota falha.", 0, "rejected opted_out"),
        (STOPPED, CONFIRM, "", 0, "rejected opted_out"),
        (CONFIRMING, CONFIRM, "", 1, "rejected prompt_suspended"),
        (CONFIRMING, "", "confirmar", 1, "rejected prompt_suspended"),
        (CONFIRMING, "", "Mais um detalhe.", 1, "model free_text"),
        (CONFIRMING, "", "Mais um detalhe.", MOST_WAITING, "rejected queue_full"),
    ],
)
def test_a_turn_takes_its_route_and_says_why_in_one_line(state, choice, text, waiting, expected):
    decision = route_turn(GRAPH, state, text, choice, waiting)
    assert f"{decision.route} {decision.reason.partition(':')[0]}" == expected
    assert "\n" not in decision.reason
    assert bool(decision.offer) == expected.endswith(("offered_choice", "edge_token"))
