"""`kb groups`, and what several groups give together."""

import json

import pytest
from typer.testing import CliRunner

from kb_assets.cli.main import app
from kb_assets.db.queries import queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.serving import groups
from kb_assets.serving.groups import Group

A, B = ["acme"], ["bravo"]


@pytest.mark.parametrize(
    ("mapped", "role", "customers"),
    [
        ([("agent", B), ("agent", A)], "agent", ("acme", "bravo")),
        ([("lead", A), ("lead", B)], "lead", ("acme", "bravo")),
        ([("agent", A), ("agent", None)], "agent", None),
        ([("lead", A), ("agent", None)], "agent", None),
        ([("lead", A), ("agent", B)], "agent", ("acme", "bravo")),
        ([("lead", A + B), ("agent", B)], "lead", ("acme", "bravo")),
        ([("lead", None), ("agent", B)], "lead", None),
        ([("lead", None), ("officer", None), ("agent", A)], "officer", None),
    ],
)
def test_groups_together_give_nothing_that_none_of_them_gives(mapped, role, customers):
    person = groups.combined("ana", [Group("g", *each, None) for each in mapped])
    assert (person.role, person.is_lead, person.customers) == (role, role == "lead", customers)


def test_the_command_maps_lists_refuses_and_removes_and_the_log_has_each_change(history):
    def kb(*arguments):
        environment = history.settings.environment()
        return CliRunner().invoke(app, ["groups", *arguments], env=environment, catch_exceptions=False)

    def person(*member_of):
        with history.database.connect(Role.SERVICE) as service:
            return groups.caller_of(service, "ana", member_of)

    limit = ["--client", " acme ", "--client", "Acme", "--client", "acme"]
    added = kb("add", "Fila", "--agent", *limit)
    assert added.stdout == "People in Fila are agents, and see only Acme, acme.\n"
    assert added.stderr == "No searchable ticket has the customer Acme; its name must match exactly.\n"
    kb("add", "Fila", "--agent", *limit)
    assert "also in Fila" in kb("add", "Chefia", "--lead", "--client", "acme").stderr
    for code, *arguments in (
        ("group_exists", "add", "Fila", "--agent"),
        ("bad_usage", "add", "Fila", "--agent", "--replace", "--client", " "),
        ("bad_usage", "add", "Nova", "--agent", "--client", "acme", "--client", ""),
        ("bad_usage", "add", "Nova"),
        ("bad_usage", "add", "Nova", "--agent", "--lead"),
        ("bad_usage", "add", "Nova", "--officer", "--client", "acme"),
        ("bad_usage", "add", " ", "--agent"),
        ("bad_usage", "add", "No\x00va", "--agent"),
        ("unknown_group", "remove", "fila"),
    ):
        with pytest.raises(KbError, match=code):
            kb(*arguments)
    assert person("Fila", "outro", "\x00").customers == ("Acme", "acme")
    assert person("fila") is person() is None

    kb("add", "Fila", "--lead", "--replace")
    kb("remove", "Chefia")
    listed = json.loads(kb("list", "--json").stdout)
    assert [(each["name"], each["role"], each["customers"]) for each in listed] == [("Fila", "lead", None)]
    assert history.rows(
        "SELECT acao, assunto, cliente FROM servico.registro WHERE acao ~ '^group' ORDER BY id"
    ) == [
        ("group.add_agent", "Fila", "Acme"),
        ("group.add_agent", "Fila", "acme"),
        ("group.add_lead", "Chefia", "acme"),
        ("group.remove", "Fila", None),
        ("group.add_lead", "Fila", None),
        ("group.remove", "Chefia", None),
    ]

    history.rows(queries("intake")["drop_the_demo"])
    assert person("Fila") is None
