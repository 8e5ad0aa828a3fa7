"""`kb forget` and `kb subject`: the person goes from every store, and stays gone."""

import json

import pytest

from kb_assets.db import backup
from kb_assets.errors import KbError
from kb_assets.layers import erasure
from kb_assets.privacy import requests
from kb_assets.privacy.subjects import Subject
from kb_assets.serving import keys
from kb_assets_tests.contents import contents
from kb_assets_tests.privacy.people import HER, MENTIONS, MISSED, WITH_HER, forget, traces
from kb_assets_tests.support import CLIENT, CPF, HISTORY, said, ticket

EVERYTHING = {"xandoquin", "quagliot", "cpf", "vocabulary"}


def test_a_cpf_and_a_missed_name_stay_gone_after_a_reload_new_rules_and_a_restore(base, tmp_path):
    base.load(WITH_HER)
    assert set(base.search("xandoquina", ranking="bm25")) == {201, 203}
    assert traces(base) == EVERYTHING
    backup.backup(base.database, tmp_path / "older.backup")

    receipt = requests.forget(base.database, HER, act=True)
    assert traces(base) == set()
    assert (receipt["counts"]["tickets"], receipt["counts"]["tickets_where_it_was_visible"]) == (4, 3)
    assert not [word for word in ("andoquina", "318") if word in str({**receipt, "receipt": 0, "at": 0})]
    base.catch_up()
    assert base.suggest("holerite não abre").suggestions[0].excerpt.startswith("o holerite de [PESSOA] não")

    changed = [{**each, "title": f"{each['title']} de novo"} for each in WITH_HER]
    new = ticket(
        204, "Vale negado", "XANDOQUINA  QUAGLIÔTO, 318 604 275 53, ficou sem vale", author={"name": MISSED}
    )
    base.load([*changed, new])
    base.write_rules('[[remove]]\nwords = ["catraca"]\n')
    base.catch_up()
    assert traces(base) == set()
    assert base.search("vale negado")[0] == 204

    seen = []

    def before_serving(restored):
        seen.append((requests.reapply(restored), traces(base, restored)))

    backup.restore(base.database, tmp_path / "older.backup", replace=True, before_serving=before_serving)
    assert seen == [(1, set())]
    base.catch_up()
    assert traces(base) == set()
    assert base.search("holerite")[0] == 201


def test_without_yes_it_only_counts(base):
    base.load(WITH_HER)
    before = contents(base.database)
    preview = requests.forget(base.database, HER)
    assert (preview["receipt"], contents(base.database)) == (None, before)
    assert not base.settings.erasures_file.exists()
    assert forget(base, HER)["counts"] == preview["counts"]


def test_a_person_in_the_directory_loses_every_identifier_and_keeps_her_tickets(base):
    other = {"name": "Genivaldo Arruda", "role": "client"}
    base.load([*HISTORY, ticket(201, "Acesso", "Copie zu@acme.example e o perfil zparanhos.", author=other)])
    forget(base, Subject(emails=("ZU@acme.example",)))
    dump = base.dump().lower()
    assert not [word for word in ("zuleide", "paranhos", "tavora", "zu@acme") if word in dump]
    assert "olegario" in dump
    assert base.column("SELECT count(*) FROM pronto.fio") == [7]
    assert base.load([{**each, "version": "11"} for each in HISTORY])["changed"] == 6
    assert "paranhos" not in base.dump().lower()


def test_namesakes_are_listed_and_the_other_one_stays(base):
    twin = {**CLIENT, "login": "zptavora2", "email": "outra@bravo.example"}
    base.load([*HISTORY, ticket(201, author=twin, client="bravo")])
    subject = Subject(names=("zuleide tavora",))
    with pytest.raises(requests.NamesakesError) as refusal:
        requests.forget(base.database, subject, act=True)
    choices = {each["login"]: each for each in refusal.value.choices}
    assert {login: each["tickets"] for login, each in choices.items()} == {"zparanhos": 7, "zptavora2": 1}
    forget(base, subject, chosen=[choices["zptavora2"]["person"]])
    assert base.column("SELECT login FROM bruto.pessoa ORDER BY 1") == ["obitten", "zparanhos"]


def test_an_erased_ticket_never_comes_back(base):
    base.load(HISTORY)
    assert forget(base, tickets=["sup-101", "107"])["counts"]["tickets_removed"] == 2
    counts = base.load([{**each, "status": "closed"} for each in HISTORY])
    assert counts["excluded_erased"] == 2
    assert not [word for word in ("quasar", "539", "almoxarifado") if f" {word}" in base.dump()]
    assert base.rows("SELECT FROM pronto.ligacao WHERE alvo = 101") == []


def test_a_question_loses_an_erased_name_too(base):
    base.load(WITH_HER)
    forget(base, HER)
    assert base.suggest("o ponto de xandoquina quaglioto duplica").question == "o ponto de [PESSOA] duplica"


def test_an_erasure_that_was_cut_short_is_finished_by_the_next_plan(base, monkeypatch):
    base.load(WITH_HER)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(erasure, "forget_statistics", lambda job: 1 / 0)
        requests.forget(base.database, HER, act=True)
    assert traces(base) == EVERYTHING
    base.catch_up()
    assert traces(base) == set()


def test_without_its_key_the_list_stops_a_load_rather_than_be_ignored(base):
    base.load(WITH_HER)
    forget(base, HER)
    with pytest.raises(KbError, match="key_not_lost"):
        requests.abandon_list(base.database)
    key = base.settings.key_file.read_text()
    assert key not in base.dump()
    base.settings.key_file.unlink()
    with pytest.raises(KbError, match="erasure_key_missing"):
        base.load(WITH_HER)
    with pytest.raises(KbError, match="erasure_key_missing"):
        base.search("holerite")
    base.configure(erasure_key=key)
    assert base.load(WITH_HER)["changed"] == 0
    base.configure(erasure_key=None)
    assert requests.abandon_list(base.database) == 1
    assert base.load(WITH_HER)["changed"] == 0


def test_a_customer_who_is_the_person_gets_a_pseudonym(base, monkeypatch):
    monkeypatch.setattr("kb_assets.layers.mentions._BATCH", 1)
    hers = [ticket(n, client=MISSED, messages=[said(f"Refaça o passo {n}.")]) for n in (201, 202, 203)]
    base.load([*HISTORY, *hers[:2]])
    for _ in range(2):  # The second time, the pseudonym has its login already.
        keys.add(base.database, MISSED, client=MISSED)
        forget(base, HER)
        assert traces(base) == set()
    base.load([*HISTORY, *hers])
    assert traces(base) == set()
    assert len(base.column("SELECT DISTINCT cliente FROM pronto.fio WHERE chamado > 200")) == 1


def test_a_backup_from_before_the_key_was_lost_can_be_restored(base, tmp_path):
    base.load(WITH_HER)
    forget(base, tickets=["105"])
    backup.backup(base.database, tmp_path / "older.backup")
    base.settings.key_file.unlink()
    requests.abandon_list(base.database)
    forget(base, HER)
    backup.restore(base.database, tmp_path / "older.backup", replace=True, before_serving=requests.reapply)
    assert traces(base) == set()


def test_she_does_not_return_to_the_directory_under_another_spelling(base):
    base.load(WITH_HER)
    forget(base, HER)
    authors = [
        {"name": "Quaglioto, Xandoquina", "login": "u77"},
        {"email": "xandoquina.quaglioto@acme.example"},
    ]
    base.load([*WITH_HER, *(ticket(300 + n, author=author) for n, author in enumerate(authors))])
    assert traces(base) == set()


def test_the_vocabulary_loses_a_name_that_the_source_dropped_first(base):
    others = [ticket(400 + n, f"Assunto {n}") for n in range(12)]
    base.load([*HISTORY[1:], *others, MENTIONS[0]])
    base.load([*HISTORY[1:], *others, {**MENTIONS[0], "description": "O holerite não abre."}])
    assert traces(base) == {"vocabulary"}
    forget(base, HER)
    assert traces(base) == set()


def test_an_erasure_tried_on_the_demo_does_not_reach_the_real_history(base):
    base.load(HISTORY)
    base.rows("UPDATE controle.base SET fonte = 'demo:'")
    forget(base, tickets=["101"])
    base.load(HISTORY)
    assert base.search("rejeição 539")[0] == 101


def test_an_access_request_names_tickets_and_changes_nothing(base):
    base.load(WITH_HER)
    before = contents(base.database)
    found = requests.access(base.database, HER)
    assert (found["tickets"], found["as_author"]) == ([101, 201, 202, 203], [])
    assert {each["customer"]: each["tickets"] for each in found["readers"]} == {
        "acme": [101, 201, 202],
        "bravo": [203],
    }
    assert requests.access(base.database, Subject(names=("Olegario Bittencourt",)))["as_author"] == [
        *range(101, 106),
        202,
    ]
    assert contents(base.database) == before


@pytest.mark.parametrize(
    "given",
    [
        *({"cpfs": (each,)} for each in ("123", "318.604.275-54", "111.111.111-11", f"x{CPF}")),
        *({"emails": (each,)} for each in ("zu", "zu@@acme.example", "zu@acme..example", "a@b.co,c@d.co")),
        *({"phones": (each,)} for each in ("190", "(20) 99555-0142", "48 99555-01423", "48 9955O-01420")),
        {"names": ("  ",)},
    ],
)
def test_a_malformed_identifier_is_refused(given):
    with pytest.raises(KbError, match="bad_identifier"):
        Subject(**given)


def test_one_common_word_is_no_person(loaded):
    with pytest.raises(KbError, match="name_too_common"):
        requests.forget(loaded.database, Subject(names=("Maria",)))


def test_the_commands_count_erase_and_leave_nothing_in_dagsters_logs(base):
    base.load(WITH_HER)
    arguments = ("--name", MISSED, "--cpf", CPF)
    assert "Nothing was changed" in base.kb("forget", *arguments).stdout
    done = base.kb("forget", *arguments, "--yes", "--json")
    assert json.loads(done.stdout)["kinds"] == ["name", "cpf"]
    assert "andoquina" not in done.stdout + done.stderr
    assert traces(base) == set()
    assert base.plan() == []
