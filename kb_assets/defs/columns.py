"""An asset's tables as Dagster's metadata: columns, personal data, readers and column lineage."""

import dagster as dg

from kb_assets.privacy.tables import TABLES, Table, tables_of


def column_metadata(asset: str) -> dict[str, object]:
    tables = tables_of(asset)
    columns = {_shown(table, column.name): column for table in tables for column in table.columns}
    schema = [
        dg.TableColumn(name, column.type, column.description, tags={"personal_data": column.personal.value})
        for name, column in columns.items()
    ]
    lineage = {name: _dependencies(column.origins) for name, column in columns.items()}
    return {
        "dagster/table_name": tables[0].name,
        "dagster/column_schema": dg.TableSchema(schema),
        "dagster/column_lineage": dg.TableColumnLineage(lineage),
        "readers": _readers(tables),
        # The open-source UI does not draw `dagster/column_lineage`.
        "lineage": dg.MetadataValue.md("\n\n".join(map(_markdown, tables))),
    }


def _shown(table: Table, column: str) -> str:
    """An asset has one schema, so the columns of its other tables carry their table's name."""
    return column if table is tables_of(table.asset)[0] else f"{table.name}.{column}"


def _dependencies(origins: list[str]) -> list[dg.TableColumnDep]:
    """The source and `controle` are not assets, so only the Markdown names them."""
    places = (origin.rpartition(".") for origin in origins)
    return [
        dg.TableColumnDep(dg.AssetKey(table.asset.split("/")), _shown(table, column))
        for name, _, column in places
        if (table := TABLES.get(name))
    ]


def _readers(tables: list[Table]) -> str:
    names: dict[str, list[str]] = {}
    for table in tables:
        readers = ", ".join(table.readers).replace("customer", "customer (own rows)")
        names.setdefault(readers, []).append(table.name)
    return "; ".join(f"{', '.join(named)}: {readers}" for readers, named in names.items())


def _markdown(table: Table) -> str:
    rows = (
        f"| `{column.name}` | {column.personal} | {', '.join(f'`{origin}`' for origin in column.origins)} |"
        for column in table.columns
    )
    return "\n".join(
        [f"### {table.name}", "", "| Column | Personal data | Comes from |", "|---|---|---|", *rows]
    )
