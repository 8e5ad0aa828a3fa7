"""Every outbound path, driven with planted data against a recording server: none of it arrives."""

import pytest

from kb_assets.cleaning.audit.canaries import CANARIES
from kb_assets.hashing import hash64
from kb_assets.models.remote import RemoteEmbedder
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.search.question_cleaner import QuestionCleaner, open_cleaner
from kb_assets.search.training.evaluation import evaluate
from kb_assets_tests.models.test_api import LARGE, use
from kb_assets_tests.support import CLIENT, CPF, HISTORY, PASSWORD

EMBEDDING = (Purpose.INDEX, Purpose.QUESTION, Purpose.EVALUATION, Purpose.CHECK)


def test_nothing_personal_or_internal_arrives_from_a_load_a_search_or_an_evaluation(base, api):
    use(base)
    base.load(HISTORY)
    base.suggest(f"{CLIENT['name']} ({CLIENT['email']}) não emite a nota, CPF {CPF}, senha: {PASSWORD}")
    evaluate(base.database, 10)
    assert not [
        word
        for word in (CPF, PASSWORD, "Zuleide", CLIENT["email"], "quasar", "tesouraria")
        if word in api.everything
    ]

    ledger = base.rows("SELECT * FROM servico.transferencia")
    arrived = [text for inputs in api.received for text in inputs]
    assert sorted((row.resumo, row.tamanho) for row in ledger) == sorted(
        (hash64(text), len(text)) for text in arrived
    )
    assert {(row.destino, row.bloqueio) for row in ledger} == {(api.url, None)}
    tickets = {purpose: {row.chamado for row in ledger if row.finalidade == purpose} for purpose in EMBEDDING}
    assert tickets == {
        "check": {None},
        "index": set(range(101, 107)),
        "question": {None, 107},
        "evaluation": {None, *range(101, 107)},
    }


def test_a_chunk_that_the_cleaner_missed_is_blocked_and_stays_findable_by_words(base, api):
    use(base)
    base.load(HISTORY, until="vetor/trecho")
    base.rows(f"UPDATE pronto.caso SET conversa = conversa || ' {CPF}' WHERE chamado = 103")
    base.catch_up()
    assert "CNAB" not in api.everything
    assert base.rows("SELECT chamado, bloqueio FROM servico.transferencia WHERE bloqueio IS NOT NULL") == [
        (103, "cpf")
    ]
    assert 103 not in base.search("remessa CNAB", ranking="vectors")
    assert base.suggest("remessa CNAB").suggestions[0].ticket == 103


def test_a_question_that_the_cleaner_missed_is_blocked_and_answered_by_words(base, api, monkeypatch):
    use(base)
    base.load(HISTORY)
    monkeypatch.setattr(QuestionCleaner, "clean", lambda self, title, text, client: (title, text))
    answer = base.suggest(f"remessa CNAB do boleto com carteira inválida, {CPF}")
    assert (answer.words_only, answer.suggestions[0].ticket) == ("question_blocked", 103)
    assert CPF not in api.everything


def test_a_question_of_the_key_that_the_cleaner_missed_is_blocked(base, api):
    use(base)
    base.load(HISTORY)
    base.rows(f"UPDATE limpo.chamado SET descricao = descricao || ' {CPF}'")
    assert evaluate(base.database, 10)["rankings"]["learned"]["hit@1"] == 1
    assert CPF not in api.everything


@pytest.mark.parametrize("purpose", EMBEDDING)
def test_raw_text_handed_to_the_gate_never_leaves(base, api, purpose):
    base.write_rules('[[remove]]\nwords = ["jaguatirica"]\n')
    base.load(HISTORY, until="bruto/chamado")
    raw = [canary.text for canary in CANARIES] + [
        f"Falar com {CLIENT['name']}.",
        "O projeto Jaguatirica parou.",
    ]
    with open_cleaner(base.database) as cleaner:
        vectors = RemoteEmbedder(cleaner.gate, LARGE, api.url).embed(
            [*map(Passage, raw), Passage("O [CPF] falha.")], purpose
        )
    assert [vector is None for vector in vectors] == [True] * len(raw) + [False]
    assert api.received == [["O falha."]]
