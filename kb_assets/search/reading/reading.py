"""The one way into this package."""

from dataclasses import dataclass

from kb_assets.db.queries import Connection
from kb_assets.search.reading.gist import gist, is_vague
from kb_assets.search.reading.named import named_tickets, without_names
from kb_assets.search.reading.shorthand import written_out
from kb_assets.search.reading.spelling import corrections, mended
from kb_assets.search.reading.stamps import without_stamps
from kb_assets.settings import Language


@dataclass(frozen=True)
class Reading:
    title: str  # The title and the text are what search should weigh.
    text: str
    named: list[int]  # The tickets that the question names and the reader may see, in order.
    states_a_problem: bool  # Besides naming those tickets.


def read(
    title: str, text: str, reader: Connection, language: Language, filters: dict[str, str] | None = None
) -> Reading:
    """Read a cleaned question. For a customer, the result depends only on its tickets and on common stems."""
    title, text = (
        gist(written_out(without_stamps(each), reader, language), language) for each in (title, text)
    )
    named = named_tickets(title, text, reader, filters or {})
    meant = corrections(f"{title}\n{text}", reader, language)
    title, text = mended(title, meant), mended(text, meant)
    rest = map(without_names, (title, text)) if named else (title, text)
    return Reading(title, text, named, not is_vague("\n".join(rest)))
