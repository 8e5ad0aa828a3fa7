"""Each helpdesk's export loads with no column map. The headers are the vendors'; the tickets are invented."""

from datetime import UTC, datetime

import pytest

from kb_assets.errors import KbError
from kb_assets.ticket import id_of
from kb_assets_tests.sources.spreadsheets import read, source_fixture  # noqa: F401

OPENED, CLOSED = "2025-02-03 09:05:00", "2025-02-04 11:05:00"
JIRA_ROW = (
    "Boleto vencido,SUP-7,10100,Tarefa,Entregue,{done},Portal,{verdict},Caio Brandão,5b10ac8d82e05b22cc7d4ef5,"
    "Marina Teixeira,qm:0000-4000-8000-00000001459,03/{feb}/25 9:05 AM,04/{feb}/25 11:05 AM,a,b,,SUP-8,Aurora"
)
JIRA = (
    "Summary,Issue key,Issue id,Issue Type,Status,Status Category,Project name,Resolution,Assignee,Assignee Id,"
    "Reporter,Reporter Id,Created,Resolved,Components,Components,Security Level,Inward issue link (Duplicate),"
    "Custom field (Organizations)",
    JIRA_ROW.format(done="Done", verdict="Won't Do", feb="Feb"),
)
JIRA_PT = (
    "Resumo,Chave da item,ID da item,Tipo de item,Status,Categoria do status,Nome do projeto,Resolução,Responsável,"
    "ID do responsável,Relator,ID do relator,Criado,Resolvido,Componentes,Componentes,Nível de Segurança,"
    "Link de item interno (Duplicate),Campo personalizado (Organizations)",
    JIRA_ROW.format(done="Itens concluídos", verdict="Fora do contrato", feb="fev"),
)
MOVIDESK = (
    "Número;Tipo;Assunto;Aberto em;Resolvido em;Status;Cliente (Completo);Responsável;Responsável: Equipe",
    "10100;Público;Boleto vencido;03/02/2025 09:05;04/02/2025 11:05;Resolvido;Aurora » Marina Teixeira;"
    "Caio Brandão;N1",
)
OTRS_ROW = (
    f"10100;{OPENED};{CLOSED};{{}};Suporte;unlock;cbrandao;Caio;Brandão;Aurora;Marina Teixeira;Boleto vencido"
)
OTRS = (
    "Ticket Number;Created;Closed;State;Queue;Lock;Owner;UserFirstname;UserLastname;CustomerID;Customer Name;Subject",
    OTRS_ROW.format("closed successful"),
)
EXPORTS = {
    "jira": JIRA,
    "jira pt": JIRA_PT,
    "movidesk": MOVIDESK,
    "otrs": OTRS,
    "otrs pt": (
        "Número do Chamado;Criado;Fechado;Estado;Fila;Bloquear;Proprietário;PrimeiroNome;ÚltimoNome;ID do Cliente;"
        "Nome do Cliente;Assunto",
        OTRS_ROW.format("fechado com êxito"),
    ),
    "zendesk": (
        "Summation column,Id,Requester,Requester external id,Assignee,Subject,Status,Created at,Organization,"
        "Solved at,Resolution time",
        f"1,10100,Marina Teixeira,77,Caio Brandão,Boleto vencido,Solved,{OPENED},Aurora,{CLOSED},26",
    ),
    "freshdesk": (
        "Ticket ID,Subject,Status,Agent,Created time,Resolved time,Closed time,Resolution status,Summary,Full name,"
        "Company Name,Internal agent",
        f"10100,Boleto vencido,Resolved,Caio Brandão,{OPENED},{CLOSED},,Within SLA,Mau pagador,Marina Teixeira,"
        "Aurora,No Agent",
    ),
    "freshdesk pt": (
        "ID do ticket,Assunto,Status,Agente,Hora da Criação,Hora da resolução,Resumo,Nome completo,Nome da empresa",
        f"10100,Boleto vencido,Resolvido,Caio Brandão,{OPENED},{CLOSED},Mau pagador,Marina Teixeira,Aurora",
    ),
    "osticket": (
        "Ticket Number,Date Created,Subject,From,Department,Current Status,Closed Date,Agent Assigned,Organization",
        f"010100,{OPENED},Boleto vencido,Marina Teixeira,Support,Closed,{CLOSED},Caio Brandão,Aurora",
    ),
    "osticket pt": (
        "Número do Ticket;Data;Assunto;De;Status Atual;Data de Fechamento;Agente Atribuído;Organização",
        f"10100;{OPENED};Boleto vencido;Marina Teixeira;Fechado;{CLOSED};Caio Brandão;Aurora",
    ),
}


def export(vendor, names="", cells=""):
    return f"{vendor[0]}{names}\n{vendor[1]}{cells}\n"


@pytest.mark.parametrize("vendor", EXPORTS)
def test_an_export_loads_with_no_map(source, vendor):
    found = source(export(EXPORTS[vendor]))
    (ticket,) = read(found)
    assert (ticket.id, ticket.title, ticket.client) == (10100, "Boleto vencido", "Aurora")
    assert ticket.status in ("closed", "solved") and not ticket.confidential
    assert ticket.opened_at == datetime(2025, 2, 3, 9, 5, tzinfo=UTC)
    assert ticket.closed_at == datetime(2025, 2, 4, 11, 5, tzinfo=UTC)
    assert (ticket.author.name, ticket.author.role) == ("Marina Teixeira", "client")
    assert [(person.name, person.role) for person in found.people()] == [("Caio Brandão", "agent")]
    assert ticket.messages == () and "pagador" not in ticket.model_dump_json()


def test_jiras_keys_are_links_and_ids_where_it_gives_no_number(source):
    (ticket,) = read(source(export(JIRA).replace("Issue id", "Votes")))
    assert (ticket.id, ticket.key) == (id_of("SUP-7"), "SUP-7")
    assert [(link.to, link.kind) for link in ticket.links] == [("SUP-8", "duplicate")]


def test_a_vendors_way_of_naming_customers_changes_no_other_sheets_and_no_map(source):
    (ticket,) = read(source(export(MOVIDESK).replace("Cliente (Completo)", "Cliente")))
    assert (ticket.client, ticket.author) == ("Aurora » Marina Teixeira", None)
    assert read(source(export(JIRA), columns='[tickets]\nclient = "Project name"'))[0].client == "Portal"


def test_a_verdict_is_no_solution_in_any_sheet(source):
    rows = (
        f"{n},Fechado,2024-03-01,Uma,{text}\n"
        for n, text in enumerate(["Duplicado", "Concluído", "Resolvido no cabo"])
    )
    found = read(source("id,status,abertura,título,Resolução\n" + "".join(rows)))
    assert [[message.text for message in ticket.messages] for ticket in found] == [
        [],
        [],
        ["Resolvido no cabo"],
    ]


JIRA_CELLS = (
    ",03/fev/25 9:30 AM;qm:0000-4000-8000-00000001459;Segue o print"
    ",03/fev/25 10:05 AM;5b10ac8d82e05b22cc7d4ef5;Gere de novo; depois envie,"
)
THREADS = [
    export(JIRA, ",Comment,Comment,Comment", ",".join(JIRA_CELLS.replace("fev", "Feb").split(",")[::-1])),
    export(JIRA_PT, ",Comentar,Comentar.1,Comentar.2", JIRA_CELLS),
    export(
        MOVIDESK,
        ";Ações",
        ';"1 - Ação criada por Marina Teixeira em 03/02/2025 09:30\nSegue o print\n-----------------------------\n'
        '2 - Ação criada por Caio Brandão em 03/02/2025 10:05\nGere de novo; depois envie"',
    ),
    export(
        OTRS,
        ";ArticleTree",
        ';"\n-->||customer||Marina <m@aurora.example>||2025-02-03 09:30:00||<--------------\nSegue o print\n'
        '-->||agent||Suporte||2025-02-03 10:05:00||<--------------\nGere de novo; depois envie"',
    ),
]


@pytest.mark.parametrize("content", THREADS, ids=["jira", "jira pt", "movidesk", "otrs"])
def test_comments_are_read_once_the_operator_says_who_may_read_them(source, content):
    with pytest.raises(KbError, match=r"--comments public.*--comments internal"):
        source(content).check()
    (ticket,) = read(source(content, comments="public"))
    assert [(m.author.role, m.created_at.minute, m.text, m.internal) for m in ticket.messages] == [
        ("client", 30, "Segue o print", False),
        ("agent", 5, "Gere de novo; depois envie", False),
    ]
    assert [m.internal for m in read(source(content, comments="internal"))[0].messages] == [True, True]


def test_a_comment_that_is_marked_stays_internal_whatever_is_declared(source):
    (ticket,) = read(source(THREADS[3].replace("||agent||", "||note-internal||"), comments="public"))
    assert [message.internal for message in ticket.messages] == [False, True]
