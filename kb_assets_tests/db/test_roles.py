"""What each role can and cannot read, tried as the real logins."""

import psycopg
import pytest
from psycopg.errors import InsufficientPrivilege

from kb_assets.db.roles import Role
from kb_assets.search.question import Question
from kb_assets.search.rankings import RANKINGS
from kb_assets.search.searcher import open_searcher

RELATIONS = """
    SELECT nspname || '.' || relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'v', 'm', 'p') AND nspname NOT IN ('pg_catalog', 'information_schema')
"""
BY_TICKET = """
    SELECT table_name FROM information_schema.columns WHERE table_schema = 'pronto' AND column_name = 'chamado'
"""


def allowed(connection, statement):
    try:
        with connection.transaction(force_rollback=True):
            connection.execute(statement)
    except InsufficientPrivilege:
        return False
    return True


@pytest.fixture
def customer(loaded):
    with loaded.database.connect_as_customer("bravo") as connection:
        yield connection


@pytest.mark.parametrize(
    ("role", "schema"),
    [
        (Role.AUDITOR, "limpo"),
        (Role.READER, "pronto"),
        (Role.SERVICE, "servico"),
        (Role.INSPECTOR, "controle"),
    ],
)
def test_a_role_reads_its_own_schema_and_no_other(loaded, role, schema):
    everything = loaded.column(RELATIONS)
    with loaded.database.connect(role) as connection:
        readable = {name for name in everything if allowed(connection, f"SELECT FROM {name}")}
    assert readable == {name for name in everything if name.startswith(f"{schema}.")}


@pytest.mark.parametrize("role", [Role.AUDITOR, Role.READER, Role.SERVICE, Role.INSPECTOR])
def test_a_limited_role_writes_only_what_its_work_needs(loaded, role):
    with loaded.database.connect(role) as connection:
        login = connection.info.user
    writable = loaded.column(
        f"{RELATIONS} AND has_table_privilege(%s, pg_class.oid, 'INSERT, UPDATE, DELETE, TRUNCATE')", [login]
    )
    ledgers = ["gasto", "transferencia"]
    serving = ["pergunta", "opiniao", "aposentado", "resposta", "conversa", "turno", "caso_novo", "entrega"]
    serving += ["artigo", "publico", "vetor_do_artigo", "sessao"]
    serving += [f"whatsapp_{name}" for name in ("contato", "entrada", "saida", "devida", "conversa", "visto")]
    own = {Role.AUDITOR: ledgers, Role.SERVICE: ledgers + serving}
    assert set(writable) == {f"servico.{name}" for name in own.get(role, [])}


def test_a_customer_reads_no_statistics_vocabulary_or_other_layer(loaded, customer):
    readable = {name for name in loaded.column(RELATIONS) if allowed(customer, f"SELECT FROM {name}")}
    served = ("fio", "caso", "vetor", "ligacao", "modelo", "aberto", "sugestao", "cartao", "artigo")
    assert readable == {f"pronto.{name}" for name in served}
    assert (
        customer.execute(
            "SELECT FROM pg_stats WHERE tablename IN ('fio', 'caso', 'radical', 'ocorrencia')"
        ).fetchall()
        == []
    )


def test_every_pronto_row_that_names_a_ticket_is_under_row_level_security(loaded):
    secured = loaded.column(
        "SELECT relname FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND attname = 'cliente' "
        "WHERE relnamespace = 'pronto'::regnamespace AND relrowsecurity"
    )
    assert sorted(secured) == sorted(loaded.column(BY_TICKET))


def test_every_table_of_tickets_that_a_customer_reads_has_a_policy_for_the_sensitive_ones(loaded, customer):
    readable = {name for name in loaded.column(BY_TICKET) if allowed(customer, f"SELECT FROM pronto.{name}")}
    restricted = loaded.column("SELECT tablename FROM pg_policies WHERE permissive = 'RESTRICTIVE'")
    assert readable and readable <= set(restricted), "See the policies in docs/examples/resumo.sql."


@pytest.mark.parametrize("table", ["fio", "caso", "vetor"])
def test_a_customer_sees_its_own_rows_only(customer, table):
    assert set(customer.all(int, f"SELECT chamado FROM pronto.{table}")) == {103, 104}


def test_a_customer_sees_no_link_to_another_customers_ticket(loaded, customer):
    links = "SELECT chamado, alvo FROM pronto.ligacao ORDER BY 1"
    assert loaded.rows(links) == [(104, 101), (106, 102)]
    assert customer.execute(links).fetchall() == []
    with loaded.database.connect_as_customer("acme") as acme:
        assert acme.execute(links).fetchall() == [(106, 102)]


@pytest.mark.parametrize(
    "attempt",
    [
        "SET ROLE {reader}",
        "SET ROLE kb_job",
        "SET SESSION AUTHORIZATION {reader}",
        "SET row_security = off",
        "SET kb.cliente = 'acme'",
        "SET search_path = pg_temp, pronto",
        "CREATE TEMPORARY TABLE login (nome name, cliente text)",
        "CREATE FUNCTION public.spy(text) RETURNS boolean LANGUAGE sql AS 'SELECT true'",
        "UPDATE acesso.login SET cliente = 'acme'",
        "ALTER TABLE pronto.fio DISABLE ROW LEVEL SECURITY",
    ],
)
def test_a_customer_cannot_widen_its_scope_with_its_own_sql(loaded, customer, attempt):
    with loaded.database.connect(Role.READER) as staff:
        reader = staff.info.user
    seen = set()
    for statement in (
        attempt.format(reader=reader),
        "SELECT chamado FROM pronto.fio",
        "SELECT chamado FROM pronto.buscar_bm25(pronto.lexemas('nota férias boleto'), 50, '{}', 50, '2000-01-01')",
        "SELECT chamado FROM pronto.modelo, pronto.cossenos(nome, array_fill(1, ARRAY[256])::public.halfvec, '{101}')",
        "SELECT chamado FROM pronto.modelo, pronto.buscar_vetor(nome, array_fill(1, ARRAY[256])::public.halfvec)",
        "SELECT chamado FROM pronto.buscar_palavra('nota férias boleto impressora')",
    ):
        try:
            cursor = customer.execute(statement)
        except InsufficientPrivilege:
            continue
        seen |= {row[0] for row in cursor} if cursor.description is not None else set()
    assert seen == {103, 104}


@pytest.mark.parametrize("wanted", ["acme", "x' OR true OR '' = '"])
def test_a_filter_only_narrows_a_customers_scope(customer, wanted):
    statement = (
        "SELECT * FROM pronto.buscar_palavra('nota férias', 50, jsonb_build_object('cliente', %s::text))"
    )
    assert customer.execute(statement, [wanted]).fetchall() == []


@pytest.mark.parametrize("ranking", RANKINGS)
def test_a_customers_search_stays_in_its_own_tickets(loaded, customer, ranking):
    with open_searcher(loaded.database, customer) as searcher:
        answer = searcher.suggest(Question(text="nota fiscal rejeitada por duplicidade"), ranking=ranking)
    assert answer.suggestions[0].ticket == 104
    assert {case.client for case in answer.suggestions} == {"bravo"}
    assert not any(case.duplicates or "citado" in str(case.why) for case in answer.suggestions)


def test_a_customer_cannot_tell_from_a_score_that_another_uses_a_word(customer):
    weights = "SELECT peso, idf, eh_raro, eh_conhecido FROM pronto.pesos_entre(pronto.lexemas(%s), '{101, 102, 103}')"
    anothers, nobodys = (
        customer.execute(weights, [f"boleto {word}"]).fetchall() for word in ("rubrica", "xpto")
    )
    assert anothers == nobodys
    assert [is_known for *_, is_known in anothers] == [False, True]


def test_a_ticket_without_a_customer_is_for_staff_only(loaded):
    assert loaded.search("impressora de etiquetas")[0] == 105
    with loaded.database.connect_as_customer("") as nobody:
        assert nobody.execute("SELECT FROM pronto.fio").fetchall() == []


def test_a_login_of_one_base_cannot_enter_another(loaded, base):
    base.database.create()
    with loaded.database.connect(Role.READER) as reader, base.database.connect(Role.JOB) as other:
        login = {"host": reader.info.host, "user": reader.info.user, "password": reader.info.password}
        for name in (other.info.dbname, "postgres"):
            with pytest.raises(psycopg.OperationalError, match="permission denied"):
                psycopg.connect(dbname=name, **login)
