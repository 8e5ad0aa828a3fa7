"""Which merges brought a ticket nothing but its own customer's text.

Chains of merges are followed here and not in SQL, since MySQL 5.7 has no recursive queries.
"""

from collections.abc import Iterable

from kb_assets.sources.database.values import Row, is_true, ticket_number


class Merges:
    """A copy names only the last ticket that it passed through, so that ticket's own merges count too."""

    def __init__(self, rows: Iterable[Row]) -> None:
        merges = [(_ends(row), is_true(row.get("same_client"))) for row in rows]
        doubtful = {ends for ends, same_client in merges if not same_client}
        self._safe = {ends for ends, _ in merges} - doubtful
        while doubtful:
            mixed = {target for target, _ in doubtful}
            doubtful = {(target, origin) for target, origin in self._safe if origin in mixed}
            self._safe -= doubtful

    def checked(self, row: Row) -> Row:
        """Mark a message or an attachment as internal if it is a copy that may be another customer's."""
        if "from_id" not in row:
            return row
        fields = {name: value for name, value in row.items() if name != "from_id"}
        return fields if _ends(row) in self._safe else {**fields, "internal": True}


def _ends(row: Row) -> tuple[int | None, int | None]:
    return ticket_number(row.get("ticket_id")), ticket_number(row.get("from_id"))
