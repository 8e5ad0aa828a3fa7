"""A second load does only what changed, and what must go goes at once."""

import json

import pytest

from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.pipeline import rules_version
from kb_assets.pipeline.executions import start_over
from kb_assets.pipeline.limpo import masking
from kb_assets.pipeline.step import Task
from kb_assets.pipeline.steps import STEPS
from kb_assets.search.question import Question
from kb_assets.search.searcher import open_searcher
from kb_assets_tests.support import CLIENT, HISTORY, on, said, ticket

LONG = [
    said(" ".join(f"O passo {step} da rotina {name} foi conferido." for step in range(22))) for name in "ABCD"
]
SERVED = (
    "SELECT chamado FROM pronto.fio UNION SELECT chamado FROM pronto.vetor"
    " UNION SELECT unnest(chamados || menor || maior) FROM pronto.ocorrencia"
)


def changed(number, **fields):
    return [{**each, **fields} if each["id"] == number else each for each in HISTORY]


def test_the_same_history_again_cleans_and_embeds_nothing(history):
    respelled = [
        json.dumps(dict(reversed(each.items())), ensure_ascii=False).encode() for each in reversed(HISTORY)
    ]
    assert history.read(respelled)["changed"] == 0
    assert history.plan() == []


def test_a_new_message_cleans_one_ticket_and_embeds_only_its_last_chunk(base):
    base.load(changed(103, messages=LONG))
    assert base.column("SELECT count(*) FROM pronto.vetor WHERE chamado = 103")[0] >= 4
    grown = changed(103, messages=[*LONG, said("Trocamos o convênio jequitibá.")])
    base.read(grown)
    assert 103 in base.column(SERVED), "a ticket that only gains text is served meanwhile"
    done = base.load(grown)
    assert (done["cleaned"], done["chunks_embedded"]) == (1, 1)
    assert base.search("jequitibá", ranking="ts_rank") == [103]
    assert base.column(
        "SELECT count(*) FROM controle.limpeza WHERE chamado = 103 AND campo = 'mensagem'"
    ) == [5]


@pytest.mark.parametrize(
    "history",
    [
        changed(103, status="open"),
        changed(103, confidential=True),
        [each for each in HISTORY if each["id"] != 103],
        changed(103, opened_at="ontem"),
    ],
    ids=["reopened", "confidential", "deleted", "unreadable"],
)
def test_a_ticket_that_leaves_scope_leaves_every_layer_in_the_pass_that_learns_it(base, history):
    base.load(HISTORY)
    assert base.read(history)["removed"] == 1
    assert (
        "CNAB" not in base.dump("--exclude-table=bruto.aberto").upper()
    )  # Reopened, it is a question again.
    assert 103 not in base.column(SERVED)
    base.load(HISTORY)
    assert base.search("remessa CNAB")[0] == 103


@pytest.mark.parametrize(
    "fields",
    [
        {"client": "acme"},
        {"messages": []},
        {"messages": [{**HISTORY[2]["messages"][0], "internal": True}]},
        {"messages": [said("Texto corrigido pelo atendente na remessa.")]},
        {"description": "Descrição reescrita."},
        {"module": None},
    ],
    ids=["other customer", "note deleted", "note made private", "note edited", "description edited", "label"],
)
def test_a_ticket_that_loses_text_or_changes_customer_is_withdrawn_until_it_is_cleaned_again(history, fields):
    history.read(changed(103, **fields))
    assert 103 not in history.column(SERVED)
    history.catch_up()
    assert history.column("SELECT cliente FROM pronto.vetor WHERE chamado = 103") == [
        fields.get("client", "bravo")
    ]


def test_a_withdrawn_ticket_comes_back_without_embedding_its_unchanged_text(base):
    base.load(changed(103, messages=LONG))
    vectors = "SELECT ordem, vetor::text FROM pronto.vetor WHERE chamado = 103 ORDER BY 1"
    before = base.rows(vectors)
    assert base.load(changed(103, messages=LONG, client="acme"))["chunks_embedded"] == 0
    assert base.rows(vectors) == before
    assert base.rows("SELECT FROM limpo.vetor_guardado") == []


def test_a_citation_resolves_when_its_ticket_arrives_and_recleans_no_other(base):
    base.load([each for each in HISTORY if each["id"] != 102])
    assert base.rows("SELECT FROM pronto.ligacao WHERE alvo = 102") == []
    assert base.load(HISTORY)["cleaned"] == 1
    assert base.column("SELECT chamado FROM pronto.ligacao WHERE alvo = 102") == [106]


def test_being_cited_raises_a_tier_by_join(history):
    tier = "SELECT nivel FROM pronto.fio WHERE chamado = 103"
    assert history.column(tier) == ["medium"]
    assert history.load(changed(106, links=[{"to": 103, "kind": "related"}]))["cleaned"] == 1
    assert history.column(tier) == ["high"]


def test_an_operators_rule_recleans_from_bruto_without_the_source_and_keeps_the_embedder(history):
    model = history.column("SELECT nome FROM pronto.modelo")
    history.file.unlink()
    history.write_rules('[[remove]]\nwords = ["SEFAZ"]\n')
    history.catch_up()
    assert history.column("SELECT DISTINCT regras FROM controle.chamado WHERE fora IS NULL") == [2]
    assert history.column("SELECT id FROM limpo.chamado WHERE regras = 2 ORDER BY id") == [101, 104]
    assert "sefaz" not in history.dump("--exclude-schema=bruto").lower()
    assert "SEFAZ" in history.dump("--schema=bruto")
    assert history.column("SELECT nome FROM pronto.modelo") == model


def test_a_confirmed_secret_rule_rewrites_bruto_in_place(base):
    base.load(changed(103, title="Erro em CNAB", messages=[said("Gere o CNAB de novo.")]))
    base.write_rules('[[remove]]\npattern = "CNAB"\nsecret = true\nconfirmed = true\n')
    base.catch_up()
    assert "cnab" not in base.dump().lower()

    base.write_rules("")
    base.load(changed(103, title="Erro em CNAB", messages=[said("Gere o CNAB de novo.")]))
    assert base.search("CNAB", ranking="bm25") == [103], "the source gives back what a mistaken rule took"


ASKED = [said("Qual é a senha do certificado?"), said("alambique", CLIENT), said("Gerei com alambique.")]


def test_a_password_in_a_later_message_reaches_no_table(base):
    base.load(changed(103, messages=ASKED[:1]))
    base.load(changed(103, messages=ASKED))
    assert "alambique" not in base.dump()
    assert base.read(changed(103, messages=ASKED))["changed"] == 0


def test_an_upgrade_removes_a_password_that_was_stored_from_a_later_message(base, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("kb_assets.pipeline.bruto.extraction.NORMALISATION_NUMBER", 1)
        older.setattr("kb_assets.cleaning.extraction.unanswered_label", lambda _: "")
        base.load(changed(103, messages=ASKED))
    assert "alambique" in base.dump()
    base.load(changed(103, messages=ASKED))
    assert "alambique" not in base.dump()


def test_a_new_normalisation_extracts_everything_again(history, monkeypatch):
    monkeypatch.setattr("kb_assets.pipeline.bruto.extraction.NORMALISATION_NUMBER", 99)
    done = history.load(HISTORY)
    assert (done["extracted"], done["chunks_embedded"]) == (6, 0)


@pytest.mark.parametrize(
    "step", ["limpo/texto", "limpo/chamado", "pronto/fio", "vetor/trecho", "limpo/padrao", "vetor/indice"]
)
def test_only_the_current_rules_version_can_be_materialized(history, monkeypatch, step):
    monkeypatch.setattr(rules_version, "RULES_NUMBER", rules_version.RULES_NUMBER + 1)
    history.catch_up(until="limpo/texto")
    assert history.plan() == [Task("limpo/texto", "desde-o-inicio", 2)]
    before = history.dump("--restrict-key=fixed")
    with pytest.raises(KbError, match="stale_rules"):
        history.run(Task(step, "desde-o-inicio" if STEPS[step].by_range else None, 1))
    assert history.dump("--restrict-key=fixed") == before


def test_history_wide_steps_wait_until_the_history_has_grown_by_a_tenth(base):
    history = [ticket(n, f"Falha na rotina r{n}x", **on("2024-01-01")) for n in range(1, 23)]
    base.load(history[:20])
    assert "models_made" not in base.load(history[:21])
    assert base.search("r21x", ranking="ts_rank") == [21]
    assert base.load(history)["models_made"] == 1


def test_history_wide_steps_start_over_when_a_tenth_has_gone(base):
    history = [ticket(n, f"Falha na rotina r{n}x", **on("2024-01-01")) for n in range(1, 21)]
    base.load(history)
    assert base.load(history[:18])["models_made"] == 1


def test_a_refit_is_built_beside_the_live_model_and_search_never_stops(history):
    (old,) = history.column("SELECT nome FROM pronto.modelo")
    history.load(changed(105, description="A balança não envia o peso."))
    with history.database.connect(Role.JOB) as job:
        start_over(job)
    question = Question(text="remessa do boleto")
    with open_searcher(history.database) as searcher:
        while (task := history.plan()[0]).step != "vetor/indice":
            history.run(task)
            assert searcher.rank(question, 1, "vectors").tickets == [103]
        assert history.column("SELECT count(DISTINCT modelo) FROM pronto.vetor") == [2]
        with searcher.query(question) as begun_before_the_switch:
            history.rows("DELETE FROM pronto.modelo WHERE ativo")
            assert begun_before_the_switch.by_vectors(1)[0][0] == 103
        history.run(task)
        assert searcher.rank(question, 1, "vectors").tickets == [103]
    assert old not in history.dump()
    assert len(history.rows("SELECT FROM pg_indexes WHERE indexdef LIKE '%%USING hnsw%%'")) == 1


def test_a_failed_step_shows_no_text_and_the_next_load_continues_from_it(base, monkeypatch):
    def fail_on_the_last(text):
        if "Calibre" in text:
            raise ValueError(text)

    monkeypatch.setattr("kb_assets.pipeline.step._BATCH_TICKETS", 2)
    with monkeypatch.context() as patch:
        patch.setattr(masking, "fingerprint", fail_on_the_last)
        with pytest.raises(KbError, match=r"ValueError at .*limpo/masking\.py") as failure:
            base.load(HISTORY)
    assert "Calibre" not in str(failure.value)
    assert failure.value.__context__ is None
    assert base.column("SELECT falha FROM controle.execucao WHERE falha IS NOT NULL") == ["unexpected_error"]
    done = base.load(HISTORY)
    assert (done["changed"], done["masked"], done["cleaned"]) == (0, 2, 6)


def test_a_message_on_which_a_routine_fails_is_held_and_the_rest_loads(base, monkeypatch):
    from kb_assets.cleaning.threads import thread

    def fail_on_one(body, *arguments, judge=thread.judge):
        if "Calibre" in body.text:
            raise ValueError(body.text)
        return judge(body, *arguments)

    monkeypatch.setattr(thread, "judge", fail_on_one)
    base.load(HISTORY)
    assert base.rows("SELECT chamado, motivos FROM limpo.mensagem WHERE acao = 'held'") == [
        (105, ["routine_failed"])
    ]
    assert "Calibre" not in base.dump("--schema=pronto")
    assert 105 in base.column(SERVED)
