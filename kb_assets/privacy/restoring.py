"""A restore that never widens who sees what, and loses no customer's request."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from psycopg.types.json import Jsonb

from kb_assets.cleaning.operator_rules import OperatorRules
from kb_assets.cleaning.spans import Page
from kb_assets.db import backup, backup_file, customers, revocations
from kb_assets.db.backup_rules import rules_in
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, one, queries
from kb_assets.db.revocations import Revocation
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.files import write_private
from kb_assets.hashing import hash64
from kb_assets.layers import erasure, people, sensitive, withdrawal
from kb_assets.layers.steps import Step, Task
from kb_assets.layers.work import perform
from kb_assets.models.spec import Spec
from kb_assets.privacy import requests, retention
from kb_assets.search.kit import read_rules
from kb_assets.settings import Settings

_SQL = queries("restoring")
_CONTROL = queries("control")
_CASES = queries("new_cases")
_OPEN = queries("open_tickets")
_STRICTEST_FIRST = ("exclude", "local", "send")

# The statements that copy from the replaced base, in order, and how it must be related to the backup for each.
_CARRIED = {
    "revoked_keys": "always",
    "newer_keys": "always",
    "passwords": "always",
    "transfers": "always",
    "spending": "always",
    "outrun_conversations": "alike",
    "conversations": "alike",
    "new_cases": "alike",
    "events": "alike",
    "expired_events": "alike",
    "customer_logins": "same",
    "retired_cases": "same",
    "self_service_off": "same",
    "api_embedders": "same",
    "default_embedder": "same",
    "pushed_answers": "current",
    "people": "current",
    "last_read": "later",
}


@dataclass
class Report:
    made_at: datetime
    had_base: bool = False  # Of the same history.
    had_journal: bool = False  # And no base.
    counts: Counter[str] = field(default_factory=Counter)


def restore(database: Database, path: Path, *, replace: bool) -> Report:
    """Put the backup in place, and apply to it what was restricted or asked for since, before it is served."""
    with backup_file.reading(path, check_dump=False) as contents:
        report, rules = Report(contents.manifest.made_at), rules_in(contents.rules)
    backup.restore(
        database,
        path,
        replace=replace,
        before_swap=lambda job: _settle_the_present(job, database.settings, rules),
        before_serving=lambda restored: _carry_forward(restored, rules, report),
    )
    return report


def _settle_the_present(job: Connection, settings: Settings, theirs: OperatorRules) -> None:
    """Make the base and its home agree, since the restore draws on both."""
    with holding(job, Lock.BASE), job.transaction():
        erasure.reconcile(job, settings)
    applied = one(job, _CONTROL["latest_rules"])
    if (
        settings.rules_file.exists()
        or erasure.is_demo(job)
        or not applied
        or applied.operador == theirs.digest
    ):
        return
    if applied.operador != OperatorRules().digest:
        raise KbError(
            "rules_missing",
            f"The base was cleaned under rules that neither this home nor the backup has; nothing was changed. "
            f"Put them in {settings.rules_file}, or give them up by making that file empty.",
        )
    if theirs.keep:  # The operator has deleted the file, so its [[keep]] entries must not return.
        write_private(settings.rules_file, "")


def _carry_forward(database: Database, theirs: OperatorRules, report: Report) -> None:
    settings, counts = database.settings, report.counts
    with database.connect(Role.JOB) as job:
        relation = one(job, _SQL["relation"])
        if relation.alike:
            customers.rename(job, dict(job.execute(_SQL["other_pseudonyms"]).fetchall()))
        # The present has had its erasures, so from here on the two bases name things alike.
        counts["erasures"] = requests.reapply(database)
        journal = revocations.read(settings)
        report.had_base, report.had_journal = relation.same, bool(journal) and not relation.known
        # It is about the history that this home holds or held, of which a later base tells more.
        applies = not relation.later and (relation.same or not relation.known)
        since = [line for line in journal if applies and line.at > report.made_at]
        with job.transaction():
            _copy_rows(job, settings, relation, counts)
            _follow_journal(job, journal, [] if relation.known else since, counts)
            _keep_choices(job, settings, relation, since, counts)
            _hold(job, _withdrawn(job, relation, since), counts)
            _clean_again(job, relation, read_rules(settings.rules_file), theirs, counts)
        revocations.note_keys(job, settings)
    if counts["people"]:  # Questions are cleaned by the directory too.
        perform(database, Task(Step.PEOPLE), people.write_people)
    if relation.current:
        counts["expired"] = sum(retention.expire(database).values())


def _copy_rows(job: Connection, settings: Settings, relation: Any, counts: Counter[str]) -> None:
    holds = {"always": True, **relation._asdict()}
    embedder = str(Spec.parse(settings.embedder)) if settings.embedder else ""
    values = {**holds, "embedder": embedder, "events_expire": settings.log_days is not None}
    job.execute(_SQL["lock"])
    for name, condition in _CARRIED.items():
        if holds[condition]:
            counts[name] += job.execute(_SQL[name], values).rowcount


def _follow_journal(
    job: Connection, journal: list[Revocation], since: list[Revocation], counts: Counter[str]
) -> None:
    """A key is never put back in force, so its line holds whatever its date."""
    keys = [key for line in journal for key in line.keys]
    counts["revoked_keys"] += job.execute(_SQL["noted_keys"], {"keys": keys}).rowcount
    retired = [ticket for line in since for ticket in line.retired]
    counts["retired_cases"] += job.execute(_SQL["noted_retirements"], {"ids": retired}).rowcount
    off = {client for line in since for client in line.self_service_off}
    for (client,) in job.execute(_CASES["enabled"]).fetchall():
        if hash64(client) in off:
            counts["self_service_off"] += job.execute(_CASES["disable"], {"client": client}).rowcount


def _keep_choices(
    job: Connection, settings: Settings, relation: Any, since: list[Revocation], counts: Counter[str]
) -> None:
    """The stricter policy holds, and the later source: an older export or older options would publish too much."""
    if not (base := one(job, _CONTROL["base"])):
        return
    noted = [line.choices for line in since if line.choices][-1:]
    present = [one(job, _SQL["present_choices"])] if relation.known and relation.alike else []
    for choices in present if relation.later else noted:
        source = {"location": choices.location, "options": Jsonb(choices.options)}
        counts["source"] = job.execute(_SQL["set_source"], source).rowcount
    for choices in [*present, *noted] if relation.same else noted:
        counts["source"] += job.execute(_SQL["leave_out"], {"names": choices.left_out}).rowcount
    policies = [base.sensiveis, settings.sensitive, *(choices.policy for choices in (*present, *noted))]
    policy = next(each for each in _STRICTEST_FIRST if each in policies)
    sensitive.apply_policy(job, settings.model_copy(update={"sensitive": policy}))
    counts["policy"] = int(policy != base.sensiveis)


def _withdrawn(job: Connection, relation: Any, since: list[Revocation]) -> list[int]:
    if relation.later:
        return [row.id for row in job.execute(_SQL["withdrawn"])]
    ids = [ticket for line in since for ticket in line.tickets]
    if relation.same:
        ids += [row.id for row in job.execute(_SQL["private"])]
    return [row.id for row in job.execute(_SQL["in_the_base"], {"ids": ids})]


def _hold(job: Connection, ids: list[int], counts: Counter[str]) -> None:
    """Only the source can say what these are now, so they leave every layer until it is read."""
    if ids:
        job.execute(_SQL["await_the_source"], {"ids": ids})
        withdrawal.remove(job, ids)
        job.execute(_SQL["read_the_whole_source"])
        counts["tickets_held"] += len(ids)


def _clean_again(
    job: Connection, relation: Any, rules: OperatorRules, theirs: OperatorRules, counts: Counter[str]
) -> None:
    """The rest stay in search while a new rules version passes over them, as after any change of rules."""
    ids = {row.id for row in job.execute(_SQL["shown_less"])} if relation.current else set()
    applied = one(job, _CONTROL["latest_rules"])
    if applied and applied.operador != rules.digest:
        given_up = set(theirs.keep) - set(rules.keep)
        counts["rules"], counts["keep_rules_left_out"] = 1, len(given_up)
        masking = OperatorRules(remove=(*rules.remove, *given_up))
        with job.cursor("served") as served:
            served.itersize = 2000
            ids |= {
                ticket
                for ticket, text in served.execute(_SQL["served_texts"])
                if any(masking.removed(Page(text)))
            }
    expired = [row.id for row in job.execute(_SQL["expired"], {"ids": list(ids)})]
    _hold(job, expired, counts)
    again = sorted(ids - set(expired))
    withdrawal.withdraw(job, again)
    job.execute(_OPEN["withdraw"], {"ids": again})
    job.execute(_CONTROL["mask_again"], {"ids": again})
    counts["tickets_cleaned_again"] = len(again)
