"""The report's figures add up, its codes have Portuguese, and the officer gets it without a shell."""

import ast
import re
from pathlib import Path

import pytest

import kb_assets
from kb_assets.db.queries import queries
from kb_assets.db.roles import Role
from kb_assets.db.schema import SCHEMAS
from kb_assets.files import SHIPPED
from kb_assets.outbound.passage import Purpose
from kb_assets.pipeline import withdrawal
from kb_assets.privacy import report
from kb_assets.privacy.audit.sample import ERRORS
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.privacy.officer.runner import carry_out
from kb_assets.privacy.report_page import WORDS, as_document, render
from kb_assets.settings import SensitivePolicy
from kb_assets_tests.support import CPF, on, ticket
from kb_assets_tests.web.serving import app_of, bearer

PACKAGE = Path(kb_assets.__file__).parent
EVERY_IDENTIFIER = Subject(("Ana Reis",), (CPF,), ("ana@acme.example",), ("11 98765-4321",))
ILL = "O funcionário tem diagnóstico de HIV e o atestado não entra."
MESSY = [
    *(ticket(number, key=f"SUP-{number}") for number in range(1, 12)),
    ticket(12, description=ILL),
    ticket(20, confidential=True),
    ticket(21, status="rejected"),
    ticket(22, client=None),
    ticket(23, **on("2020-01-01")),
    ticket(24, module="RH"),
    ticket(25, status="vaporizado", client=None),
    ticket(26, opened_at="anteontem"),
    *(ticket(number, status="open") for number in (30, 31, 32)),
    ticket(33, status="vaporizado"),
    ticket(34, description=ILL, status="open"),
    ticket(35, "", "Bom dia! Obrigado.", status="open"),
]
STATES = {
    "searchable": 2, "open": 6, "held": 1, "reported": 1, "retired": 1, "sensitive": 1, "range_barred": 1,
    "confidential": 1, "not_closed": 1, "no_customer": 1, "before_cutoff": 1, "left_out": 1, "unknown_status": 1,
    "quarantined": 1, "absent": 1, "erased": 1, "restored": 1, "stale": 1, "waiting": 1,
}  # fmt: skip


@pytest.fixture(scope="module")
def messy(server, tmp_path_factory):
    """A base with a ticket in every state at once, and some with two reasons to be out of search."""
    with server.base(tmp_path_factory.mktemp("messy")) as base:
        base.configure(sensitive="exclude", customers_only=True, cutoff_date="2023-01-01", exclude="RH")
        base.load(MESSY, until="vetor/modelo")
        base.read([each for each in MESSY if each["id"] != 9], allow_removals=True)
        requests.forget(base.database, Subject(), ["10"], act=True)
        with base.database.connect(Role.JOB) as job:
            withdrawal.withdraw(job, [3, 4, 6, 7, 8])
            job.execute(queries("open_tickets")["withdraw"], {"ids": [31, 32]})
            withdrawal.remove(job, [11])
        base.rows("""
            INSERT INTO servico.aposentado VALUES (4, 'lia'), (5, 'lia'), (9, 'lia');
            UPDATE controle.chamado SET retido = true, etapa = 'auditado' WHERE id IN (3, 4);
            INSERT INTO controle.suspeita VALUES (4, 'titulo', 0, 'email', 'a', 0);
            INSERT INTO servico.relato (chamado) VALUES (4), (9), (33);
            UPDATE controle.chamado SET sensivel = '{health}' WHERE id = 3;
            INSERT INTO controle.suspeita VALUES (3, 'chave', 0, 'cpf', '9', 0), (3, 'titulo', 0, 'email', 'a', 0);
            UPDATE controle.chamado SET etapa = 'auditado' WHERE id = 6;
            UPDATE controle.chamado SET etapa = 'mascarado', expirado_em = now(), resumo = NULL WHERE id = 7;
            UPDATE controle.chamado SET etapa = 'extraido' WHERE id IN (2, 8);
            UPDATE controle.chamado SET etapa = NULL, fora = 'restored' WHERE id = 11;
            UPDATE controle.aberto SET retido = 'cpf', regras = 1 WHERE id = 31""")
        yield base


def sums_in(html):
    """The rows of each table that has a total, as their class, text and number."""
    row = r'<tr(?: class="(\w+)")?><td>([^<]+)</td><td>(\d+)</td>'
    tables = re.findall(r'<table class="sums">.*?</table>', html, re.DOTALL)
    return [[(kind, text, int(count)) for kind, text, count in re.findall(row, table)] for table in tables]


def test_every_ticket_that_was_read_is_in_exactly_one_row(messy):
    facts = report.gather(messy.database)
    assert facts["states"] == STATES
    assert facts["open_states"] == dict.fromkeys(WORDS["open_state"], 1)
    html = render(facts, messy.settings.timezone)
    read, still_open = sums_in(html)
    assert [row[1:] for row in read if row[0] != "part"] == [
        ("Na busca", 2),
        ("Abertos, à espera de solução", 6),
        ("Na base, mas fora da busca", 7),
        ("Fora da base", 10),
        ("Total de chamados lidos", len(MESSY)),
    ]
    assert 2 + 6 + sum(count for kind, _, count in read if kind == "part") == len(MESSY)
    assert [count for *_, count in still_open] == [1, 1, 1, 1, 1, 1, 6]
    assert facts["flow"]["pronto"] == STATES["searchable"] + STATES["retired"]
    text = " ".join(html.split())
    assert "relatado pela equipe: 1. Chamados: SUP-4." in text
    assert "suspeita da auditoria: 1. Chamados: 3." in text  # Its key is itself suspect.
    assert "abertos retidas por vazamento relatado pela equipe: 1." in text


def test_a_change_in_the_middle_of_a_report_is_in_none_of_its_figures(history, monkeypatch):
    def meanwhile(inspector, read=report.granted_readers):
        history.rows("UPDATE controle.chamado SET servido = false; DELETE FROM pronto.fio")
        return read(inspector)

    monkeypatch.setattr(report, "granted_readers", meanwhile)
    facts = report.gather(history.database)
    assert facts["states"]["searchable"] == facts["flow"]["pronto"] == 6
    assert facts["models"][0]["chunks"] >= 6


def nodes_in(pattern):
    return [node for file in PACKAGE.glob(pattern) for node in ast.walk(ast.parse(file.read_text("utf-8")))]


def codes_in(*nodes):
    values = (each.value for node in nodes for each in ast.walk(node) if isinstance(each, ast.Constant))
    return {value for value in values if isinstance(value, str) and re.fullmatch(r"[a-z][a-z_]+", value)}


def first_arguments(pattern, name):
    calls = [node for node in nodes_in(pattern) if isinstance(node, ast.Call) and node.args]
    return codes_in(*(call.args[0] for call in calls if getattr(call.func, "id", None) == name))


def returned(pattern):
    return codes_in(*(node for node in nodes_in(pattern) if isinstance(node, ast.Return)))


def erasure_counts():
    """The names that the erasure's modules put into `counts`, or return as `Counts`."""
    found = set()
    for node in nodes_in("privacy/erasure/*.py"):
        match node:
            case ast.Subscript(value=ast.Name(id="counts")) | ast.Assign(targets=[ast.Name(id="_COUNTED")]):
                found |= codes_in(node)
            case ast.Assign(targets=[ast.Name(id="counts")], value=ast.Dict(keys=keys)) if all(keys):
                found |= codes_in(*keys)
            case ast.AugAssign(target=ast.Name(id="counts")):
                found |= codes_in(node)
            case ast.Dict(keys=[None, *keys], values=[ast.Name(id="counts"), *_]):
                found |= codes_in(*keys)
            case ast.Call(func=ast.Attribute(value=ast.Name(id="counts"), attr="update")):
                found |= {keyword.arg for keyword in node.keywords}
            case ast.FunctionDef(returns=ast.Name(id="Counts")):
                found |= codes_in(*(each for each in ast.walk(node) if isinstance(each, ast.Return)))
    return found


def reasons_out_of_the_base():
    statements = "\n".join(file.read_text("utf-8") for file in (SHIPPED / "sql" / "queries").glob("*.sql"))
    in_sql = re.findall(r"\bfora = '(\w+)'|INTO lido \(id, fora\)\s+SELECT [^']+'(\w+)'", statements)
    (excludes,) = [n for n in nodes_in("pipeline/bruto/scope.py") if getattr(n, "name", "") == "excludes"]
    return {"restored", *map("".join, in_sql), *codes_in(excludes)} - {"closed"}


def outcomes_of(statement):
    return set(re.findall(r"(?:THEN|ELSE) '(\w+)'", queries("report")[statement]))


CODES = {
    "layer": lambda: set(SCHEMAS),
    "reader": lambda: {"customer", *(role.name.lower() for role in Role)},
    "error": lambda: set(ERRORS),
    "policy": lambda: set(SensitivePolicy.__args__),
    "purpose": lambda: set(Purpose),
    "state": lambda: outcomes_of("states") - {"searchable", "open"},
    "open_state": lambda: outcomes_of("open_states"),
    "excluded": reasons_out_of_the_base,
    "category": lambda: first_arguments("cleaning/lang/*/*.py", "Rule"),
    "detector": lambda: first_arguments("cleaning/audit/*.py", "Hit") | returned("cleaning/audit/numbers.py"),
    "erasure": lambda: {"ticket", *erasure_counts(), *EVERY_IDENTIFIER.kinds},
}


@pytest.mark.parametrize("subject", CODES)
def test_the_codes_in_the_source_are_those_that_have_portuguese(subject):
    assert CODES[subject]() == WORDS[subject].keys()


def test_the_officer_asks_for_it_and_gets_what_the_command_writes(history):
    dpo, path = bearer(history, "dpo", is_officer=True), "/v1/privacy/report"
    with app_of(history) as app:
        assert app.get(path, headers=dpo).json() == {"report": None, "waiting": None}
        for searchable in (6, 5):
            asked, again = (app.post(path, headers=dpo) for _ in range(2))
            assert (asked.status_code, asked.json()) == (202, again.json())
            assert app.get(path, headers=dpo).json()["waiting"] == asked.json()
            assert carry_out(history.database) == {"requests_done": 1, "requests_failed": 0}
            latest = app.get(path, headers=dpo).json()
            body = latest["report"]["body"]
            assert (sums_in(body)[0][0][2], latest["waiting"]) == (searchable, None)
            history.rows("INSERT INTO servico.aposentado VALUES (101, 'lia') ON CONFLICT DO NOTHING")
        assert latest["report"]["document"] == as_document(body)
        assert history.column("SELECT corpo FROM servico.relatorio") == [body]
        requests.forget(history.database, Subject(), ["105"], act=True)
        assert app.get(path, headers=dpo).json()["report"] is None
