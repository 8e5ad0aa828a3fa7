"""What the UI shows beside an asset and a check: columns, lineage, and the retrieval check's tables and plot."""

import base64
from typing import Any

import dagster as dg
import pandas as pd

from kb_assets.pipeline.step import Counts, Step
from kb_assets.privacy.tables import TABLES, Table, tables_of
from kb_assets.search.training import showing

_CUTS = {"hit@1": "#1f3a93", "hit@5": "#4f7fe0", "hit@10": "#b4c9f5"}
_LEFT, _WIDTH, _ROW = 80, 440, 30


def column_metadata(asset: str) -> dict[str, object]:
    """Describe an asset's tables: their columns, personal data, readers and column lineage."""
    tables = tables_of(asset)
    if not tables:
        return {}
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
        readers = readers.replace("restricted", "restricted (its customers' rows)")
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


def of_step(step: Step, counts: Counts) -> Counts:
    rows = "dagster/partition_row_count" if step.by_range else "dagster/row_count"
    return {rows if name == "rows" else name: n for name, n in counts.items()}


def of_check(counts: Counts) -> Counts:
    """Give a check's counts, with what search shows as a table, and its rankings as a table and a plot."""
    shown = dict(counts)
    if figures := shown.pop("shown", None):
        table = pd.DataFrame(showing.rows(figures), columns=showing.COLUMNS).to_markdown(index=False)
        shown |= {"shown": dg.MetadataValue.md(table), "mean_cases_shown": figures["mean_cases"]}
        # Dagster plots a number from run to run.
        shown |= {name: each["share"] for name in showing.SHARES if isinstance(each := figures[name], dict)}
    if rankings := shown.pop("rankings", None):
        table = pd.DataFrame.from_dict(rankings, orient="index").astype(object).fillna("").to_markdown()
        shown |= {"table": dg.MetadataValue.md(table), "plot": dg.MetadataValue.md(_plot(rankings))}
        shown |= {f"hit_at_5_{name}": scores["hit@5"] for name, scores in rankings.items()}
    return shown


def _plot(rankings: dict[str, dict[str, Any]]) -> str:
    """Draw a bar for each ranking, shaded by how early the right ticket came."""
    shapes = [
        f'<rect x="{_LEFT + 90 * n}" y="6" width="12" height="12" fill="{colour}"/>'
        f'<text x="{_LEFT + 90 * n + 16}" y="17">{cut}</text>'
        for n, (cut, colour) in enumerate(_CUTS.items())
    ]
    for row, (name, scores) in enumerate(rankings.items(), 1):
        top = _ROW * row
        shapes.append(f'<text x="6" y="{top + 15}">{name}</text>')
        shapes += [
            f'<rect x="{_LEFT}" y="{top}" width="{_WIDTH * scores[cut]:.0f}" height="20" fill="{colour}"/>'
            for cut, colour in reversed(_CUTS.items())
        ]
        label = " / ".join(f"{scores[cut]:.2f}" for cut in _CUTS)
        shapes.append(f'<text x="{_LEFT + _WIDTH * scores["hit@10"] + 6:.0f}" y="{top + 15}">{label}</text>')
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="660" height="{_ROW * (len(rankings) + 1)}" '
        f'font-family="sans-serif" font-size="13" style="background:white">{"".join(shapes)}</svg>'
    )
    return f"![Hits by ranking](data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()})"
