"""The history model."""

import numpy as np
from scipy import sparse

from kb_assets.db.roles import Role
from kb_assets.models import history_fit
from kb_assets.models.history import HistoryModel
from kb_assets.models.history_fit import fit, loss_gradient
from kb_assets.models.protocol import unit_rows

TICKETS = [["boleto vencido", "segunda via da cobrança"], ["férias do mês", "recibo de descanso"]] * 200


def test_words_that_share_tickets_end_up_close():
    boleto, cobranca, descanso = fit(TICKETS).embed(["boletos vencidos", "COBRANCA", "descanso"])
    assert boleto @ cobranca > 0.5 > 0.2 > boleto @ descanso


def test_a_models_digest_follows_its_weights():
    assert fit(TICKETS).digest == fit(TICKETS).digest != fit([*TICKETS, ["boleto", "recibo"]]).digest


def test_a_text_with_no_known_word_is_close_to_nothing():
    assert not fit(TICKETS).embed(["xyzzy", ""]).any()
    assert not fit([[""]]).embed(["boleto"]).any()


def test_loading_only_a_questions_rows_gives_the_same_vector(loaded):
    (name,) = loaded.column("SELECT nome FROM pronto.modelo")
    text = "nota fiscal com duplicidade, nota rejeitada"
    with loaded.database.connect(Role.SERVICE) as service:
        whole, partial = HistoryModel.load(service, name), HistoryModel.load(service, name, only_for=text)
    assert 0 < len(partial.rows) < len(whole.rows)
    np.testing.assert_allclose(partial.embed([text]), whole.embed([text]), atol=1e-6)


def test_the_gradient_matches_finite_differences():
    random = np.random.default_rng(1)
    texts, table = sparse.csr_array(random.random((8, 5))), random.standard_normal((5, 3))

    def loss(weights):
        left, right = np.split(unit_rows(texts @ weights), 2)
        logits = history_fit._SOFTMAX_SCALE * left @ right.T
        return np.mean(np.log(np.exp(logits).sum(axis=1)) - np.diag(logits))

    nudges = 1e-6 * np.eye(table.size).reshape(-1, *table.shape)
    expected = [(loss(table + nudge) - loss(table - nudge)) / 2e-6 for nudge in nudges]
    np.testing.assert_allclose(loss_gradient(texts, table).ravel(), expected, atol=1e-5)
