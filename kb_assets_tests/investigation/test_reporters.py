"""One person's batch is one observation, and who that person is stays in the base."""

import psycopg
import pytest

from kb_assets.db.roles import Role
from kb_assets.investigation import watch
from kb_assets.investigation.conclusion import advice_for, is_high_impact
from kb_assets.investigation.core.belief import belief_of, leader
from kb_assets.investigation.core.protocols import Precedent
from kb_assets.investigation.core.trail import Hypothesis
from kb_assets.pipeline import source_watch
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.ticket import Ticket
from kb_assets_tests.investigation.asking import spike
from kb_assets_tests.investigation.conftest import INCIDENT, TICKETS
from kb_assets_tests.investigation.memory import MemoryDesk, examine
from kb_assets_tests.investigation.weeks import ERROR, UNTIL, filed, history, incident
from kb_assets_tests.support import AGENT, CLIENT, said, ticket

FOLHA = {"module": "folha", "term": "ZX-4471"}
TESTER = {"name": "Xandoquina Quagliotei", "login": "xquagliotei", "role": "agent"}
ROBOT = {"login": "integracao"}


def by(author, tickets):
    return [each | {"author": author} for each in tickets]


def by_many(tickets):
    return [each | {"author": {"login": f"{each['client']}{each['id'] % 5}"}} for each in tickets]


USUAL = by_many(history(26, 24) + filed(24))


def best_of(tickets, approved=()):
    return leader(belief_of(examine(MemoryDesk(tickets), UNTIL, approved)))


@pytest.mark.parametrize(
    "batch",
    [
        by(TESTER, incident()),
        by(TESTER, incident(version="10.2")),
        by(TESTER, incident()) + by_many(filed(2, says=ERROR, module="folha")),
        by(TESTER, incident()) + by({"login": "colega"}, filed(4, says=ERROR, module="folha")),
        by(TESTER, filed(30, seed=1, module="estoque")),
        by(TESTER, filed(20, seed=1, client="delta")),
        by(TESTER, incident() + incident(ago=15)),
        by(USUAL[0]["author"], incident()),
    ],
)
def test_a_batch_is_named_as_one_reporters_and_earns_only_its_rise(batch):
    best = best_of(USUAL + batch, [Precedent(1, Hypothesis(factors=FOLHA, terms=["ZX-4471"]))])
    assert (best.confidence, best.hypothesis.is_one_reporters) == (0.35, True)
    assert advice_for(best.hypothesis) in ("ask_reporter", "review_customer")
    assert not is_high_impact(best.hypothesis)


@pytest.mark.parametrize(
    "batch",
    [
        filed(60, seed=1, says="Aparece QY-9002.", module="estoque"),
        filed(40, seed=1, module="folha"),
        filed(40, seed=1, says=ERROR, module="folha"),
        incident(ago=15),
    ],
)
def test_a_batch_neither_hides_an_incident_nor_is_its_precedent(batch):
    best = best_of(USUAL + by_many(incident()) + by(TESTER, batch))
    assert (best.hypothesis.factors, best.confidence) == (FOLHA, 0.8)


@pytest.mark.parametrize("client", [{}, {"client": None}])
@pytest.mark.parametrize(
    "desk",
    [
        by(ROBOT, USUAL + incident()),
        by(None, USUAL + incident()),
        USUAL[::2] + by(ROBOT, USUAL[1::2] + incident()),
        USUAL[:-24] + by(ROBOT, USUAL[-24:] + incident()),
        USUAL + by_many(incident()),
    ],
    ids=["one account", "no author", "a robot beside people", "a robot since this week", "people"],
)
def test_an_incident_is_found_whoever_passes_the_tickets_on(desk, client):
    best = best_of([each | client for each in desk])
    assert (best.hypothesis.factors, best.confidence) == (FOLHA, 0.8)


@pytest.mark.parametrize(
    ("fields", "login"),
    [
        ({"messages": [said("Veja.")]}, CLIENT["login"]),
        ({"author": None, "description": "", "messages": [said("Não abre.")]}, AGENT["login"]),
        ({"author": {"role": "client"}, "messages": [said("Ainda não abre.", CLIENT)]}, CLIENT["login"]),
        ({"author": None, "messages": [said("Reinicie.")]}, None),
    ],
)
def test_the_reporter_is_the_author_or_whoever_wrote_the_opening(fields, login):
    reporter = Ticket.model_validate(ticket(1, **fields)).reporter
    assert (reporter and reporter.login) == login


def test_a_reporter_is_counted_by_a_hash_that_no_login_reads_and_erasure_takes(desk):
    ids, others = [each["id"] for each in INCIDENT], [each for each in TICKETS if each not in INCIDENT]
    assert watch.new_spike(desk.database)
    # An earlier release stored no reporters, and its migration asks for a whole read.
    desk.load(others + by(TESTER, INCIDENT))
    desk.rows("DELETE FROM acesso.relator; UPDATE controle.base SET conferida_em = NULL")
    with desk.database.connect(Role.JOB) as job:
        assert source_watch.new_mark(job, desk.settings, None)[0]
    desk.load(others + by(TESTER, INCIDENT))

    shown = spike(desk)
    assert "One reporter opened them all" in shown.cause.summary and not shown.advice.high_impact
    assert not watch.new_spike(desk.database)
    (hashed,) = desk.column("SELECT DISTINCT resumo FROM acesso.relator WHERE chamado = ANY (%s)", [ids])
    assert str(hashed) not in repr(shown) + desk.dump("--exclude-table=acesso.relator")
    for role in (Role.READER, Role.SERVICE, Role.INSPECTOR, Role.AUDITOR):
        for table in ("relator", "chave_dos_relatores"):
            with desk.database.connect(role) as login, pytest.raises(psycopg.errors.InsufficientPrivilege):
                login.execute(f"SELECT FROM acesso.{table}")

    asked = "SELECT chamado, relator FROM pronto.relatores(%s::bigint[])"
    for client in ("acme", "delta"):
        own = [each["id"] for each in INCIDENT if each["client"] == client]
        with desk.database.connect_as_customer(client) as login:
            assert dict(login.all(tuple[int, int], asked, [ids])) == dict.fromkeys(own, min(own))

    requests.forget(desk.database, Subject(names=(TESTER["name"],)), [], act=True)
    assert desk.column("SELECT chamado FROM acesso.relator ORDER BY 1") == [1, 2]
    desk.read(others + by(TESTER, INCIDENT))
    assert desk.column("SELECT chamado FROM acesso.relator ORDER BY 1") == [1, 2]


def test_a_robots_tickets_and_the_chats_have_no_reporter(desk):
    robots = ticket(3, status="open", author={"login": "monitor", "role": "system"})
    desk.read([*TICKETS, robots])
    assert desk.column("SELECT chamado FROM acesso.relator ORDER BY 1") == [1, 2]
    desk.rows(
        "INSERT INTO servico.caso_novo (id, cliente, conversa, referencia, campos, propostos, numero) "
        "VALUES (gen_random_uuid(), 'acme', 'c', '', '{}', '{}', 'SUP-2')"
    )
    assert desk.column("SELECT chamado FROM pronto.relatores('{1,2,3}')") == [1]
