"""A real multilingual sentence-transformers model, downloaded by name."""

import json

import pytest

from kb_assets_tests.support import HISTORY

pytestmark = pytest.mark.integration
MODEL = "local:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def test_a_local_model_finds_a_case_that_shares_no_word_with_the_question(
    base, commands_lack_torch, monkeypatch
):
    base.load(HISTORY)
    search = ("search", "the label printer prints outside the margins", "--json")
    assert json.loads(base.kb(*search).stdout)["nothing_similar"]

    monkeypatch.setenv("PYTHONPATH", commands_lack_torch)
    switched = base.kb("models", "use", MODEL)
    assert switched.returncode == 0, switched.stderr
    assert json.loads(base.kb(*search).stdout)["suggestions"][0]["ticket"] == 105
    assert base.rows("SELECT especificacao, dimensoes FROM pronto.modelo") == [(MODEL, 384)]
    assert base.rows("SELECT FROM servico.transferencia") == []
