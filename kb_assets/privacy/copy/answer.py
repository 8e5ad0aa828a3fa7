"""Writes the copy, and gives a receipt that names the file and holds none of it."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import jinja2

from kb_assets.cleaning.audit.detectors import Auditor
from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.operator_rules import read_rules
from kb_assets.cleaning.suppression import Suppression
from kb_assets.db import conversation_term, erasure_list
from kb_assets.db.base import read_base
from kb_assets.db.queries import Connection, queries
from kb_assets.models.ner import name_finder
from kb_assets.pipeline.bruto import people
from kb_assets.pipeline.bruto.extraction import as_person
from kb_assets.privacy.copy.excerpts import Excerpter
from kb_assets.privacy.copy.records import Finder
from kb_assets.privacy.erasure import articles, copies, requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.privacy.receipt_words import WORDS
from kb_assets.settings import DEFAULT_LANGUAGE, Settings

_ERASURE = queries("erasure")


def answer_in(
    job: Connection,
    settings: Settings,
    subject: Subject,
    tickets: Sequence[str],
    chosen: Sequence[int],
    *,
    receipt: str | None,
) -> dict[str, Any]:
    """Call it in a `requests.transaction`. Without a `receipt` it only counts."""
    vouched, (wanted, entries, like) = (
        requests.known_tickets(job, tickets),
        requests.resolve(job, subject, chosen),
    )
    person = requests.as_list(erasure_list.checked_key(job, settings) or secrets.token_bytes(32), wanted)
    records, doubtful = Finder(job, person, entries, subject.names).records(vouched)
    excerpts = list(map(_excerpter(job, settings, person).of, records)) if records else []
    ids = [each.ticket for each in records if each.ticket is not None]
    left_out = [each.ticket for each in doubtful if each.ticket is not None]
    names, now = requests.names_of(job, [*ids, *left_out]), datetime.now(UTC)
    # An article has no author or customer by which to tell the person from a namesake, so it is only counted.
    naming = articles.naming(job, person, [])
    result = {
        "receipt": receipt,
        "at": now,
        "kinds": subject.kinds,
        "outcome": "found" if entries or records or doubtful or naming else "nothing_found",
        "counts": {
            "directory_entries": len(entries),
            "tickets": len(ids),
            "conversations": len(records) - len(ids),
            "texts_copied": sum(len(each.shown) for each in excerpts),
            "texts_left_out": sum(each.left_out for each in excerpts),
            "records_left_out": len(doubtful),
            "articles_naming": len(naming),
        },
        "tickets": ids,
        "tickets_left_out": left_out,
        "ticket_names": {
            ticket: name for ticket, name in names.items() if not (like and like.kinds_in(name))
        },
        "recipients": job.all(dict, _ERASURE["recipients"], {"ids": ids}),
    }
    if receipt:
        terms = {
            "bruto_days": settings.bruto_days,
            "conversation_days": conversation_term.days(job, settings),
        }
        page = _render(
            settings, {**result, **terms, "entries": sorted(entries, key=repr), "excerpts": excerpts}
        )
        file = copies.write(settings, receipt, page, ids)
        result |= {"file": str(file.relative_to(settings.home)), "kept_until": now + timedelta(copies.DAYS)}
    return result


def _excerpter(job: Connection, settings: Settings, person: Suppression) -> Excerpter:
    """It leaves out the count of the history's words, which only ever masks less."""
    language = base.idioma if (base := read_base(job)) else DEFAULT_LANGUAGE
    everyone = [as_person(row) for row in people.everyone(job)]
    cleaner = Cleaner(language, everyone, read_rules(settings.rules_file), name_finder(language))
    return Excerpter(person, cleaner, Auditor(language, everyone))


def _render(settings: Settings, facts: dict[str, Any]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["day"] = lambda moment: f"{moment.astimezone(settings.timezone):%d/%m/%Y}"
    return environment.get_template("copy.html.jinja").render(facts, words=WORDS)
