"""`kb forget` and `kb subject`: the person goes from every store, and stays gone."""

import json

import pytest

from kb_assets.db.backup import dump as backup
from kb_assets.errors import KbError
from kb_assets.privacy.erasure import removal, requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.serving import keys
from kb_assets_tests.contents import contents
from kb_assets_tests.privacy.people import HER, MENTIONS, MISSED, WITH_HER, forget, traces
from kb_assets_tests.support import CLIENT, CPF, HISTORY, said, ticket

EVERYTHING = {"xandoquin", "quagliot", "cpf", "vocabulary"}


def test_a_cpf_and_a_missed_name_stay_gone_after_a_reload_new_rules_and_a_restore(with_her, tmp_path):
    assert set(with_her.search("xandoquina", ranking="bm25")) == {201, 203}
    assert traces(with_her) == EVERYTHING
    backup.backup(with_her.database, tmp_path / "older.backup")

    receipt = requests.forget(with_her.database, HER, act=True)
    assert traces(with_her) == set()
    assert (receipt["counts"]["tickets"], receipt["counts"]["tickets_where_it_was_visible"]) == (4, 3)
    assert not [word for word in ("andoquina", "318") if word in str({**receipt, "receipt": 0, "at": 0})]
    with_her.catch_up()
    assert (
        with_her.suggest("holerite não abre").suggestions[0].excerpt.startswith("o holerite de [PESSOA] não")
    )

    changed = [{**each, "title": f"{each['title']} de novo"} for each in WITH_HER]
    new = ticket(
        204, "Vale negado", "XANDOQUINA  QUAGLIÔTEI, 318 604 275 53, ficou sem vale", author={"name": MISSED}
    )
    with_her.load([*changed, new])
    with_her.write_rules('[[remove]]\nwords = ["catraca"]\n')
    with_her.catch_up()
    assert traces(with_her) == set()
    assert with_her.search("vale negado")[0] == 204

    seen = []

    def before_serving(restored):
        seen.append((requests.reapply(restored), traces(with_her, restored)))

    backup.restore(with_her.database, tmp_path / "older.backup", replace=True, before_serving=before_serving)
    assert seen == [(1, set())]
    with_her.catch_up()
    assert traces(with_her) == set()
    assert with_her.search("holerite")[0] == 201


def test_without_yes_it_only_counts(with_her):
    before = contents(with_her.database)
    preview = requests.forget(with_her.database, HER)
    assert (preview["receipt"], contents(with_her.database)) == (None, before)
    assert not with_her.settings.erasures_file.exists()
    assert forget(with_her, HER)["counts"] == preview["counts"]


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


def test_an_erased_ticket_never_comes_back(history):
    assert forget(history, tickets=["sup-101", "107"])["counts"]["tickets_removed"] == 2
    counts = history.load([{**each, "status": "closed"} for each in HISTORY])
    assert counts["excluded_erased"] == 2
    assert not [word for word in ("quasar", "539", "almoxarifado") if f" {word}" in history.dump()]
    assert history.rows("SELECT FROM pronto.ligacao WHERE alvo = 101") == []


def test_a_question_loses_an_erased_name_too(with_her):
    forget(with_her, HER)
    assert (
        with_her.suggest("o ponto de xandoquina quagliotei duplica").question == "o ponto de [PESSOA] duplica"
    )


def test_an_erasure_that_was_cut_short_is_finished_by_the_next_plan(with_her, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(removal, "forget_statistics", lambda job: 1 / 0)
        requests.forget(with_her.database, HER, act=True)
    assert traces(with_her) == EVERYTHING
    with_her.catch_up()
    assert traces(with_her) == set()


def test_an_erasure_that_a_read_overtook_is_still_finished(with_her, monkeypatch):
    cleanings = "SELECT FROM controle.limpeza WHERE chamado = 105"
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(removal, "forget_statistics", lambda job: 1 / 0)
        requests.forget(with_her.database, HER, ["105"], act=True)
    assert with_her.rows(cleanings)
    with_her.read([{**each, "version": "11"} for each in WITH_HER])
    with_her.plan()
    assert (traces(with_her), with_her.rows(cleanings)) == (set(), [])


def test_without_its_key_the_list_stops_a_load_rather_than_be_ignored(with_her):
    forget(with_her, HER)
    with pytest.raises(KbError, match="key_not_lost"):
        requests.abandon_list(with_her.database)
    key = with_her.settings.key_file.read_text()
    assert key not in with_her.dump()
    with_her.settings.key_file.unlink()
    with pytest.raises(KbError, match="erasure_key_missing"):
        with_her.load(WITH_HER)
    with pytest.raises(KbError, match="erasure_key_missing"):
        with_her.search("holerite")
    with_her.configure(erasure_key=key)
    assert with_her.load(WITH_HER)["changed"] == 0
    with_her.configure(erasure_key=None)
    assert requests.abandon_list(with_her.database) == 1
    assert with_her.load(WITH_HER)["changed"] == 0


def test_a_customer_who_is_the_person_gets_a_pseudonym(base, monkeypatch):
    monkeypatch.setattr("kb_assets.privacy.erasure.mentions._BATCH", 1)
    hers = [ticket(n, client=MISSED, messages=[said(f"Refaça o passo {n}.")]) for n in (201, 202, 203)]
    base.load([*HISTORY, *hers[:2]])
    for _ in range(2):  # The second time, the pseudonym has its login already.
        keys.add(base.database, MISSED, client=MISSED)
        forget(base, HER)
        assert traces(base) == set()
    base.load([*HISTORY, *hers])
    assert traces(base) == set()
    assert len(base.column("SELECT DISTINCT cliente FROM pronto.fio WHERE chamado > 200")) == 1


def test_a_backup_from_before_the_key_was_lost_can_be_restored(with_her, tmp_path):
    forget(with_her, tickets=["105"])
    backup.backup(with_her.database, tmp_path / "older.backup")
    with_her.settings.key_file.unlink()
    requests.abandon_list(with_her.database)
    forget(with_her, HER)
    backup.restore(
        with_her.database, tmp_path / "older.backup", replace=True, before_serving=requests.reapply
    )
    assert traces(with_her) == set()


def test_she_does_not_return_to_the_directory_under_another_spelling(with_her):
    forget(with_her, HER)
    authors = [
        {"name": "Quagliotei, Xandoquina", "login": "u77"},
        {"email": "xandoquina.quagliotei@acme.example"},
    ]
    with_her.load([*WITH_HER, *(ticket(300 + n, author=author) for n, author in enumerate(authors))])
    assert traces(with_her) == set()


def test_the_vocabulary_loses_a_name_that_the_source_dropped_first(base):
    others = [ticket(400 + n, f"Assunto {n}") for n in range(12)]
    base.load([*HISTORY[1:], *others, MENTIONS[0]])
    base.load([*HISTORY[1:], *others, {**MENTIONS[0], "description": "O holerite não abre."}])
    assert traces(base) == {"vocabulary"}
    forget(base, HER)
    assert traces(base) == set()


def test_an_erasure_tried_on_the_demo_does_not_reach_the_real_history(history):
    history.rows("UPDATE controle.base SET fonte = 'demo:'")
    forget(history, tickets=["101"])
    history.load(HISTORY)
    assert history.search("rejeição 539")[0] == 101


def test_an_access_request_names_tickets_and_changes_nothing(with_her):
    before = contents(with_her.database)
    found = requests.access(with_her.database, HER)
    assert (found["tickets"], found["as_author"]) == ([101, 201, 202, 203], [])
    assert {each["customer"]: each["tickets"] for each in found["readers"]} == {
        "acme": [101, 201, 202],
        "bravo": [203],
    }
    assert requests.access(with_her.database, Subject(names=("Olegario Bittencourt",)))["as_author"] == [
        *range(101, 106),
        202,
    ]
    assert contents(with_her.database) == before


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


@pytest.mark.integration
def test_the_commands_count_erase_and_leave_nothing_in_dagsters_logs(with_her):
    arguments = ("--name", MISSED, "--cpf", CPF)
    assert "Nothing was changed" in with_her.kb("forget", *arguments).stdout
    done = with_her.kb("forget", *arguments, "--yes", "--json")
    assert json.loads(done.stdout)["kinds"] == ["name", "cpf"]
    logged = with_her.rows("SELECT papel, acao, assunto FROM servico.registro")
    assert logged == [("operator", "erasure.run", json.loads(done.stdout)["receipt"])]
    assert "andoquina" not in done.stdout + done.stderr
    assert traces(with_her) == set()
    assert with_her.plan() == []
