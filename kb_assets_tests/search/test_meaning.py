"""Search as it is by default: with the real pretrained embedder beside the history model."""

import pytest

from kb_assets.db.roles import Role
from kb_assets.encoder.files import fetch_model
from kb_assets.models import pretrained
from kb_assets.models.spec import Spec
from kb_assets.pipeline.status import read_status
from kb_assets.pipeline.step import Task
from kb_assets.pipeline.vetor.embedders import fetch_again, want
from kb_assets.search.decision import BUILT_IN
from kb_assets.search.training.evaluation import stored_models
from kb_assets_tests.support import HISTORY, said, ticket

IN_USE = "SELECT especificacao FROM pronto.modelo WHERE ativo ORDER BY 1"
EMBEDDED = "SELECT chamado FROM pronto.vetor WHERE starts_with(modelo, 'pretrained') ORDER BY 1"
FITS = "SELECT count(*) FROM controle.execucao WHERE contagens ? 'key_questions'"
OTHER_WORDS = "the label printer prints outside the margins"
_THINGS = "holerite inventário cheque orçamento contrato romaneio cupom balancete"
_FAULTS = "não abre|sai duplicado|some da lista|trava ao salvar|vem com o total errado"


def choose(base, embedder="pretrained"):
    want(base.database, Spec.parse(embedder), chosen=True)


def routine():
    told = (f"O {thing} {fault}" for thing in _THINGS.split() for fault in _FAULTS.split("|"))
    return [ticket(200 + n, text, f"{text} desde a atualização.") for n, text in enumerate(told)]


@pytest.fixture(scope="module")
def default(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("default")) as base:
        choose(base)
        base.load([*HISTORY, *routine()])
        yield base


@pytest.fixture
def unfetchable(tmp_path, monkeypatch):
    """Call it to take the model away: the cache is empty, and the folder holds other files."""
    (tmp_path / "other").mkdir()
    for name in ("model.safetensors", "sentencepiece.bpe.model"):
        (tmp_path / "other" / name).write_text("{}")

    def take_away(base):
        monkeypatch.setenv("KB_CACHE_DIR", str(tmp_path / "cache"))
        base.configure(pretrained_dir=tmp_path / "other")

    return take_away


def give_back(base, monkeypatch):
    monkeypatch.undo()
    base.configure(pretrained_dir=None)
    with base.database.connect(Role.JOB) as job:
        fetch_again(job)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (OTHER_WORDS, 105),
        ("Oi, gente! Tudo bem? O adesivo sai torto na impressora, cortando a borda. Me ajudem!", 105),
        ("mandei a remesa e o banco nao rejistrou o boleto, falou da cartera", 103),
        ("CNAB", 103),
    ],
)
def test_a_problem_told_in_other_words_gets_its_case_and_no_other(default, text, expected):
    answer = default.suggest(text)
    assert [case.ticket for case in answer.suggestions] == [expected]
    assert answer.confidence in ("low", "medium", "high")


@pytest.mark.parametrize(
    "text",
    [
        "Qual a previsão do tempo para amanhã?",
        "Sentei no banco da praça e perdi a carteira de pesca do meu avô, onde peço outra?",
        "Como cadastro um webhook para o aplicativo de entregas?",
    ],
)
def test_a_question_with_no_answer_gets_no_suggestion(default, text):
    answer = default.suggest(text)
    assert (answer.suggestions, answer.nothing_similar, bool(answer.weaker)) == ([], True, True)


def test_a_history_without_labels_measures_its_own_level(default):
    calibration = stored_models(default.database)[1].calibration
    # Its tickets are nearly alike, so an unanswered question comes closer than on the built-in histories.
    assert calibration.level["meaning"] > BUILT_IN.level["meaning"]
    assert 0.02 < calibration.spread < 0.06


def test_a_base_is_searchable_before_the_pretrained_vectors_and_switches_to_them(base):
    choose(base)
    base.load(HISTORY, until="vetor/avaliacao")
    assert base.column(IN_USE) == ["history"]
    assert (base.search("boleto")[0], base.search(OTHER_WORDS)) == (103, [])
    base.catch_up(until="vetor/indice")
    assert (base.column(IN_USE), len(base.column(EMBEDDED))) == (["history"], 6)
    base.catch_up()
    assert (base.column(IN_USE), base.search(OTHER_WORDS)[0]) == (["history", "pretrained"], 105)

    choose(base, "history")
    base.catch_up()
    assert (base.column(IN_USE), base.column(EMBEDDED), base.plan()) == (["history"], [], [])


@pytest.mark.parametrize("is_lost", [False, True])
def test_a_first_load_fits_the_ranker_once_whether_or_not_the_model_comes(base, unfetchable, is_lost):
    choose(base)
    base.load(HISTORY, until="vetor/avaliacao")
    assert (base.column(IN_USE), base.column(FITS)) == (["history"], [0])
    if is_lost:
        unfetchable(base)
    base.catch_up()
    assert (len(base.column(IN_USE)), base.column(FITS), base.plan()) == (2 - is_lost, [1], [])


def test_a_load_that_cannot_fetch_the_model_says_so_and_the_next_one_tries_again(
    base, unfetchable, monkeypatch
):
    choose(base)
    unfetchable(base)
    base.load(HISTORY)
    warning = read_status(base.database)["pretrained_missing"]
    assert "wrong_model" in warning and "KB_PRETRAINED_DIR" in warning
    assert (base.plan(), base.suggest("boleto sem registro").suggestions[0].ticket) == ([], 103)

    give_back(base, monkeypatch)
    base.catch_up()
    assert (base.column(IN_USE), read_status(base.database)["pretrained_missing"]) == (
        ["history", "pretrained"],
        None,
    )


def test_a_base_that_loses_the_model_keeps_current_and_fills_the_gaps_later(base, unfetchable, monkeypatch):
    choose(base)
    base.load(HISTORY)
    unfetchable(base)
    answer = base.suggest("boleto sem registro")
    assert (answer.suggestions[0].ticket, answer.words_only) == (103, "download_failed")

    changed = {**HISTORY[2], "messages": [said("Troque o convênio e gere a remessa de novo.")]}
    base.load(
        [*HISTORY[:2], changed, *HISTORY[3:], ticket(109, "Balança sem comunicação", "A balança parou.")]
    )
    assert (base.column(IN_USE), base.column(EMBEDDED)) == (["history"], [101, 102, 104, 105, 106])
    answer = base.suggest("balança sem comunicação")
    assert (answer.suggestions[0].ticket, answer.words_only) == (109, None)

    give_back(base, monkeypatch)
    base.catch_up()
    assert base.column(EMBEDDED) == [101, 102, 103, 104, 105, 106, 109]
    assert base.column(IN_USE) == ["history", "pretrained"]


def test_a_load_with_nothing_new_notices_that_the_files_are_gone(server, default, tmp_path, unfetchable):
    with server.copy_of(default, tmp_path) as base, base.database.connect(Role.JOB) as job:
        unfetchable(base)
        fetch_again(job)
        base.catch_up()
        assert (base.column(IN_USE), base.suggest("boleto").words_only) == (["history"], None)
        assert read_status(base.database)["pretrained_missing"]


def test_a_fit_goes_on_without_a_model_that_was_lost(server, default, tmp_path, unfetchable):
    with server.copy_of(default, tmp_path) as base:
        unfetchable(base)
        base.run(Task("vetor/indice", None, 1), refit=True)
        assert (base.column(IN_USE), base.plan()) == (["history"], [Task("pronto/sugestao", None, 1)])
        assert "meaning" not in stored_models(base.database)[1].calibration.level


@pytest.mark.integration
def test_the_converted_model_from_a_folder_gives_the_publishers_vectors(tmp_path, monkeypatch):
    from huggingface_hub import snapshot_download
    from sentence_transformers import SentenceTransformer

    from kb_assets.encoder.files import REPOSITORY, REVISION
    from kb_assets.outbound.passage import Passage, Purpose

    texts = ["A nota fiscal foi rejeitada por duplicidade.", "Printer offline 🙁", "férias " * 500]
    reference = SentenceTransformer(REPOSITORY, revision=REVISION).float()
    reference.max_seq_length = 192
    folder = snapshot_download(
        REPOSITORY, revision=REVISION, allow_patterns=["*.safetensors", "sentencepiece.bpe.model"]
    )
    monkeypatch.setenv("KB_CACHE_DIR", str(tmp_path))
    assert fetch_model(tmp_path / folder).parent == tmp_path
    vectors = pretrained.PretrainedEmbedder(tmp_path / folder).embed(list(map(Passage, texts)), Purpose.INDEX)
    assert (reference.encode(texts, normalize_embeddings=True) * vectors).sum(axis=1).min() > 0.995
