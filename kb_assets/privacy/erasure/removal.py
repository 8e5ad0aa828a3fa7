"""Takes what an erasure list names out of every layer. Call these in a transaction, under the base's lock."""

import secrets
from collections import Counter

from psycopg import sql
from psycopg.types.json import Jsonb

from kb_assets.cleaning.engine.verdict import Cleaned
from kb_assets.cleaning.suppression import REASON, Hit, Kind, Suppression, masked
from kb_assets.db import customers, erasure_list, hnsw, schema
from kb_assets.db.base import read_base
from kb_assets.db.erasure_list import Erasure
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, copy_rows, queries
from kb_assets.models.history import count_terms
from kb_assets.pipeline import withdrawal, word_usage
from kb_assets.pipeline.bruto import people, reporters
from kb_assets.pipeline.bruto.extraction import as_person, person_id
from kb_assets.pipeline.bruto.texts import MESSAGE
from kb_assets.pipeline.executions import start_over
from kb_assets.pipeline.limpo import templates
from kb_assets.pipeline.step import Counts
from kb_assets.pipeline.vetor import embedders
from kb_assets.privacy.erasure import articles, conversations, copies, log, results, whatsapp
from kb_assets.privacy.erasure.mentions import Mention, StoredText, customers_named, find_mentions
from kb_assets.settings import Settings
from kb_assets.sources.registry import DEMO

_SQL = queries("erasure")
_LIST = queries("erasure_list")
_OPEN = queries("open_tickets")
_CONTROL = queries("control")
_NOTES = queries("notes")
_LISTING = queries("listing")
_HELD = queries("held")
_CORRECTIONS = queries("corrections")
_COUNTED = ("tickets_removed", "directory_entries", "tickets", "texts", "tickets_where_it_was_visible")


def apply_pending(job: Connection, settings: Settings) -> None:
    """Reconcile the home's list with the database's, if they differ. It takes the base's lock itself."""
    if any(_differences(job, settings)):
        with holding(job, Lock.BASE), job.transaction():
            reconcile(job, settings)


def _differences(job: Connection, settings: Settings) -> tuple[list[Erasure], list[Erasure], list[Erasure]]:
    """Give the erasures that the database lacks, those to apply again, and those that the home lacks."""
    in_the_home, stored = erasure_list.read_file(settings.erasures_file), erasure_list.read_table(job)
    is_outdated = dict(job.all(tuple[str, bool], _LIST["receipts"]))
    lacking = [e for e in in_the_home if e.receipt not in is_outdated and (not e.demo or is_demo(job))]
    # One that an earlier release applied by a narrower rule waits for its key, as loads do.
    key = erasure_list.home_key(settings)
    outdated = [
        e for e in stored if is_outdated.get(e.receipt) and key and e.key == erasure_list.fingerprint(key)
    ]
    copied = {each.receipt for each in in_the_home}
    return lacking, outdated, [each for each in stored if each.receipt not in copied]


def is_demo(job: Connection) -> bool:
    return bool((base := read_base(job)) and base.fonte == DEMO)


def reconcile(job: Connection, settings: Settings) -> int:
    """Apply and count the erasures that a restore or a crash left out, and copy to the home those that it lacks."""
    customers.protect_after_upgrade(job, settings)
    lacking, outdated, uncopied = _differences(job, settings)
    if lacking or outdated:
        key = erasure_list.made_key(job, settings)
        # One pass serves them all, so each receipt gets the sum.
        counts, _ = erase(job, erasure_list.suppression_of(key, [*lacking, *outdated]))
        counts |= copies.erase(settings, erasure_list.suppression_of(key, lacking), act=True)
        for erasure in lacking:
            add_to_table(job, erasure, {**counts, "reapplied_together": len(lacking)})
        job.execute(_LIST["redone"], {"receipts": [erasure.receipt for erasure in outdated]})
        forget_statistics(job)
    if uncopied:
        add_to_file(settings, uncopied)
    return len(lacking)


def add_to_file(settings: Settings, new: list[Erasure]) -> None:
    erasures = [*erasure_list.read_file(settings.erasures_file), *new]
    erasure_list.write_file(settings.erasures_file, erasures)


def add_to_table(job: Connection, erasure: Erasure, counts: Counts) -> None:
    job.execute(_LIST["save_key"], {"fingerprint": erasure.key})
    job.execute(_LIST["save_receipt"], {**dict(erasure), "hashes": None, "counts": Jsonb(counts)})
    rows = ((h, kind.value, erasure.receipt) for kind, hashes in erasure.hashes.items() for h in hashes)
    copy_rows(job, "servico.supressao", "resumo tipo recibo", rows)


def erase(job: Connection, suppression: Suppression) -> tuple[Counts, list[int]]:
    """Erase, and give the counts and the tickets touched. The planner's steps then clean and index those again."""
    tickets = job.all(tuple[int, bool], _SQL["every_ticket"])
    # An intake that came first has marked a listed ticket as erased, but has left its history and trails.
    is_marked = {ticket: marked for ticket, marked in tickets if suppression.has_ticket(ticket)}
    removed = [ticket for ticket, marked in is_marked.items() if not marked]
    counts = Counter(dict.fromkeys(_COUNTED, 0))
    counts["tickets_removed"] = len(removed)
    articles_before = articles.count(job)
    job.execute(_NOTES["remove_quoting"], {"ids": list(is_marked)})
    withdrawal.remove(job, removed)
    job.execute(_LISTING["erase_kept"])
    job.execute(_SQL["mark_erased"], {"ids": list(is_marked)})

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
    erased = {row for row in people.everyone(job) if suppression.receipts_of(as_person(row))}
    people.remove(job, erased)
    reporters.keep_only(job, map(as_person, people.everyone(job)))
    authors = list(map(person_id, erased))
    traces = {"ids": touched, "authors": authors, "hashes": [entry.digest for entry in suppression.entries]}
    job.execute(_SQL["drop_traces"], traces)
    counts.update(
        directory_entries=len(authors), tickets=len(touched), tickets_where_it_was_visible=len(exposed)
    )
    counts["questions"] = _rewrite_questions(job, suppression)
    if reasons := _rewrite_reasons(job, suppression):
        counts["reasons"] = reasons
    job.execute(_SQL["drop_model_answers"])
    counts.update(whatsapp.erase(job, suppression, customers_named(job, suppression), [*is_marked, *exposed]))
    counts.update(conversations.erase(job, suppression))
    if reached := articles_before - articles.count(job) + articles.erase(job, suppression):
        counts["articles"] = reached
    counts.update(_rename_customers_and_keys(job, suppression))
    results.erase(job, suppression)
    job.execute(_OPEN["withdraw"], {"ids": touched})
    job.execute(_NOTES["remove_quoting"], {"ids": exposed})
    withdrawal.withdraw(job, exposed)
    job.execute(_HELD["erase"], {"removed": list(is_marked), "exposed": exposed})
    job.execute(_SQL["drop_derived"], {"ids": exposed})
    if ended := _drop_trails(job, suppression, [*is_marked, *exposed]):
        counts["known_incidents_ended"] = ended
    log.erase(job, suppression)
    # Even if no mention was found, the history model may have learnt from text that the source has since dropped.
    start_over(job, templates.STEP.name, embedders.STEP.name)
    hnsw.condemn(job)
    job.execute(_CONTROL["index_is_stale"])
    return dict(counts), [*removed, *touched]


def forget_statistics(job: Connection) -> None:
    for statement in job.all(str, _SQL["analyze"], {"schemas": schema.SCHEMAS}):
        job.execute(statement)


def _rewrite_questions(job: Connection, suppression: Suppression) -> int:
    rewritten = 0
    for question, *texts in job.stream(tuple[int, str, str], _SQL["questions"]):
        title, text = suppression.apply([Cleaned(each) for each in texts])
        if title.reasons or text.reasons:
            job.execute(_SQL["rewrite_question"], {"id": question, "title": title.text, "text": text.text})
            rewritten += 1
    return rewritten


def _drop_trails(job: Connection, suppression: Suppression, tickets: list[int]) -> int:
    """Delete the trails that name these tickets or the person, and count the open incidents that go with them."""
    before = job.one(int, _SQL["open_incidents"])
    job.execute(_SQL["drop_trails"], {"ids": tickets})
    subjects = job.all(tuple[int, str], _SQL["trail_subjects"])
    job.execute(_SQL["drop_trails_by_id"], {"ids": [n for n, about in subjects if suppression.find(about)]})
    return max(0, before - job.one(int, _SQL["open_incidents"]))


def _rewrite_reasons(job: Connection, suppression: Suppression) -> int:
    rewritten = 0
    for act, stored in job.all(tuple[int, str], _SQL["reasons"]):
        (reason,) = suppression.apply([Cleaned(stored)])
        if reason.reasons:
            rewritten += job.execute(_SQL["rewrite_reason"], {"id": act, "text": reason.text}).rowcount
    return rewritten


def _rename_customers_and_keys(job: Connection, suppression: Suppression) -> Counts:
    """Call it after the search for mentions, which knows a customer's tickets by the old name."""
    named = customers_named(job, suppression)
    customers.rename(job, named)
    customers.drop_unused(job)
    # An agent's key is often named after them, and a group may be.
    keys = [name for name in job.all(str, _SQL["key_names"]) if suppression.customer(name) != name]
    for name in keys:
        names = {"old": name, "new": f"apagada-{secrets.token_hex(6)}"}
        job.execute(_SQL["rename_key"], names)
        job.execute(_SQL["rename_group"], names)
    return {name: len(each) for name, each in (("customers_renamed", named), ("keys_renamed", keys)) if each}


def _rewrite(job: Connection, mention: Mention) -> None:
    def rewrite_together(statement: str, texts: list[tuple[StoredText, list[Hit]]]) -> None:
        new = [
            {"campo": row.campo, "ordem": row.ordem, "texto": masked(row.texto, hits)} for row, hits in texts
        ]
        if new:
            job.execute(_SQL[statement], {"ticket": mention.ticket, "texts": Jsonb(new), "reason": REASON})

    def values(row: StoredText, hits: list[Hit]) -> dict[str, object]:
        place = {"ticket": mention.ticket, "field": row.campo, "order": row.ordem}
        return {**place, "text": masked(row.texto, hits), "reason": REASON}

    found = mention.raw + mention.later
    word_usage.forget(job, (row.texto[hit.start : hit.end] for row, hits in found for hit in hits))
    rewrite_together("rewrite_messages", [each for each in mention.raw if each[0].campo == MESSAGE])
    rewrite_together("rewrite_masked", [each for each in mention.later if each[0].camada == "texto"])
    for row, hits in mention.raw:
        if row.campo != MESSAGE:
            field = sql.SQL(_SQL["rewrite_field"]).format(column=sql.Identifier(row.campo))
            job.execute(field, values(row, hits))
    for row, hits in mention.later:
        if row.camada == "correcao":
            job.execute(_CORRECTIONS["rewrite"], values(row, hits))
        # Any layer counts, since an intake that came first may have withdrawn the ticket from `pronto`.
        words = " ".join(row.texto[hit.start : hit.end] for hit in hits)
        job.execute(_SQL["drop_terms"], {"terms": list(count_terms(words))})
