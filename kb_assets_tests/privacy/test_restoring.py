"""A restore never widens who sees what, and loses no customer's request."""

import shutil
from types import SimpleNamespace

import pytest

from kb_assets.cleaning.engine.operator_rules import read_rules
from kb_assets.conversation import new_cases, offers, tokens
from kb_assets.db.backup import dump
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.models.spec import Spec
from kb_assets.outbound import outbox
from kb_assets.pipeline.vetor import embedders
from kb_assets.privacy import restoring
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.search.question_cleaner import open_cleaner
from kb_assets.serving import groups, keys
from kb_assets_tests.contents import contents
from kb_assets_tests.conversation.conftest import channel_of
from kb_assets_tests.conversation.talking import Customer
from kb_assets_tests.models import fake_api
from kb_assets_tests.outbound import fake_webhook
from kb_assets_tests.support import HISTORY, on, said, ticket
from kb_assets_tests.web.serving import app_of

OLD_RULES = '[[remove]]\nwords = ["térmica"]\n[[keep]]\nwords = ["suporte@fabrica.example"]\n'
NEW_RULES = '[[remove]]\nwords = ["catraca"]\n'
NOTE = "O desconto combinado é de quarenta por cento."
CHANGES = {
    201: {"confidential": True},
    202: None,
    203: {"client": "bravo"},
    204: {"messages": [said(NOTE, internal=True)]},
    205: {"messages": []},
    206: {"messages": [said(NOTE), said("O funcionário tem diagnóstico de HIV.")]},
    207: {"status": "open"},
    208: {"module": "RH"},
    209: {"confidential": True},
}
SINCE_THEN = [ticket(number, messages=[said(NOTE)]) for number in CHANGES]
SINCE_THEN[-1]["status"] = "open"
BEFORE = [
    *HISTORY,
    *SINCE_THEN,
    ticket(301, "Portaria parada", "A catraca da portaria não lê o crachá."),
    ticket(302, "Contato do fornecedor", "Escreva para suporte@fabrica.example sobre a balança."),
    ticket(303, "Holerite errado", "o holerite de xandoquina quagliotei não abre"),
    ticket(304, "Ponto sem marcação", "A catraca do refeitório não grava o ponto.", status="open"),
    ticket(305, "Atestado recusado", "O funcionário tem diagnóstico de HIV e o atestado não entra."),
    ticket(306, "Estoque negativo", "O saldo do estoque ficou negativo."),
]
NOW = [
    *(each for each in BEFORE if each["id"] not in (*CHANGES, 306)),
    *({**each, **CHANGES[each["id"]]} for each in SINCE_THEN if CHANGES[each["id"]]),
    {**BEFORE[-1], "messages": [said("Refaça o inventário do depósito.")]},
    ticket(401, author={"name": "Xandoquina Quagliotei", "role": "client"}),
]
SERVED = "SELECT chamado FROM pronto.fio UNION SELECT chamado FROM pronto.aberto"
CHOICES = "SELECT (fonte, opcoes, excluidos, sensiveis)::text FROM controle.base"
SHOWN = "SELECT k::text FROM pronto.caso k UNION ALL SELECT a::text FROM pronto.aberto a"


def restore(base, file):
    return restoring.restore(base.database, file, replace=True).counts


def confirm(customer):
    customer.reaches_the_summary()
    customer.clicks("Confirmar")


def caller(base, key):
    with base.database.connect(Role.SERVICE) as service:
        return keys.caller_of(service, key)


def name_of(base):
    return base.column("SELECT current_database()")[0]


@pytest.fixture(scope="module")
def then(server, tmp_path_factory):
    """A base and its backup, with keys, self-service, a waiting case and two conversations in mid-form."""
    with server.base(tmp_path_factory.mktemp("then")) as base:
        base.write_rules(OLD_RULES)
        base.load(BEFORE)
        made = SimpleNamespace(base=base, file=base.file.with_name("then.kbbackup"))
        made.lead, made.gone = keys.add(base.database, "joana", is_lead=True), keys.add(base.database, "saiu")
        made.portal = keys.add(base.database, "portal", "acme")
        for group in ("igual", "estreitado", "removido"):
            groups.add(base.database, group, "lead")
        offers.set_suggestions(base.database, "acme", True)
        with channel_of(base) as channel:
            confirm(Customer(channel, name="entregue"))
            Customer(channel, name="desiste").says("O relatório não abre desde ontem.")
            for name in ("socorrida", "insiste", "espera"):
                Customer(channel, name=name).says("socorro")
            made.token = tokens.mint(channel, "acme", "pagina", made.portal).token
        dump.backup(base.database, made.file)
        yield made


@pytest.fixture
def live(server, tmp_path, then):
    with server.base(tmp_path, name_of(then.base)) as base:
        base.database.create()
        base.write_rules(OLD_RULES)
        yield base


@pytest.fixture(scope="module")
def now(server, tmp_path_factory, then):
    """The same base after a busy week, and its home."""
    with server.base(tmp_path_factory.mktemp("now"), name_of(then.base)) as base:
        base.write_rules(NEW_RULES)
        base.configure(sensitive="exclude", exclude="RH")
        base.load(NOW)
        base.configure(sensitive=None, exclude=None)
        keys.revoke(base.database, "saiu")
        groups.remove(base.database, "removido")
        groups.add(base.database, "estreitado", "agent", ["acme"], replace=True)
        with app_of(base) as app:
            app.put(
                "/v1/tickets/103/retirement", headers={"Authorization": f"Bearer {then.lead}"}
            ).raise_for_status()
        offers.set_suggestions(base.database, "acme", False)
        with channel_of(base) as channel:
            confirm(Customer(channel, name="nova-entregue"))
            with fake_webhook.receiving(base):
                assert outbox.deliver(base.database, new_cases.EVENTS)["delivered"] == 2
            base.configure(webhook_url=None)
            base.rows(
                "UPDATE servico.webhook SET desligado_em = now(); INSERT INTO controle.verificacao "
                "(nome, tipo, gravidade, faixas, avisada) VALUES ('freshness', 'monitor', 'error', ARRAY[''], true)"
            )
            confirm(Customer(channel, name="nova"))
            base.rows(
                "UPDATE servico.alerta SET atendido_em = now() FROM servico.conversa c "
                "WHERE c.id = conversa AND nome = 'socorrida'"
            )
            for name in ("socorrida", "insiste", "tardia"):
                Customer(channel, name=name).send(text="socorro", idempotency_key="de novo")
            Customer(channel, name="desiste").send(text="parar", idempotency_key="sair")
            base.token = tokens.mint(channel, "acme", "pagina", then.portal).token
        base.rows(
            "INSERT INTO servico.gasto SELECT now(), 10, 0.5, 'api.example', 'm' FROM generate_series(1, 2)"
        )
        yield base


@pytest.fixture(scope="module")
def restored(server, tmp_path_factory, then, now):
    """As it is at the moment when it opens, after a first restore that was cut short."""

    def interrupt(database):
        raise KeyboardInterrupt

    with server.base(tmp_path_factory.mktemp("restored"), name_of(now)) as base:
        base.write_rules(NEW_RULES)
        with pytest.raises(KeyboardInterrupt):
            dump.restore(base.database, then.file, replace=True, before_serving=interrupt)
        base.counts = restore(base, then.file)
        yield base


def test_a_revoked_key_stays_revoked_and_the_others_open(restored, then):
    assert caller(restored, then.gone) is None
    assert [caller(restored, key).name for key in (then.lead, then.portal)] == ["joana", "portal"]


def test_groups_are_mapped_as_the_replaced_base_had_them(restored):
    mapped = [group[:3] for group in groups.listing(restored.database)]
    assert mapped == [("estreitado", "agent", ["acme"]), ("igual", "lead", None)]


def test_a_retired_case_stays_retired_and_self_service_off(restored):
    assert 103 not in restored.search("boleto")
    assert restored.column("SELECT cliente FROM servico.autoatendimento") == []


def test_what_was_withdrawn_since_is_in_no_layer_and_the_rest_is_served(restored):
    assert set(restored.column(SERVED)) == {101, 102, 103, 104, 106, 107, 306}
    assert "quarenta" not in restored.dump()
    assert restored.counts["tickets_held"] == len(CHANGES)


def test_the_present_rules_names_and_policy_hold_from_the_first_moment(restored, then):
    for word in ("catraca", "fabrica.example", "xandoquina", "HIV"):
        assert word in str(then.base.column(SHOWN))
        assert word not in str(restored.column(SHOWN))
    with open_cleaner(restored.database) as cleaner:
        assert "xandoquina" not in cleaner.mask("o holerite de xandoquina quagliotei não abre")
    rules = read_rules(restored.settings.rules_file)
    assert ([rule.source for rule in rules.remove], rules.keep) == (["catraca", "termica"], ())


def test_conversations_keep_their_opt_outs_and_their_latest_tokens(restored, then, now):
    with channel_of(restored) as channel:
        assert Customer(channel, name="desiste").send(text="Olá", idempotency_key="volta").route == "rejected"
        assert tokens.caller_of(channel, "pagina", then.token) is None
        assert tokens.caller_of(channel, "pagina", now.token).client == "acme"
        turns = channel.transcript("acme", "nova").turns
    with channel_of(now) as channel:
        assert turns == channel.transcript("acme", "nova").turns


def test_each_alert_is_as_it_was_and_with_its_conversation(restored, now):
    alerts = """SELECT a.id, nome, pedidos, atendido_em
                FROM servico.alerta a LEFT JOIN servico.conversa c ON c.id = conversa ORDER BY 1"""
    assert (restored.rows(alerts), len(now.rows(alerts))) == (now.rows(alerts), 5)


def test_the_ledgers_lose_no_row(restored, now):
    for ledger in ("transferencia", "gasto"):
        rows = f"SELECT t::text FROM servico.{ledger} t ORDER BY 1"
        assert restored.column(rows) == now.column(rows) != []


def test_a_webhook_stays_off_and_is_not_told_of_a_failure_twice(restored):
    assert restored.column("SELECT desligado_em IS NOT NULL FROM servico.webhook") == [True]
    assert restored.column("SELECT nome FROM controle.verificacao WHERE avisada") == ["freshness"]


def test_every_new_case_is_kept_and_delivered_once(restored):
    assert len(restored.column("SELECT id FROM servico.caso_novo")) == 3
    with fake_webhook.receiving(restored) as receiver:
        outbox.deliver(restored.database, new_cases.EVENTS)
    restored.configure(webhook_url=None)
    assert [event["data"]["conversation"] for event in receiver.received] == ["nova"]


def test_the_steps_publish_nothing_withdrawn_and_the_next_load_settles_it(restored, now):
    restored.catch_up()
    assert set(restored.column(SERVED)) == {*range(101, 108), 301, 302, 303, 304, 306}
    assert restored.column(CHOICES) == now.column(CHOICES)
    restored.load(NOW)
    assert sorted(restored.column(SHOWN)) == sorted(
        row.replace("térmica", "[REMOVIDO]") for row in now.column(SHOWN)
    )


def test_an_unchanged_base_and_a_new_home_come_back_whole(live, then, base):
    for each in (live, base):
        assert set(+restore(each, then.file)) <= {"passwords"}
        assert contents(each.database) == contents(then.base.database)
        assert each.settings.rules_file.read_text() == OLD_RULES
        assert caller(each, then.gone).name == "saiu"


@pytest.mark.integration
def test_after_a_mistaken_load_and_a_restore_the_right_load_brings_all_back(live, then):
    live.read(HISTORY[:2], allow_removals=True)
    live.rows("DROP TABLE pronto.caso, servico.opiniao CASCADE")
    done = live.kb("db", "restore", then.file, "--yes")
    assert "wait for `kb load`" in done.stdout, done.stderr
    assert set(live.column(SERVED)) == {101, 102}
    live.load(BEFORE)
    assert sorted(live.column(SHOWN)) == sorted(then.base.column(SHOWN))


def test_the_home_remembers_what_was_taken_back_when_its_database_is_lost(base, then, now):
    shutil.copytree(now.settings.home, base.settings.home)
    restore(base, then.file)
    assert caller(base, then.gone) is None
    assert [group.name for group in groups.listing(base.database)] == ["igual"]
    assert 103 not in base.search("boleto")
    assert not set(base.column(SERVED)) & {*CHANGES, 301, 302, 304, 305}
    assert base.column("SELECT cliente FROM servico.autoatendimento") == []
    assert base.column(CHOICES) == now.column(CHOICES)


def test_what_a_failed_read_withdrew_stays_out_however_often_one_restores(live, then):
    with pytest.raises(KbError, match="too_many_removals"):
        live.read([{**HISTORY[0], "confidential": True}])
    for _ in range(2):
        restore(live, then.file)
        assert set(live.column(SERVED)) == set(then.base.column(SERVED)) - {101}


@pytest.mark.integration
def test_an_erasure_holds_though_only_the_replaced_base_lists_it(live, then):
    requests.forget(live.database, Subject(names=("Xandoquina Quagliotei",)), ["101"], act=True)
    live.settings.erasures_file.unlink()
    assert restore(live, then.file)["erasures"] == 1
    live.catch_up()
    assert set(live.column(SERVED)) == set(then.base.column(SERVED)) - {101}
    assert "xandoquina" not in live.dump().lower()


@pytest.mark.integration
def test_a_customer_who_turned_out_to_be_a_person_keeps_the_pseudonym(live, tmp_path):
    name = "Xandoquina Quagliotei"
    history = [*BEFORE, ticket(402, client=name)]
    live.load(history)
    key = keys.add(live.database, "dela", name)
    dump.backup(live.database, tmp_path / "named.kbbackup")
    assert caller(live, key).client == name
    live.load([*history, NOW[-1]])
    alias = caller(live, key).client
    restore(live, tmp_path / "named.kbbackup")
    assert (
        live.column("SELECT cliente FROM pronto.fio WHERE chamado = 402")
        == [caller(live, key).client]
        == [alias]
        != [name]
    )


@pytest.mark.integration
def test_text_does_not_go_again_to_an_api_that_was_left(live, tmp_path):
    with fake_api.serving() as api:
        live.configure(api_url=api.url, api_key=fake_api.KEY)
        for spec in ("api:text-embedding-3-small", "history"):
            if spec == "history":
                dump.backup(live.database, tmp_path / "api.kbbackup")
            embedders.want(live.database, Spec.parse(spec), chosen=True)
            live.catch_up()
        api.received.clear()
        restore(live, tmp_path / "api.kbbackup")
        assert live.search("boleto")[0] == 103
        live.catch_up()
        assert (live.search("boleto", ranking="vectors")[0], api.received) == (103, [])


@pytest.mark.integration
def test_a_base_that_was_built_again_still_withdraws(base, then):
    base.write_rules(OLD_RULES)
    base.load([{**HISTORY[0], "confidential": True}, *HISTORY[2:]])
    restore(base, then.file)
    assert set(base.column(SERVED)) == {103, 104, 105, 106, 107}


@pytest.mark.integration
def test_another_history_withdraws_nothing_but_its_requests_are_kept(base, then):
    base.write_rules(OLD_RULES)
    base.load([ticket(101, confidential=True), ticket(102, **on("2020-01-01"))])
    keys.add(base.database, "outro-portal", "acme")
    with channel_of(base) as channel:
        confirm(Customer(channel, name="de-outra-base"))
    restore(base, then.file)
    assert set(base.column(SERVED)) == set(then.base.column(SERVED))
    with open_cleaner(base.database) as cleaner:
        assert [case.conversation for case in new_cases.cases(cleaner, None, True)] == [
            "de-outra-base",
            "entregue",
        ]


def test_the_demo_and_a_real_base_do_not_mix(live, then, tmp_path):
    before, demo = contents(live.database), tmp_path / "demo.kbbackup"
    live.rows("INSERT INTO servico.aposentado VALUES (101, 'demo'); UPDATE controle.base SET fonte = 'demo:'")
    dump.backup(live.database, demo)
    restore(live, then.file)
    assert live.column("SELECT chamado FROM servico.aposentado") == []
    with pytest.raises(KbError, match="base_in_use"):
        restore(live, demo)
    assert contents(live.database) == before


def test_rules_that_cannot_be_kept_stop_the_restore_before_any_change(live, then):
    live.write_rules(NEW_RULES)
    live.plan()
    live.write_rules("[[remove")
    with pytest.raises(KbError, match="bad_rules"):
        restore(live, then.file)
    live.settings.rules_file.unlink()
    with pytest.raises(KbError, match="rules_missing"):
        restore(live, then.file)
    assert live.column("SELECT max(versao) FROM controle.regras") == [2]
