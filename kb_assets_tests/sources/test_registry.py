"""The table of sources, and the manual's example of adding one."""

from datetime import UTC

import pytest

from kb_assets.errors import KbError
from kb_assets.pipeline.step import Task
from kb_assets.settings import Settings
from kb_assets.sources import registry
from kb_assets.sources.jsonl import parse_ticket
from kb_assets.sources.registry import Kind, Origin, locate
from kb_assets.sources.source import Source, SourceOptions
from kb_assets_tests.examples import block, example
from kb_assets_tests.sources.manual import add_source


@pytest.fixture
def export(monkeypatch, tmp_path):
    """Adds the manual's file and line, and gives the path of its export."""
    add_source(monkeypatch, "xml_export")
    (path := tmp_path / "chamados.xml").write_text(example("chamados.xml"), encoding="utf-8")
    return path


def test_the_manuals_source_loads_and_is_searched(export, base):
    base.database.create()
    counts = base.run(Task("bruto/entrada"), source=str(export))
    assert (counts["in_scope"], counts["excluded_confidential"]) == (1, 1)
    base.catch_up()
    assert [each.ticket for each in base.suggest("boleto rejeitado").suggestions] == [1]


def test_the_manuals_source_refuses_a_cut_file_and_an_option_of_another_kind(export):
    export.write_bytes(export.read_bytes()[:-20])
    with pytest.raises(KbError, match="broken_source"):
        list(Origin(locate(str(export))).open(Settings()).lines())
    with pytest.raises(KbError, match="--sheet does not apply to an XML export"):
        Origin(str(export), SourceOptions(sheet="Plan1")).open(Settings())


def test_a_new_scheme_is_recorded_without_its_login_which_goes_only_to_that_address(monkeypatch):
    kind = Kind("a desk", "desk://*", "source:Source", registry.url_without_login)
    monkeypatch.setattr(registry, "KINDS", [kind, *registry.KINDS])
    url = "desk://robot:inventada@desk.example/v2?api_key=inventada"
    assert locate(url) == "desk://desk.example/v2"
    source = Origin(locate(url)).open(Settings(source_url=url))
    assert source.location == url
    assert "inventada" not in repr(source)
    assert "inventada" not in Origin("desk://other.example/v2").open(Settings(source_url=url)).location


@pytest.mark.parametrize(
    ("location", "reader"),
    [
        ("demo:", "DemoSource"),
        ("mysql://desk.example/chamados.csv", "DatabaseSource"),
        ("/exports/Chamados.CSV.gz", "TableSource"),
        ("/exports/chamados.ods", "TableSource"),
        ("/exports/chamados.jsonl.gz", "JsonLinesSource"),
        ("/exports/chamados", "JsonLinesSource"),
    ],
)
def test_a_location_opens_its_own_kind_of_source(location, reader):
    assert type(Origin(location).open(Settings())).__name__ == reader


def test_a_source_that_only_has_a_mark_fails_its_check_when_it_is_away():
    class Away(Source):
        def mark(self, since=None):
            raise KbError("missing_source", "It is away.")

    with pytest.raises(KbError, match="missing_source"):
        Away("pasta:///nada").check()


def test_the_manuals_ticket_and_column_map_are_read(tmp_path):
    ticket = parse_ticket(block("reference/sources.md", '"id": 48213').encode(), UTC)
    assert (ticket.key, [file.path for file in ticket.files]) == ("SUP-48213", ["2024/03/tela.png"])

    (columns := tmp_path / "colunas.toml").write_text(block("reference/sources.md", "[tickets]"), "utf-8")
    header = "Ref;Dia do registro;Situação;Título;Grau de sigilo;Órgão público"
    (export := tmp_path / "chamados.csv").write_text(
        f"{header}\n7;31/01/2025;Entregue;Erro;Sim;Não\n", "utf-8"
    )
    ((_, line),) = Origin(str(export), SourceOptions(columns=columns)).open(Settings()).lines()
    ticket = parse_ticket(line, UTC)
    assert (ticket.id, ticket.status, ticket.confidential) == (7, "solved", True)
