"""A change of the operator's rules cleans again only what it may alter, and ends as a fresh load would."""

import copy
import random

import pytest

from kb_assets.errors import KbError
from kb_assets.pipeline import rules_version
from kb_assets.pipeline.limpo import review
from kb_assets.pipeline.status import read_status
from kb_assets.pipeline.step import Task
from kb_assets.privacy.retention import expire
from kb_assets.sources.demo.history import invent_history
from kb_assets_tests.pipeline.test_random_changes import contents
from kb_assets_tests.support import HISTORY, said

SEFAZ, CNAB = (f'[[remove]]\nwords = ["{word}"]\n' for word in ("SEFAZ", "CNAB"))
CLEANED_UNDER = "SELECT id FROM limpo.chamado WHERE regras = %s ORDER BY id"
RULES = [
    '[[remove]]\nwords = ["Projeto Aurora", "holerite"]\n',
    "[[remove]]\npattern = '(?i)matr[ií]cula (?P<value>\\d{4,8})'\nmarker = 'DOCUMENTO'\n",
    "[[remove]]\npattern = 'plantão \\S{1,12} ramal'\n",
    '[[keep]]\nwords = ["Wanderleia Kowalczyk"]\n',
    "[[keep]]\npattern = '\\(11\\) 4002-8922'\n",
]
REMARKS = [
    "Vale para o Projeto%20Aurora também.",
    "A matrícula 48213 ficou de fora.",
    "Chame o plantão (11) 98765-4321 ramal nove.",
    "Quem pediu foi a Sra. Wanderleia Kowalczyk.",
    "Ligue para (11) 4002-8922 se voltar a falhar.",
]


def test_only_what_a_rule_that_came_or_went_may_touch_is_cleaned_again(history):
    history.write_rules(SEFAZ)
    history.catch_up()
    history.write_rules(SEFAZ + CNAB)
    done = history.load(HISTORY)
    assert (done["carried"], history.column(CLEANED_UNDER, [3])) == (5, [103])
    history.write_rules(CNAB)
    history.catch_up()
    assert history.column(CLEANED_UNDER, [4]) == [101, 104]
    assert sorted(history.search("SEFAZ", ranking="bm25")) == [101, 104]


def test_until_its_review_ends_a_ticket_waits_and_is_neither_published_nor_expired(base, monkeypatch):
    base.load(HISTORY, until="pronto/fio")
    base.write_rules(SEFAZ)
    with monkeypatch.context() as patch:
        patch.setitem(review._SQL, "carry", "SELECT 1 / 0")
        with pytest.raises(KbError):
            base.catch_up()
    assert base.run(Task("pronto/fio", "desde-o-inicio", 2))["published"] == 0
    base.configure(bruto_days=0)
    expire(base.database)
    assert base.column("SELECT count(*) FROM bruto.chamado") == [6]

    base.write_rules(SEFAZ + CNAB)
    base.catch_up()
    assert base.column(CLEANED_UNDER, [3]) == [101, 103, 104]
    assert read_status(base.database)["tickets"]["searchable"] == 6


def test_new_rules_in_the_code_clean_everything_and_rewrite_no_case_that_stays_the_same(history, monkeypatch):
    written = "SELECT concat(f.xmin, k.xmin) FROM pronto.fio f JOIN pronto.caso k USING (chamado) WHERE chamado = 105"
    before = history.rows(written)
    monkeypatch.setattr(rules_version, "RULES_NUMBER", rules_version.RULES_NUMBER + 1)
    done = history.load(HISTORY)
    assert (done["cleaned"], done["scanned"], done["chunks_embedded"]) == (6, 6, 0)
    assert history.rows(written) == before


@pytest.mark.integration
@pytest.mark.parametrize("seed", [1, 2])
def test_following_random_rules_equals_a_fresh_load(base, server, tmp_path_factory, seed):
    chance = random.Random(seed)
    tickets = chance.sample(copy.deepcopy(list(invent_history())), 50)
    for remark in REMARKS * 2:
        chance.choice(tickets).setdefault("messages", []).insert(0, said(remark))
    base.configure(range_size=20)
    base.write_rules("".join(chance.sample(RULES, 3)))
    base.load(tickets[:40])
    # The later tickets move the count of the history's words.
    for until in ("limpo/texto", "limpo/auditoria", None, "limpo/texto", None):
        base.write_rules(rules := "".join(chance.sample(RULES, 3)))
        base.load(tickets, until=until)
    assert len(base.column("SELECT DISTINCT regras FROM limpo.chamado")) > 1

    with server.base(tmp_path_factory.mktemp("fresh")) as fresh:
        fresh.write_rules(rules)
        fresh.load(tickets)
        assert contents(base) == contents(fresh)
        suspicions = "SELECT chamado, campo, ordem, detector FROM controle.suspeita ORDER BY 1, 2, 3, 4"
        assert base.rows(suspicions) == fresh.rows(suspicions)
