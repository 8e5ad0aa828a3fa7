"""Grouping vectors, and the wordings of a question."""

import numpy as np
import pytest

from kb_assets.models.protocol import unit_rows
from kb_assets.search.grouping import centre_of, grouped
from kb_assets.search.same_question import same_questions
from kb_assets.settings import Settings


def planted(sizes, shared=0):
    draw = np.random.default_rng(0)
    labels = np.repeat(range(len(sizes)), sizes)
    vectors = draw.normal(size=(len(sizes), 256))[labels] + 0.7 * draw.normal(size=(len(labels), 256))
    vectors = unit_rows((vectors + shared * draw.normal(size=256)).astype(np.float32))
    return vectors, [np.flatnonzero(labels == label).tolist() for label in range(len(sizes))]


@pytest.mark.parametrize("shared", [0, 1.5])
def test_the_same_groups_are_found_whatever_the_embedders_scale(shared):
    vectors, truth = planted([12, 5, 3, *[1] * 30], shared)
    assert grouped(unit_rows(vectors - centre_of(vectors))) == truth


def test_cells_give_what_comparing_every_pair_gives():
    vectors, truth = planted([70, 20, 9, *[4] * 10, *[1] * 10])
    assert grouped(vectors, cell=50) == grouped(vectors) == truth


def test_a_flood_of_identical_tickets_is_one_group():
    vectors = unit_rows(np.ones((300, 8), np.float32))
    assert grouped(unit_rows(vectors - centre_of(vectors)), cell=40) == [list(range(300))]


def test_a_chain_of_near_neighbours_is_not_one_group():
    # Each shares four of its five terms with the next.
    chain = unit_rows(sum(np.eye(100, 105, step, np.float32) for step in range(5)))
    assert max(map(len, grouped(chain))) <= 10


def test_a_question_is_grouped_with_its_other_wordings_by_meaning_and_not_by_spelling():
    asked = [
        "o aplicativo do celular fecha sozinho ao abrir",
        "como emitir segunda via do crachá",
        "app do android trava e fecha na inicialização",
        "Bom dia! Queria mudar o idioma para espanhol. Obrigada",
        "o sistema tem versão em espanhol?",
    ]
    assert list(map(sorted, same_questions(asked, "portuguese", Settings(), True))) == [[0, 2], [1], [3, 4]]
    assert [0] in same_questions(asked, "portuguese", Settings(), False)
