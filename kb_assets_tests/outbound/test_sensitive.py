"""Tickets that speak of someone's health: flagged, off the wire by default, and out of `pronto` on request."""

from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets_tests.models.test_api import use
from kb_assets_tests.support import CPF, HISTORY, said, ticket

ILL = ticket(
    201,
    "Afastamento não calcula",
    "A funcionária foi diagnosticada com depressão, CID F32.1, e a folha não desconta.\n"
    + "O lançamento da rubrica zebra continua pendente no fechamento. " * 30,
    messages=[said("Informe a data de retorno e recalcule.")],
)


def test_no_part_of_a_sensitive_ticket_or_question_leaves_until_the_operator_says_so(base, api):
    use(base)
    base.load([*HISTORY, ILL])
    assert base.rows("SELECT id, sensivel FROM controle.chamado WHERE sensivel <> '{}'") == [
        (201, ["health"])
    ]
    answer = base.suggest("afastamento de funcionário diagnosticado com câncer não calcula")
    assert (answer.words_only, answer.suggestions[0].ticket) == ("question_blocked", 201)
    assert not [word for word in ("depressão", "zebra", "câncer") if word in api.everything]
    assert set(base.column("SELECT bloqueio FROM servico.transferencia WHERE chamado = 201")) == {"sensitive"}

    base.configure(sensitive="send")
    base.catch_up()
    assert "zebra" in api.everything


def test_exclude_keeps_it_out_of_pronto_and_is_remembered(base):
    base.load([*HISTORY, ILL])
    base.configure(sensitive="EXCLUDE")
    base.plan()
    assert 201 not in base.search("afastamento")
    base.configure(sensitive=None)
    base.load([*HISTORY, ILL, {**ILL, "id": 202}])
    assert base.column("SELECT max(chamado) FROM pronto.fio") == [106]
    base.configure(sensitive="local")
    base.catch_up()
    assert set(base.search("afastamento", k=2)) == {201, 202}


def test_an_access_request_names_the_recipients(base, api):
    use(base)
    base.load(HISTORY)
    recipients = requests.access(base.database, Subject(cpfs=(CPF,)))["recipients"]
    assert sorted((each["purpose"], each["destination"], each["tickets"]) for each in recipients) == [
        ("evaluation", api.url, [101]),
        ("index", api.url, [101]),
    ]
