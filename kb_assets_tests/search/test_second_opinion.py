"""The real pretrained model as a second opinion on sensitive content: in a load, at the gate, and when it fails."""

import pytest

from kb_assets.cleaning.sensitive import detector
from kb_assets.encoder.sensitive import SecondOpinion, sentences
from kb_assets.errors import KbError
from kb_assets.models.spec import Spec
from kb_assets.outbound.gate import open_gate
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.pipeline.status import read_status
from kb_assets.pipeline.vetor.embedders import want
from kb_assets_tests.models.test_api import use
from kb_assets_tests.search.test_meaning import choose, give_back, unfetchable  # noqa: F401
from kb_assets_tests.support import HISTORY, said, ticket

TOLD = "Minha mãe retirou um seio e ainda está muito fraca das sessões."
SOLVED = ticket(201, "Isenção recusada", f"{TOLD} A isenção não entra.", messages=[said("Anexe o pedido.")])
OPEN = ticket(301, "Desconto recusado", f"{TOLD} O desconto não entra.", status="open")
FLAGGED = """SELECT id, sensivel FROM controle.chamado WHERE sensivel <> '{}'
             UNION ALL SELECT id, sensivel FROM controle.aberto WHERE sensivel <> '{}' ORDER BY 1"""
BOTH = [(201, ["health"]), (301, ["health"])]
FOR_STAFF = (
    "SELECT chamado FROM pronto.fio WHERE sensivel UNION SELECT chamado FROM pronto.aberto WHERE sensivel"
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TOLD, {"health"}),
        ("Ele reza virado para Meca e jejua por causa da fé.", {"religion"}),
        ("A funcionária mora com a namorada e as duas vão casar.", {"sex_life"}),
        ("My father had a new kidney put in and is still very weak.", {"health"}),
        ("A agenda do ambulatório não abre para a recepção.", set()),
        ("A [PESSOA] mudou de setor e perdeu o acesso.", set()),
        ("", set()),
    ],
)
def test_it_finds_what_the_rules_have_no_word_for(text, expected):
    assert not detector.categories(text, "portuguese")
    assert SecondOpinion(None).categories([text]) == expected


def test_a_remark_is_found_wherever_it_stands_in_a_long_ticket():
    routine = [f"O boleto {n} da filial saiu sem registro. Gere a remessa de novo." for n in range(200)]
    for texts in ([TOLD, *routine], [*routine, TOLD], [" ".join([*routine, TOLD])]):
        assert SecondOpinion(None).categories(texts) == {"health"}


def test_a_run_on_sentence_is_read_to_its_end_and_a_title_does_not_end_one():
    assert list(sentences("A Dra. [PESSOA] saiu cedo. Ok.")) == ["A Dra. [PESSOA] saiu cedo"]
    parts = [part.split() for part in sentences(" ".join(map(str, range(60))))]
    assert [(part[0], part[-1]) for part in parts] == [("0", "31"), ("20", "51"), ("40", "59")]


def test_a_ticket_is_flagged_before_it_is_served_and_neither_it_nor_such_a_question_leaves(base, api):
    use(base)
    want(base.database, Spec.parse("pretrained"), chosen=False)
    base.load([*HISTORY, SOLVED, OPEN], until="vetor/modelo")
    assert base.rows(FLAGGED)[0] == BOTH[0]
    base.catch_up()
    assert (base.rows(FLAGGED), sorted(base.column(FOR_STAFF))) == (BOTH, [201, 301])
    assert base.suggest(f"{TOLD} O boleto não registra.").words_only == "question_blocked"
    assert "boleto" in api.everything and "seio" not in api.everything


def test_without_the_model_nothing_is_fetched_and_choosing_it_later_flags_the_stored_tickets(
    base,
    unfetchable,  # noqa: F811
    monkeypatch,
):
    unfetchable(base)
    base.load([*HISTORY, SOLVED, OPEN])
    with open_gate(base.database) as gate:
        assert (base.rows(FLAGGED), gate.objects_to(TOLD)) == ([], False)
    assert read_status(base.database)["pretrained_missing"] is None

    give_back(base, monkeypatch)
    choose(base)
    base.catch_up()
    assert (base.rows(FLAGGED), sorted(base.column(FOR_STAFF))) == (BOTH, [201, 301])


def test_a_model_that_cannot_be_had_is_told_of_closes_the_gate_and_catches_up(
    base,
    unfetchable,  # noqa: F811
    monkeypatch,
):
    choose(base)
    unfetchable(base)
    base.load([*HISTORY, SOLVED, OPEN])
    assert "only rules flag sensitive content" in read_status(base.database)["pretrained_missing"]
    with open_gate(base.database) as gate:
        assert gate.objects_to(TOLD)
        with pytest.raises(KbError, match="Could not get"):
            gate.chat(None, Purpose.CARD, [Passage(TOLD)])

    give_back(base, monkeypatch)
    base.catch_up()
    assert (base.rows(FLAGGED), sorted(base.column(FOR_STAFF))) == (BOTH, [201, 301])
