"""The history's use of words is an input of masking: counted once for a rules version, and kept as hashes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.operator_rules import read_rules
from kb_assets.db.roles import Role
from kb_assets.outbound.gate import open_gate
from kb_assets.pipeline import word_usage
from kb_assets.pipeline.rules_diff import preview
from kb_assets.privacy.retention import expire
from kb_assets.search.question_cleaner import open_cleaner
from kb_assets.sources.registry import DEMO
from kb_assets_tests.models.test_api import use
from kb_assets_tests.support import said, ticket

pytestmark = pytest.mark.integration

# The judge takes this word for a name unless the history speaks against it.
COMPLAINT = "Desde ontem a Minerva não envia as marcações."
CLOCKS = [
    ticket(number, "Marcações paradas", COMPLAINT, messages=[said(f"Troque o cabo {number} no Windows.")])
    for number in range(1, 7)
]
PERSONS = [ticket(number, description="A Dra. Minerva não entra no portal.") for number in range(11, 17)]
COUNTS = "SELECT versao, amostra FROM bruto.uso JOIN controle.regras r ON versao = uso.regras"


def usage(base, *words):
    with base.database.connect(Role.JOB) as job:
        (version,) = base.column("SELECT regras FROM bruto.uso")
        return list(map(word_usage.usage_under(job, version), words))


def complaint(base, number):
    return base.column("SELECT descricao FROM limpo.chamado WHERE id = %s", [number])[0]


def test_a_product_stays_in_closed_and_open_tickets_and_nothing_holds_it(base, api):
    use(base)
    base.load([*CLOCKS, ticket(9, "Ponto parado", COMPLAINT, status="open")])
    assert usage(base, "minerva", "cabo", "zuleide") == ["impersonal", "lower", ""]
    assert complaint(base, 1) == COMPLAINT
    assert base.column("SELECT descricao FROM pronto.aberto") == [COMPLAINT]
    assert base.column("SELECT count(*) FROM pronto.caso") == [6]
    assert base.column("SELECT DISTINCT bloqueio FROM servico.transferencia") == [None]
    assert "Minerva" in api.everything


def test_a_question_learns_nothing_from_the_history_and_the_gate_still_stops_a_person(base):
    base.load(CLOCKS)
    with open_cleaner(base.database) as cleaner, open_gate(base.database) as gate:
        assert "Minerva" not in cleaner.clean("", COMPLAINT)[1]
        assert gate.leak_in("Quem pediu foi a Sra. Wanderleia Kowalczyk.")
        assert gate.leak_in(f"{COMPLAINT} A Zuleide viu.")


def test_later_tickets_change_nothing_until_the_rules_do(base):
    base.load(CLOCKS)
    frozen = base.rows("SELECT * FROM bruto.uso")
    grown = [*CLOCKS, *PERSONS, ticket(20, description=COMPLAINT)]
    base.load(grown)
    assert (base.rows("SELECT * FROM bruto.uso"), complaint(base, 20)) == (frozen, COMPLAINT)
    assert preview(base.database, read_rules(base.settings.rules_file), 50, 1)["texts_changed"] == 0

    base.write_rules('[[remove]]\nwords = ["Arara"]\n')
    foreseen = preview(base.database, read_rules(base.settings.rules_file), 50, 1)
    assert foreseen["reasons"]["person_name"]["gained"] >= 7
    assert base.rows("SELECT * FROM bruto.uso") == frozen
    base.catch_up()
    assert base.rows(COUNTS) == [(2, 13)]
    assert "Minerva" not in complaint(base, 20)


def test_a_history_that_outgrows_a_trial_gets_one_new_rules_version(base, monkeypatch):
    monkeypatch.setattr(word_usage, "_FEWEST_TICKETS", 6)
    base.load(CLOCKS[:1])
    assert "Minerva" not in complaint(base, 1)
    base.load(CLOCKS[:5])
    assert base.rows(COUNTS) == [(1, 1)]
    base.load(CLOCKS)
    assert base.rows(COUNTS) == [(2, 6)]
    assert (complaint(base, 1), base.plan()) == (COMPLAINT, [])


def test_the_demos_count_goes_with_the_demo(base):
    base.load(CLOCKS, until="limpo/padrao")
    base.rows("UPDATE controle.base SET fonte = %s", [DEMO])
    base.load(PERSONS, until="limpo/padrao")
    assert usage(base, "minerva", "portal") == ["", "lower"]


@pytest.mark.parametrize("until", ["bruto/chamado", "limpo/texto"], ids=["staged", "extracted"])
def test_runs_side_by_side_share_one_count_wherever_the_tickets_are(base, until):
    base.load(CLOCKS, until=until)

    def ask(_):
        with base.database.connect(Role.JOB) as job:
            return list(map(word_usage.usage_under(job, 1), ("minerva", "cabo")))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, range(4))) == [["impersonal", "lower"]] * 4
    assert base.rows(COUNTS) == [(1, 6)]


def test_the_count_holds_no_word_forgets_an_erased_name_and_outlasts_expiry(base):
    base.load([{**each, "title": "O relógio do Kowalzuk parou"} for each in CLOCKS])
    assert "minerva" not in base.dump("--table=bruto.uso").lower()
    assert usage(base, "kowalzuk") == ["impersonal"]
    assert base.kb_here("forget", "--name", "Kowalzuk", "--yes").returncode == 0
    base.configure(bruto_days=0)
    assert expire(base.database)["tickets_expired"] == 6
    assert (usage(base, "kowalzuk", "minerva", "cabo"), base.plan()) == (["", "impersonal", "lower"], [])


def test_each_ticket_is_one_thread_and_so_is_a_question(base, monkeypatch):
    threads, mask = {}, Cleaner.mask

    def noting(self, texts, ids=None):
        threads.update(zip(texts, ids, strict=True))
        return mask(self, texts, ids)

    monkeypatch.setattr(Cleaner, "mask", noting)
    closed = [ticket(n, f"Título {n}", f"Queixa {n}", messages=[said(f"Resposta {n}")]) for n in (1, 2)]
    base.load([*closed, ticket(3, "Título 3", "Queixa 3", status="open")], until="limpo/padrao")
    with open_cleaner(base.database) as cleaner:
        cleaner.clean("Título", "Queixa")
    assert [threads[text] for text in ("Título 1", "Resposta 1", "Resposta 2", "Queixa 3")] == [1, 1, 2, 3]
    assert threads["Título"] == threads["Queixa"]
