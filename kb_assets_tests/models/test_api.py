"""An OpenAI-compatible embedder: its limits, failures and cost, and switching to it with no gap."""

import json
import threading
from itertools import cycle, repeat

import pytest

from kb_assets.errors import KbError
from kb_assets.models.remote import RemoteEmbedder
from kb_assets.models.spec import Spec
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.pipeline.vetor import embedders
from kb_assets.search.question import Question
from kb_assets.search.question_cleaner import open_cleaner
from kb_assets.search.searcher import open_searcher
from kb_assets.search.training.evaluation import evaluate
from kb_assets_tests.models import fake_api
from kb_assets_tests.support import HISTORY, said

LARGE = Spec.parse("api:text-embedding-3-large,dimensions=1024")
ASKED = "remessa do boleto com carteira inválida"
STORED = "SELECT especificacao, ativo FROM pronto.modelo ORDER BY 1"


def use(base, spec=LARGE, chosen=True):
    embedders.want(base.database, spec, chosen)


@pytest.mark.parametrize(
    "text",
    ["history", "history,chunk=500", "local:org/name,chunk=whole", "api:ft:name,dimensions=1024,chunk=2000"],
)
def test_a_spec_reads_back_as_written(text):
    assert str(Spec.parse(text.replace(",", " , "))) == text


@pytest.mark.parametrize(
    "text",
    [
        "",
        "openai",
        "api:",
        "history:x",
        "history,dimensions=8",
        "api:x,dimensions=5000",
        "api:x,chunk=5",
        "api:x,y",
    ],
)
def test_a_wrong_spec_is_refused(text):
    with pytest.raises(KbError, match="bad_embedder"):
        Spec.parse(text)


def test_requests_keep_to_the_limits_and_vectors_to_their_order(base, api):
    texts = ["boleto"] * 2100 + ["ação " * 5000] * 40 + ["", "[CPF]", "estoque"]
    with open_cleaner(base.database) as cleaner:
        embedder = RemoteEmbedder(cleaner.gate, Spec.parse("api:m,dimensions=8"), api.url)
        vectors = embedder.embed([Passage(text) for text in texts], Purpose.INDEX)
    assert api.answered == api.received
    assert len(vectors) == len(texts)
    assert vectors[-1].tolist() == fake_api.embedding("estoque", 8) != vectors[0].tolist()


def test_a_load_rides_out_failures_books_what_was_billed_and_sends_nothing_twice(base, api):
    use(base)
    api.failures = cycle([429, 503, None])
    base.load(HISTORY)
    assert base.rows(STORED) == [(str(LARGE), True)]
    assert base.column("SELECT DISTINCT vector_dims(vetor) FROM pronto.vetor") == [1024]
    ((tokens, dollars),) = base.rows("SELECT sum(tokens), sum(dolares)::float8 AS dollars FROM servico.gasto")
    assert (tokens, dollars) == (api.billed, pytest.approx(api.billed * 0.13 / 1e6))

    api.answered.clear()
    base.load(
        [
            {**each, "messages": [said("Troque o cabo da impressora.")]} if each["id"] == 105 else each
            for each in HISTORY
        ],
        until="vetor/avaliacao",  # The retrieval check asks the answer key's questions again.
    )
    assert [len(inputs) for inputs in api.answered] == [1]
    assert fake_api.KEY not in base.dump()


def test_under_a_new_address_nothing_goes_to_the_old_one(base, api):
    use(base)
    base.load(HISTORY)
    api.received.clear()
    with fake_api.serving() as elsewhere:
        base.configure(api_url=elsewhere.url)
        assert base.suggest(ASKED).words_only == "api_moved"
        use(base)
        base.catch_up()
        assert base.suggest(ASKED).words_only is None
        assert base.column("SELECT destino FROM pronto.modelo") == [elsewhere.url]
    assert api.received == []


def test_a_wrong_key_shows_before_the_load_and_changes_nothing(base, api):
    base.configure(api_key="outra")
    with pytest.raises(KbError, match="HTTP 401") as failure:
        use(base)
    assert "relatório" not in str(failure.value)
    assert base.column("SELECT especificacao FROM controle.vetorizador") == ["history"]


def test_a_redirect_is_not_followed(base, api):
    api.failures = repeat(307)
    with pytest.raises(KbError, match="HTTP 307"):
        use(base)
    assert len(api.received) == 1


def test_an_address_with_a_credential_is_refused(base, api):
    base.configure(api_url=api.url.replace("//", "//ana:inventada@"))
    with pytest.raises(KbError, match="KB_API_URL"):
        use(base)
    assert api.received == []


def test_an_estimate_over_the_cap_stops_the_load_before_any_ticket_leaves(base, api):
    base.configure(api_price=1000, spending_cap=0.1)
    use(base)
    with pytest.raises(KbError, match="spending_cap"):
        base.load(HISTORY)
    assert api.everything.split() == ["relatório"] * 2
    assert base.suggest(ASKED).suggestions[0].ticket == 103


def test_a_customers_questions_draw_on_its_own_share(base, api):
    use(base)
    base.load(HISTORY)

    def words_only(client):
        with open_searcher(base.database, base.database.connect_as_customer(client)) as searcher:
            return searcher.suggest(Question(text=ASKED)).words_only

    base.rows("INSERT INTO servico.gasto VALUES (now(), 1, 13, 'x', 'x', 'acme')")
    assert (words_only("acme"), words_only("bravo"), base.suggest(ASKED).words_only) == (
        "spending_cap",
        None,
        None,
    )
    assert base.column("SELECT DISTINCT cliente FROM servico.gasto ORDER BY 1") == ["acme", "bravo", None]


def test_the_cap_holds_for_every_request(base, api):
    use(base)
    base.load(HISTORY)
    base.configure(spending_cap=0)
    api.received.clear()
    assert base.suggest(ASKED).words_only == "spending_cap"
    assert api.received == []


@pytest.mark.parametrize("ranking", ["learned", "rrf", "vectors"])
def test_with_the_api_down_search_answers_by_words_and_says_so(base, api, ranking):
    use(base)
    base.load(HISTORY)
    assert base.suggest(ASKED, ranking=ranking).words_only is None
    api.failures = repeat(500)
    api.received.clear()
    with open_searcher(base.database) as searcher:
        answers = [searcher.suggest(Question(text=ASKED), ranking=ranking) for _ in range(5)]
    assert {(answer.words_only, answer.suggestions[0].ticket) for answer in answers} == {("api_failed", 103)}
    assert len(api.received) == 2, "one try and one retry; then the API is left alone for a while"


def test_search_never_stops_during_a_switch_and_the_old_set_goes_after_it(base, api):
    base.load(HISTORY)
    seen, stop = [], threading.Event()

    def keep_searching():
        with open_searcher(base.database) as searcher:
            while True:
                last = stop.is_set()
                with searcher.query(Question(text=ASKED)) as query:
                    seen.append((query.embeddings[0].model.spec.kind, query.by_vectors(1)[0][0]))
                if last:
                    return

    searching = threading.Thread(target=keep_searching)
    searching.start()
    try:
        use(base)
        base.catch_up(until="vetor/indice")
        assert base.rows(STORED) == [(str(LARGE), False), ("history", True)]
        base.catch_up()
    finally:
        stop.set()
        searching.join()
    assert list(dict.fromkeys(seen)) == [("history", 103), ("api", 103)]
    assert base.rows(STORED) == [(str(LARGE), True)]


def test_a_switch_that_fails_leaves_the_old_model_in_use_and_can_be_undone(base, api):
    base.load(HISTORY)
    use(base)
    base.catch_up(until="vetor/trecho")
    api.failures = repeat(500)
    with pytest.raises(KbError, match="api_failed"):
        base.catch_up()
    assert base.suggest(ASKED).words_only is None
    use(base, Spec.parse("history"))
    base.catch_up()
    assert base.rows(STORED) == [("history", True)]


def test_models_kept_side_by_side_are_compared_and_switched_to_for_free(base, api):
    base.load(HISTORY)
    use(base, LARGE, chosen=False)
    use(base, Spec.parse("history,chunk=whole"), chosen=False)
    base.catch_up()
    compared = evaluate(base.database, 10)["models"]
    assert [name.split(" (")[0] for name in compared] == [
        "history",
        str(LARGE),
        f"{LARGE} cut to 256",
        f"{LARGE} cut to 512",
        "history,chunk=whole",
    ]
    assert {scores["hit@1"] for scores in compared.values()} == {1.0}

    use(base)
    indexed = "SELECT count(*) FROM servico.transferencia WHERE finalidade = 'index'"
    before = base.column(indexed)
    base.catch_up()
    assert base.column(indexed) == before > [0]
    with pytest.raises(KbError, match="not_droppable"):
        embedders.drop(base.database, LARGE)
    embedders.drop(base.database, Spec.parse("history,chunk=whole"))
    assert base.rows(STORED) == [(str(LARGE), True)]


@pytest.mark.integration
def test_the_commands_estimate_switch_and_show_the_ledger(base, api):
    base.load(HISTORY)
    expected = json.loads(base.kb("models", "estimate", LARGE, "--json").stdout)
    assert api.received == []
    switched = base.kb("models", "use", LARGE)
    assert "Estimate for api:text-embedding-3-large,dimensions=1024: 6 chunks" in switched.stderr
    assert f"Embedded 6 chunks. {LARGE} is in use." in switched.stdout
    sent = max(api.answered, key=len)
    assert expected["tokens"] == pytest.approx(len("".join(sent)) / 3.5, rel=0.1)
    listed = json.loads(base.kb("models", "--json").stdout)
    assert [(row["state"], row["vectors"]) for row in listed["models"]] == [("in use", 6)]
    assert listed["spending"][0]["tokens"] == api.billed
