"""What differs among embedding servers: how many texts they take, and whether they take `dimensions`."""

import numpy as np
import pytest
from more_itertools import flatten

from kb_assets.errors import KbError
from kb_assets.models.remote import RemoteEmbedder
from kb_assets.models.spec import Spec
from kb_assets.outbound.gate import open_gate
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets_tests.models import fake_api
from kb_assets_tests.models.stand_ins import tei, vllm_without_matryoshka
from kb_assets_tests.support import CPF

WORDS = ("boleto", "estoque", "folha", "remessa", "impressora", "férias", "relatório")
TEXTS = [" ".join([WORDS[n % 7]] * (1 + n // 7) + ["erro"]) for n in range(70)]


@pytest.fixture(scope="module")
def shared(server, loaded, tmp_path_factory):
    with server.copy_of(loaded, tmp_path_factory.mktemp("embed")) as base:
        base.configure(api_key=fake_api.KEY)
        with open_gate(base.database) as gate:
            yield base, gate


@pytest.fixture
def api(shared):
    base, gate = shared
    base.rows("TRUNCATE servico.gasto, servico.transferencia")

    def embed(texts, spec="api:m,dimensions=64", stored=None):
        embedder = RemoteEmbedder(gate, Spec.parse(spec), server.url, stored)
        return embedder.embed([Passage(text) for text in texts], Purpose.INDEX)

    with fake_api.serving() as server:
        server.base, server.embed = base, embed
        yield server


def unit(text, length=64):
    vector = np.array(fake_api.embedding(text, length))
    return vector / np.linalg.norm(vector)


def booked(api):
    return api.base.column("SELECT sum(tokens) FROM servico.gasto")[0]


@pytest.mark.parametrize(
    ("objection", "sizes"),
    [
        (tei(), [32, 32, 6]),
        (tei(status=413), [32, 32, 6]),
        (tei(inputs=100, payload=2000), [35, 17, 17, 1]),
        (lambda request: None, [70]),
    ],
)
def test_a_servers_batch_limit_is_found_once_and_no_text_is_lost_moved_or_counted_twice(
    api, objection, sizes
):
    api.objection = objection
    blocked, *vectors = api.embed([f"CPF {CPF}", *TEXTS])
    assert blocked is None and np.allclose(vectors, [unit(text) for text in TEXTS])
    assert ([len(each) for each in api.answered], list(flatten(api.answered))) == (sizes, TEXTS)
    assert (booked(api), api.base.column("SELECT count(*) FROM servico.transferencia")) == (api.billed, [71])
    api.received.clear()
    api.answered.clear()
    api.embed(TEXTS)
    assert api.received == api.answered


def test_one_text_that_is_too_long_is_named_and_teaches_no_limit(api):
    api.objection = tei(characters=500)
    with pytest.raises(KbError, match=r"single text of 699 characters \(HTTP 422\).*chunk=N") as failure:
        api.embed([*TEXTS[:9], " ".join(["boleto"] * 100)])
    assert "boleto" not in str(failure.value)
    assert booked(api) == api.billed > 0
    api.embed(TEXTS[:30])
    assert api.received[-1] == TEXTS[:30]


@pytest.mark.parametrize("length", [64, 200])
def test_a_server_that_refuses_dimensions_is_asked_without_and_its_vector_is_cut_here(api, length):
    api.objection, api.length = vllm_without_matryoshka, length
    text = " ".join(WORDS)
    start = unit(text, length)[:64]
    for _ in range(2):
        assert np.allclose(api.embed([text]), [start / np.linalg.norm(start)])
    assert (len(api.received), len(api.answered)) == (3, 2)


@pytest.mark.parametrize(("spec", "stored"), [("api:m,dimensions=64", None), ("api:m", 64), ("api:m", 16)])
def test_a_vector_of_another_size_than_is_needed_is_refused(api, spec, stored):
    api.length = 32
    with pytest.raises(KbError, match=f"vectors of 32 dimensions.*needs {stored or 64}"):
        api.embed(["boleto"], spec, stored)
    assert booked(api) == api.billed
