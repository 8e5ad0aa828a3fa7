"""A second file of messages: each reaches its ticket, and none that may be private gets through."""

import csv
import gzip
import io
import random

import pytest

from kb_assets.errors import KbError
from kb_assets.sources.refusal import Refusal
from kb_assets.sources.tables import export
from kb_assets_tests.sources.spreadsheets import (
    HEADER,
    TWO,
    by_row,
    read,
    source_fixture,  # noqa: F401
)


@pytest.mark.parametrize(("name", "encoding"), [("m.csv", "utf-8-sig"), ("m.csv.gz", "utf-16")])
def test_messages_in_any_order_reach_their_tickets_across_batches(source, monkeypatch, name, encoding):
    monkeypatch.setattr(export, "BATCH_BYTES", 10_000)
    texts = {
        ticket: [f'ação 🙂 {ticket}\n"{turn}", fim' for turn in range(ticket % 4)] for ticket in range(40)
    }
    rows = [[text, t, f"2024-03-0{turn + 1}"] for t in texts for turn, text in enumerate(texts[t])]
    random.Random(1).shuffle(rows)
    saved = io.StringIO()
    csv.writer(saved).writerows([["Notas de março"], ["texto", "chamado", "data"], *rows])
    messages = (gzip.compress if name.endswith("gz") else bytes)(saved.getvalue().encode(encoding))
    tickets = HEADER + "".join(f"{ticket},closed,2024-03-01,Uma,no\n" for ticket in texts)
    found = read(source(tickets.encode(encoding), messages=messages, messages_name=name, encoding=encoding))
    assert {ticket.id: [message.text for message in ticket.messages] for ticket in found} == texts


@pytest.mark.parametrize(
    ("column", "cell", "internal"),
    [("Privado", "Sim", True), ("Privado", "", False), ("Public", "false", True), ("Public", "", True),
     ("Visibilidade", "Pública", False), ("Visibilidade", "Interna", True)],
)  # fmt: skip
def test_what_marks_an_internal_note(source, column, cell, internal):
    assert (
        read(source(TWO, messages=f"chamado,texto,{column}\n1,Nota,{cell}\n"))[0].messages[0].internal
        is internal
    )


@pytest.mark.parametrize("row", ["1,Segredo,talvez", "1,Segredo", "1,Segredo,,sim", '1,"Segredo" x,sim'])
def test_a_bad_message_holds_its_ticket_back(source, row):
    held, other = read(source(TWO, messages=f"chamado,texto,interna\n{row}\n2,Pronto,não\n"))
    assert (held.ticket, other.messages[0].text) == (1, "Pronto")
    assert "row 2 of the messages file" in str(held) and "Segredo" not in str(held)


def test_messages_without_a_ticket_or_a_privacy_column_are_reported(source):
    found = source(TWO, messages="chamado,texto\n1,Pronto\n9,Segredo\n,Segredo\n")
    refused = {row: line.reason for row, line in by_row(found).items() if isinstance(line, Refusal)}
    assert refused == {-3: "message_without_ticket", -4: "message_without_ticket"}
    public, orphans = found.check()
    assert "every message counts as public" in public and "row 3, 4" in orphans


def test_without_a_role_column_a_writer_is_known_by_the_tickets(source):
    tickets = "id,status,abertura,título,solicitante,técnico\n1,closed,2024-03-01,Uma,Iná Sá,Ivo Reis\n"
    (ticket,) = read(source(tickets, messages="chamado,autor,texto\n1,IVO REIS,a\n1,Iná Sá,b\n1,Eva Paz,c\n"))
    assert [message.author.role for message in ticket.messages] == ["agent", "client", None]


def test_a_file_that_changes_while_it_is_read_stops_the_load(source):
    found = source(TWO, messages="chamado,texto\n1,Pronto\n")
    lines = found.lines()
    next(lines)
    found.options.messages.write_text("chamado,texto\n2,Outro texto\n")
    with pytest.raises(KbError, match="changed while"):
        list(lines)
    assert read(found)[1].messages[0].text == "Outro texto"
