"""Spreadsheet exports as people really save them: the same tickets, or a message that names the cause."""

import gzip
from datetime import UTC, datetime

import pytest

from kb_assets.errors import KbError
from kb_assets.pipeline.bruto.scope import Scope
from kb_assets.sources.refusal import Refusal
from kb_assets.sources.tables import delimited, export, workbook
from kb_assets.ticket import Author, Ticket
from kb_assets_tests.sources.spreadsheets import (
    GOOD,
    HEADER,
    TWO,
    book,
    by_row,
    read,
    source_fixture,  # noqa: F401
)

CLEAN = (
    "id,status,opened_at,title,description,version,confidential\n"
    '12345,closed,2024-03-01T09:12:00,NA,"Segredo ""um"", aqui\ne ali",10.10,false\n'
    "7,solved,2024-03-25T10:00:00,Férias,null,,true\n"
)
EXPECTED = [
    Ticket(id=12345, status="closed", opened_at="2024-03-01T09:12:00", title="NA",
           description='Segredo "um", aqui\ne ali', version="10.10"),
    Ticket(id=7, status="solved", opened_at="2024-03-25T10:00:00", title="Férias", description="null",
           confidential=True),
]  # fmt: skip


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN + "\ufeff" + CLEAN.splitlines()[0],
        'Relatório "anual\n\n,,,\n' + CLEAN.replace("\n7,", "\n\n,,,,,,\n#7,").replace("12345", "12345.0"),
        "\ufeffsep=;\r\nNº;SITUAÇÃO;Data de Abertura;Titulo;Descrição;Versão;Sigiloso;\r\n"
        '"12 345";Fechado;01/03/2024 09:12;NA;"Segredo ""um"", aqui#LBBR#e ali";10.10;Não;\r\n'
        "7;Resolvida;25/03/2024 10:00;Férias;null;;SIM;\r\n",
        "Subject\tDescription\t#\tStatus\tCreated\tTarget version\tPrivate\n"
        'NA\t"Segredo ""um"", aqui\ne ali"\t12,345\tClosed\t03/01/2024 09:12 AM\t10.10\t\n'
        "Férias\tnull\t7\tResolved\t03/25/2024 10:00 AM\t\tYes\n",
    ],
)
def test_another_way_of_saving_gives_the_same_tickets(source, content):
    assert read(source(content)) == EXPECTED


@pytest.mark.parametrize("saved_as", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_a_remembered_encoding_does_not_garble_the_next_file(source, saved_as):
    assert read(source(CLEAN.encode(saved_as), encoding="cp1252")) == EXPECTED


def test_a_utf8_file_with_a_stray_byte_is_refused_whatever_encoding_is_remembered(source):
    with pytest.raises(KbError, match="is not UTF-8"):
        read(source((CLEAN + "8,closed,2024-03-25,Ação,").encode() + b"\xe7,,no\n", encoding="cp1252"))


@pytest.mark.filterwarnings("error")
def test_a_librarys_warning_is_no_broken_workbook(source):
    content = book(Dados=[line.split(",") for line in TWO.splitlines()])
    assert [ticket.id for ticket in read(source(content, "t.xlsx"))] == [1, 2]


def test_gzip_and_a_named_encoding(source):
    assert read(source(gzip.compress(CLEAN.encode("utf-16")), "t.csv.gz", encoding="utf-16")) == EXPECTED


def test_a_workbook_gives_the_same_tickets_and_its_own_row_numbers(source):
    first, second = (datetime.fromisoformat(text) for text in ("2024-03-01T09:12", "2024-03-25T10:00"))
    rows = [
        [],
        [None, "Chamados de março"],
        [None, "ID", "Status", "Aberto em", "Título", "Descrição", "Versão", "Confidencial"],
        [None, 12345.0, "Fechado", first, "NA", 'Segredo "um", aqui\ne ali', "10.10", False],
        [],
        [None, 7, "Solucionado", second, "Férias", "null", None, True],
    ]
    found = source(book(Capa=[["Relatório"]], Dados=rows), "t.xlsx")
    assert by_row(found) == dict(zip((4, 6), EXPECTED, strict=True))
    assert found.check() == ["t.xlsx: these sheets are not read: Capa."]


def test_sheets_are_chosen_by_their_header_or_by_the_option(source):
    old, new = ([HEADER.strip().split(","), [number, "closed", "2024-03-01", "Uma"]] for number in (1, 2))
    content = book(Antigos=old, Novos=new, Notas=[["chamado", "texto"], [2, "Reinicie"]])
    with pytest.raises(KbError, match=r"Antigos, Novos.*--sheet"):
        source(content, "t.xlsx").check()
    (ticket,) = read(source(content, "t.xlsx", messages=content, messages_name="t.xlsx", sheet="novos"))
    assert (ticket.id, [message.text for message in ticket.messages]) == (2, ["Reinicie"])


@pytest.mark.parametrize("cell", ["#REF!", "=1=1"])
def test_a_formula_without_an_answer_does_not_publish_the_ticket(source, cell):
    content = book(Dados=[HEADER.strip().split(","), [1, "closed", "2024-03-01", "Uma", cell]])
    assert read(source(content, "t.xlsx")) == [Refusal("unreadable_flag", "confidential", 1)]


def test_glpi_export(source):
    found = source(
        '\ufeff"ID";"Título";"Entidade";"Status";"Data de abertura";"Data de fechamento";"Data da solução";'
        '"Requerente - Requerente";"Atribuído - Técnico";"Solução - Solução";"Acompanhamentos - Descrição";'
        '"Tempo interno para solução";\r\n'
        '"1 204";"Rede";"Raiz > Acme";"Solucionado";"01-02-2025 14:05";"";"03-02-2025 08:00";'
        '"Iná Sá (12)\nEva Paz (13)";"Ivo Reis#LBBR#Ana Luz";"Troque o cabo";"nota privada";"";\r\n'
    )
    assert read(found) == [
        Ticket(id=1204, title="Rede", client="Raiz > Acme", groups=["Raiz > Acme"], status="solved",
               opened_at="2025-02-01T14:05", closed_at="2025-02-03T08:00",
               author={"name": "Iná Sá", "role": "client"},
               messages=[{"text": "Troque o cabo", "solution": True, "author": {"role": "agent"}}])
    ]  # fmt: skip
    assert set(found.people()) == {
        Author(name="Eva Paz", role="client"),
        Author(name="Ivo Reis", role="agent"),
        Author(name="Ana Luz", role="agent"),
    }
    assert '"Acompanhamentos - Descrição"' in found.check()[0]


def test_redmine_export(source):
    content = (
        "#;Projeto;Tipo;Situação;Título;Criado em;Tarefas relacionadas;Privado\n"
        '1;Folha;Defeito;Resolvida;Férias;01/03/2024 09:12 h;"Duplica #3, Relacionado a #4, Bloqueia #5";Não\n'
        "2;Folha;Defeito;Rejeitada;Ponto;01/03/2024 09:12 h;;Não\n"
    )
    solved, rejected = read(source(content.encode("latin-1"), encoding="latin-1"))
    assert [Scope(UTC).excludes(ticket) for ticket in (solved, rejected)] == [None, "not_closed"]
    assert (solved.client, solved.nature, solved.opened_at.month) == ("Folha", "Defeito", 3)
    assert [(link.to, link.kind) for link in solved.links] == [(3, "duplicate"), (4, "related")]


def test_a_map_names_columns_and_statuses_and_cannot_hide_a_privacy_column_by_accident(source):
    content = "Ref,ID,Fase,Dia,Queixa,Oculto,Privado,Órgão público\n5,9,Entregue,2024-03-01,Trava,não,sim,x\n"
    columns = (
        'ignore = ["orgao publico"]\n[statuses]\nENTREGUE = "solved"\n[tickets]\n'
        'id = "ref"\nstatus = "Fase"\nopened_at = "Dia"\ndescription = "Queixa"\nconfidential = "Oculto"\n'
    )
    assert read(source(content, columns=columns)) == [
        Ticket(id=5, status="solved", opened_at="2024-03-01T00:00", description="Trava", confidential=True)
    ]


@pytest.mark.parametrize(
    ("row", "refusal"),
    [
        ("1,Segredo,2024-03-01,Uma,no", Refusal("unknown_status", "status", 1)),
        ("1,,2024-03-01,Uma,no", Refusal("missing_field", "status", 1)),
        ("1,closed,2024-02-30,Uma,no", Refusal("unreadable_date", "opened_at", 1)),
        ("1,closed,2024-03-01,Uma,talvez", Refusal("unreadable_flag", "confidential", 1)),
        ("1.5,closed,2024-03-01,Uma,no", Refusal("unreadable_id", "id")),
        ("1,closed,2024-03-01,Uma,,yes", Refusal("too_many_cells", None, 1)),
        ("1,closed,2024-03-01,Uma,no,", Refusal("too_many_cells", None, 1)),
        ("1,closed,2024-03-01,Uma", Refusal("too_few_cells", None, 1)),
        ('1,closed,2024-03-01,"Uma" outra,no', Refusal("stray_quote", None, 1)),
        ('1,closed,2024-03-01,"Uma,no\n3,closed,2024-03-01,Tela de 15",no', Refusal("stray_quote", None, 1)),
    ],
)
def test_a_bad_row_quarantines_only_itself(source, row, refusal):
    found = by_row(source(f"{HEADER}{row}\n\n{GOOD}"))
    assert (found[2], found[4].id, len(found)) == (refusal, 2, 2)
    assert "Segredo" not in str(refusal)


def test_a_short_row_passes_unless_the_file_stops_in_it(source):
    whole, cut = read(
        source("id,status,opened_at,title,module\n1,closed,2024-03-01,Uma\n2,closed,2024-03-01,Ou")
    )
    assert (whole.title, cut) == ("Uma", Refusal("too_few_cells"))


def test_an_unknown_status_is_announced_by_row(source):
    (warning,) = source(TWO.replace("1,closed", "1,Segredo")).check()
    assert "row 2" in warning and "[statuses]" in warning and "Segredo" not in warning


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (CLEAN.encode("cp1252"), {}, "not UTF-8.*--encoding"),
        (CLEAN, {"encoding": "hex"}, "--encoding names no"),
        (CLEAN, {"separator": ";"}, "no header.*--separator"),
        (CLEAN, {"separator": ";;"}, "--separator takes one"),
        ("1,closed,2024-03-01,Segredo\n", {}, "no header.*--columns"),
        ("id,status,Segredo\n", {}, "row 1 comes closest, but lacks opened_at"),
        ("id,status,opened_at\n", {}, "no title or description"),
        ("id,status,opened_at,title,Status\n", {}, 'two columns "status"'),
        (
            "id,status,opened_at,title,Nível de sigilo\n1,closed,2024-03-01,Segredo,alto\n",
            {},
            "may mark what is private.*--columns",
        ),
        (HEADER + "1,closed,01/02/2024,Segredo,no\n", {}, 'row 2: "opened_at".*--dates'),
        (HEADER + "1,closed,13/02/2024,Uma,no\n2,closed,02/13/2024,Uma,no\n", {}, "row 2.*row 3.*--dates"),
        (CLEAN[: CLEAN.index("aqui")], {}, "row 2: a quote is never closed"),
        (HEADER + '1,closed,2024-03-01,"Segredo,no\n2,closed,2024-03-01,"Boa",no\n', {}, "row 2: a quote"),
        (gzip.compress(CLEAN.encode())[:-12], {"name": "t.csv.gz"}, "cut short"),
        (CLEAN, {"name": "t.xlsx"}, "not a workbook"),
        (CLEAN, {"columns": '[tickets]\nclient = "Firma"'}, r'lacks client \("Firma"\)'),
        (CLEAN, {"columns": '[tickets]\nFirma = "client"'}, "no field Firma"),
        (CLEAN, {"columns": '[statuses]\nFeito = "ok"'}, "statuses.Feito"),
        (CLEAN, {"columns": "[statuses]\nEm análise = 1"}, "not TOML.*line 2"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_what_cannot_be_read_stops_early_and_names_the_cause(source, content, options, cause):
    with pytest.raises(KbError, match=cause) as failure:
        read(source(content, **options))
    assert "Segredo" not in str(failure.value)


@pytest.mark.parametrize(
    ("header", "other", "options", "month"),
    [
        ("opened_at", "13/02/2024", {}, 2),
        ("aberto em", "02/13/2024", {}, 1),
        ("aberto em", "03/04/2024", {}, 2),
        ("aberto em", "03/04/2024", {"dates": "month-first"}, 1),
    ],
)
def test_the_order_of_day_and_month(source, header, other, options, month):
    content = f"id,status,{header},title\n1,closed,01/02/2024,Uma\n2,closed,{other},Outra\n"
    assert read(source(content, **options))[0].opened_at.month == month


def test_limits(source, monkeypatch):
    far = book(Dados=[HEADER.strip().split(","), *[[]] * 1000, {"XFD": "x"}])
    with pytest.raises(KbError, match="stray cell"):
        source(far, "t.xlsx").check()
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(KbError, match="Save it as CSV"):
        source(book(Dados=[]), "t.xlsx").check()
    monkeypatch.setattr(delimited, "MAX_ROW_CHARACTERS", 100)
    with pytest.raises(KbError, match="row 4 is over"):
        source(TWO + '3,closed,2024-03-01,"' + "a\n" * 100).check()
    monkeypatch.setattr(export, "MAX_TICKET_BYTES", 50)
    assert read(source(TWO, messages="ticket,text\n" + "1,Reinicie\n" * 9))[0] == Refusal(
        "too_large", None, 1
    )
