"""`tables.toml` against the real database, and what Dagster is told of it."""

from graphlib import TopologicalSorter

import pytest

from kb_assets.db.roles import Role
from kb_assets.defs.build import build_definitions
from kb_assets.privacy.tables import TABLES, Personal, granted_readers
from kb_assets.ticket import Author, Ticket

HOW = (
    "Describe it in kb_assets/privacy/tables.toml, as its header shows: a [schema.table] section with the "
    "`asset` that writes it, its `readers`, and for each column `columns.NAME = [type, personal data, "
    "description, origins...]`."
)
COLUMNS = """
    SELECT nspname || '.' || relname, attname,
           replace(format_type(atttypid, NULL), 'timestamp with time zone', 'timestamptz')
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace
    WHERE (relkind IN ('r', 'p') OR c.oid = ANY ('{bruto.mensagem,limpo.texto,limpo.mensagem}'::regclass[]))
      AND attnum > 0 AND NOT attisdropped"""


@pytest.fixture(scope="module")
def specs(loaded):
    definitions = build_definitions(loaded.settings)
    every = (spec for asset in definitions.assets for spec in asset.specs)
    return {spec.key.to_user_string(): spec for spec in every if "dagster/column_schema" in spec.metadata}


@pytest.fixture(scope="module")
def real(loaded):
    tables = {}
    for table, column, kind in loaded.rows(COLUMNS):
        tables.setdefault(table, {})[column] = kind
    return tables


def test_every_table_of_the_three_layers_is_described(real):
    layers = {name for name in real if name.startswith(("bruto.", "limpo.", "pronto."))}
    assert layers - set(TABLES) == set(), f"A table is not described. {HOW}"


def test_columns_and_types_are_the_real_ones(real):
    described = {
        name: {column.name: column.type for column in table.columns} for name, table in TABLES.items()
    }
    assert described == {name: real.get(name) for name in TABLES}, f"A column or its type differs. {HOW}"


def test_readers_are_those_that_postgresql_admits(loaded):
    with loaded.database.connect(Role.INSPECTOR) as inspector:
        granted = granted_readers(inspector)
    described = {name: set(table.readers) for name, table in TABLES.items()}
    assert described == {name: set(granted[name]) for name in TABLES}, (
        "A table's `readers` in kb_assets/privacy/tables.toml differ from sql/functions/90_grants.sql."
    )


def test_every_column_comes_from_a_real_column_or_a_field_of_the_source(real):
    known = {f"{table}.{column}" for table, columns in real.items() for column in columns}
    known |= {f"source.{field}" for field in Ticket.model_fields}
    known |= {f"source.author.{field}" for field in Author.model_fields}
    origins = {
        f"{name}.{each.name}": each.origins for name, table in TABLES.items() for each in table.columns
    }
    assert [column for column, its in origins.items() if not its] == [], f"A column has no origin. {HOW}"
    assert {origin for its in origins.values() for origin in its} - known == set(), (
        f"An origin is unknown. {HOW}"
    )
    TopologicalSorter(origins).prepare()  # Raises on a column that comes from itself.


def test_pronto_holds_nothing_direct_and_nothing_straight_from_bruto():
    served = [
        column for name, table in TABLES.items() if name.startswith("pronto.") for column in table.columns
    ]
    assert {column.personal for column in served} == {Personal.PSEUDONYMISED, Personal.NONE}
    assert not [
        each for column in served for each in column.origins if each.startswith(("bruto.", "source."))
    ]


def test_dagster_has_each_columns_tag_readers_and_lineage(specs):
    assert {table.asset for table in TABLES.values()} <= set(specs), f"A table names no step. {HOW}"
    metadata = specs["pronto/fio"].metadata
    tags = {column.name: column.tags["personal_data"] for column in metadata["dagster/column_schema"].columns}
    assert (tags["titulo"], tags["nivel"], tags["pronto.caso.conversa"]) == (
        "pseudonymised",
        "none",
        "pseudonymised",
    )
    assert "pronto.caso: job, reader, customer (own rows)" in metadata["readers"]
    assert "| `titulo` | pseudonymised | `limpo.chamado.titulo` |" in metadata["lineage"].value


def test_dagsters_lineage_names_only_columns_that_it_shows(specs):
    shown = {
        (name, column.name)
        for name, spec in specs.items()
        for column in spec.metadata["dagster/column_schema"].columns
    }
    named = {
        (origin.asset_key.to_user_string(), origin.column_name)
        for spec in specs.values()
        for origins in spec.metadata["dagster/column_lineage"].deps_by_column.values()
        for origin in origins
    }
    assert ("limpo/chamado", "limpo.mensagem.texto") in named
    assert named - shown == set()
