"""Takes what an erasure list names out of every layer. Call these in a transaction, under the base's lock."""

import secrets
from collections import Counter
from typing import Any

from psycopg import sql

from kb_assets.cleaning.suppression import REASON, Hit, Kind, Suppression, masked
from kb_assets.cleaning.verdict import Cleaned
from kb_assets.db import customers, erasure_list
from kb_assets.db.queries import Connection, one, queries
from kb_assets.layers import conversations, people, withdrawal
from kb_assets.layers.masking import MESSAGE
from kb_assets.layers.mentions import Mention, customers_named, find_mentions
from kb_assets.layers.steps import Counts, Step
from kb_assets.models.history import count_terms
from kb_assets.settings import Settings
from kb_assets.sources.location import DEMO

_SQL = queries("erasure")
_LIST = queries("erasure_list")
_OPEN = queries("open_tickets")
_CONTROL = queries("control")
_COUNTED = ("tickets_removed", "directory_entries", "tickets", "texts", "tickets_where_it_was_visible")


def pending(job: Connection, settings: Settings) -> list[erasure_list.Erasure]:
    """The erasures that have yet to be applied."""
    return [*_lacking(job, settings), *_outdated(job, settings)]


def _lacking(job: Connection, settings: Settings) -> list[erasure_list.Erasure]:
    """The home's erasures that the database lacks, as after a restore or a crash."""
    known = {row.recibo for row in job.execute(_LIST["receipts"])}
    unknown = [erasure for erasure in erasure_list.read_file(settings) if erasure.receipt not in known]
    return [erasure for erasure in unknown if not erasure.demo or is_demo(job)]


def _outdated(job: Connection, settings: Settings) -> list[erasure_list.Erasure]:
    """Those that an earlier release applied by a narrower rule. They wait for their key, as loads do."""
    due = {row.recibo for row in job.execute(_LIST["receipts"]) if row.refazer}
    if not (due and (key := erasure_list.home_key(settings))):
        return []
    theirs = (each for each in erasure_list.read_table(job) if each.key == erasure_list.fingerprint(key))
    return [each for each in theirs if each.receipt in due]


def is_demo(job: Connection) -> bool:
    base = one(job, _CONTROL["base"])
    return bool(base and base.fonte == DEMO)


def reconcile(job: Connection, settings: Settings) -> int:
    """Apply the pending erasures, and copy to the home those that it lacks."""
    stored = erasure_list.read_table(job)
    customers.protect_after_upgrade(job, settings)
    lacking, outdated = _lacking(job, settings), _outdated(job, settings)
    if lacking or outdated:
        key = erasure_list.checked_key(job, settings)
        assert key
        # One pass serves them all, so each receipt gets the sum.
        counts, _ = erase(job, erasure_list.suppression_of(key, [*lacking, *outdated]))
        for erasure in lacking:
            erasure_list.add_to_table(job, erasure, {**counts, "reapplied_together": len(lacking)})
        job.execute(_LIST["redone"], {"receipts": [erasure.receipt for erasure in outdated]})
        forget_statistics(job)
    erasure_list.add_to_file(settings, stored)
    return len(lacking)


def erase(job: Connection, suppression: Suppression) -> tuple[Counts, list[int]]:
    """The counts, and the tickets that were touched. The planner's steps then clean and index them again."""
    removed = [row.id for row in job.execute(_SQL["every_ticket"]) if suppression.has_ticket(row.id)]
    counts = Counter(dict.fromkeys(_COUNTED, 0))
    counts["tickets_removed"] = len(removed)
    withdrawal.remove(job, removed)
    job.execute(_SQL["mark_erased"], {"ids": removed})

    touched, exposed = [], []
    if any(entry.kind is not Kind.TICKET for entry in suppression.entries):
        for mention in find_mentions(job, suppression):
            _rewrite(job, mention)
            touched.append(mention.ticket)
            counts["texts"] += len(
                {(row.campo, row.ordem) for row, _ in mention.raw + mention.later if row.campo}
            )
            if mention.later or mention.is_customer:
                exposed.append(mention.ticket)
    authors = people.remove(job, suppression)
    traces = {"ids": touched, "authors": authors, "hashes": [entry.digest for entry in suppression.entries]}
    job.execute(_SQL["drop_traces"], traces)
    counts.update(
        directory_entries=len(authors), tickets=len(touched), tickets_where_it_was_visible=len(exposed)
    )
    counts["questions"] = _rewrite_questions(job, suppression)
    job.execute(_SQL["drop_model_answers"])
    counts.update(conversations.erase(job, suppression))
    counts.update(_rename_customers_and_keys(job, suppression))
    job.execute(_OPEN["withdraw"], {"ids": touched})
    withdrawal.withdraw(job, exposed)
    job.execute(_SQL["drop_derived"], {"ids": exposed})
    job.execute(_SQL["drop_trails"], {"ids": [*removed, *exposed]})
    # Even with no mention left: the history model may have learnt from text that the source has since dropped.
    job.execute(_CONTROL["forget_done"], {"steps": [Step.TEMPLATES.value, Step.MODEL.value]})
    job.execute(_CONTROL["index_is_stale"])
    return dict(counts), [*removed, *touched]


def forget_statistics(job: Connection) -> None:
    for table in job.execute(_SQL["analyze"]).fetchall():
        job.execute(table.statement)


def _rewrite_questions(job: Connection, suppression: Suppression) -> int:
    rewritten = 0
    with job.cursor("questions") as questions:
        for row in questions.execute(_SQL["questions"]):
            title, text = suppression.apply([Cleaned(row.titulo), Cleaned(row.texto)])
            if title.reasons or text.reasons:
                job.execute(_SQL["rewrite_question"], {"id": row.id, "title": title.text, "text": text.text})
                rewritten += 1
    return rewritten


def _rename_customers_and_keys(job: Connection, suppression: Suppression) -> Counts:
    """After the search for mentions, which knows a customer's tickets by the old name."""
    named = customers_named(job, suppression)
    customers.rename(job, named)
    customers.drop_unused(job)
    # An agent's key is often named after them.
    keys = [name for (name,) in job.execute(_SQL["key_names"]) if suppression.customer(name) != name]
    for name in keys:
        job.execute(_SQL["rename_key"], {"old": name, "new": f"apagada-{secrets.token_hex(6)}"})
    return {name: len(each) for name, each in (("customers_renamed", named), ("keys_renamed", keys)) if each}


def _rewrite(job: Connection, mention: Mention) -> None:
    def values(row: Any, hits: list[Hit]) -> dict[str, object]:
        place = {"ticket": mention.ticket, "field": row.campo, "order": row.ordem}
        return {**place, "text": masked(row.texto, hits), "reason": REASON}

    for row, hits in mention.raw:
        field = sql.SQL(_SQL["rewrite_field"]).format(column=sql.Identifier(row.campo))
        job.execute(_SQL["rewrite_message"] if row.campo == MESSAGE else field, values(row, hits))
    for row, hits in mention.later:
        if row.camada == "texto":
            job.execute(_SQL["rewrite_masked"], values(row, hits))
        if row.camada == "pronto":
            words = " ".join(row.texto[hit.start : hit.end] for hit in hits)
            job.execute(_SQL["drop_terms"], {"terms": list(count_terms(words))})
