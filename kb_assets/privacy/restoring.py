"""A restore that never widens who sees what, and loses no customer's request."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from psycopg.types.json import Jsonb

from kb_assets.cleaning.engine.operator_rules import OperatorRules, read_rules
from kb_assets.cleaning.engine.spans import Page
from kb_assets.db import activity, customers, revocations
from kb_assets.db.backup import archive, dump, encryption
from kb_assets.db.backup.operator_rules import rules_in
from kb_assets.db.base import read_base
from kb_assets.db.database import Database
from kb_assets.db.leak_reports import withdraw_reported
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.db.revocations import Choices, Revocation
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.files import write_private
from kb_assets.hashing import hash64
from kb_assets.models.spec import Spec
from kb_assets.pipeline import sensitive, withdrawal
from kb_assets.pipeline.bruto import people
from kb_assets.pipeline.rules_version import latest_rules
from kb_assets.pipeline.runner import run_task
from kb_assets.pipeline.step import Task
from kb_assets.privacy import retention
from kb_assets.privacy.erasure import removal, requests
from kb_assets.settings import Settings

_SQL = queries("restoring")
_CONTROL = queries("control")
_CASES = queries("new_cases")
_OPEN = queries("open_tickets")
_CORRECTIONS = queries("corrections")
_ARTICLES = queries("articles")
_GROUPS = queries("groups")
_WHATSAPP = queries("whatsapp_privacy")
_STRICTEST_FIRST = ("exclude", "local", "send")

# The statements that copy from the replaced base, in order, and how it must be related to the backup for each.
_CARRIED = {
    "revoked_keys": "always",
    "newer_keys": "always",
    "passwords": "always",
    "doubtful_tickets": "always",
    "transfers": "always",
    "spending": "always",
    "own_term": "alike",
    "log_entries": "alike",
    "logged_keys": "same",
    "outrun_conversations": "alike",
    "conversations": "alike",
    "new_cases": "alike",
    "outrun_alerts": "alike",
    "alerts": "alike",
    "events": "alike",
    "webhook": "known",
    "expired_events": "alike",
    "requests": "alike",
    "lost_requests": "always",
    "switches_off": "always",
    "notes": "same",
    "customer_logins": "same",
    "retired_cases": "same",
    "leak_reports": "same",
    "self_service_off": "same",
    "api_embedders": "same",
    "default_embedder": "same",
    "pushed_answers": "current",
    "people": "current",
    "last_read": "later",
}


class _Relation(NamedTuple):
    """How the replaced base is related to the backup."""

    known: bool  # There was a base to replace.
    alike: bool  # Both are real, or both are the demo.
    same: bool  # They hold one history, so an id is the same ticket in both.
    current: bool  # It has read that history's source no earlier than the backup had.
    later: bool  # It has read the source since.


@dataclass
class Report:
    made_at: datetime
    had_base: bool = False  # There was a base of the same history.
    had_journal: bool = False  # The home had a journal, and no base.
    brought_files: bool = False  # The backup carried whichever of the home's files there were.
    counts: Counter[str] = field(default_factory=Counter)


def restore(
    database: Database,
    path: Path,
    *,
    replace: bool,
    after_swap: Callable[[Connection], object] = lambda job: None,
) -> Report:
    """Put the backup in place, and apply to it what was restricted or asked for since, before it is served."""
    with archive.reading(path, database.settings.backup_key_file, check_dump=False) as contents:
        report, rules = Report(contents.manifest.made_at), rules_in(contents.rules)
        report.brought_files = bool(contents.home_files) or encryption.is_encrypted(path)
    report.had_journal = bool(revocations.read(database.settings))
    dump.restore(
        database,
        path,
        replace=replace,
        before_swap=lambda job: _settle_replaced_base(job, database.settings, rules),
        after_swap=after_swap,
        before_serving=lambda restored: _carry_forward(restored, rules, report),
    )
    return report


def _settle_replaced_base(job: Connection, settings: Settings, theirs: OperatorRules) -> None:
    """Make the base and its home agree, since the restore draws on both."""
    with holding(job, Lock.BASE), job.transaction():
        removal.reconcile(job, settings)
    applied = latest_rules(job)
    if (
        settings.rules_file.exists()
        or removal.is_demo(job)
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
        relation = job.one(_Relation, _SQL["relation"])
        if relation.alike:
            customers.rename(job, dict(job.all(tuple[str, str], _SQL["other_pseudonyms"])))
        # The replaced base has had its erasures, so from here on the two bases name things alike.
        counts["erasures"] = requests.reapply(database)
        journal = revocations.read(settings)
        report.had_base, report.had_journal = relation.same, report.had_journal and not relation.known
        # The journal is about the history that this home holds or held, of which a later base tells more.
        applies = not relation.later and (relation.same or not relation.known)
        since = [line for line in journal if applies and line.at > report.made_at]
        with job.transaction():
            _copy_rows(job, settings, relation, counts)
            if relation.current:
                job.execute(_CORRECTIONS["carry_forward"])
            _follow_journal(job, journal, [] if relation.known else since, counts)
            _keep_articles(job, relation, since)
            after_backup = [line for line in journal if line.at > report.made_at]
            _keep_groups(job, relation, after_backup, counts)
            _keep_whatsapp(job, relation, after_backup, counts)
            _keep_choices(job, settings, relation, since, counts)
            _hold(job, _withdrawn(job, relation, since), counts)
            _clean_again(job, relation, read_rules(settings.rules_file), theirs, counts)
            withdraw_reported(job)
            made_at = f"{report.made_at.astimezone(settings.timezone):%d/%m/%Y %H:%M}"
            activity.record(job, activity.operator(), "base.restore", subject=made_at)
        revocations.note_keys(job, settings)
    if counts["people"]:  # Questions are cleaned by the directory too.
        run_task(database, Task(people.STEP.name))
    if relation.current:
        counts["expired"] = sum(retention.expire(database).values())


def _copy_rows(job: Connection, settings: Settings, relation: _Relation, counts: Counter[str]) -> None:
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
    """Apply the journal's lines since the backup, and all its keys, since none is ever put back in force."""
    keys = [key for line in journal for key in line.keys]
    counts["revoked_keys"] += job.execute(_SQL["noted_keys"], {"keys": keys}).rowcount
    retired = [ticket for line in since for ticket in line.retired]
    counts["retired_cases"] += job.execute(_SQL["noted_retirements"], {"ids": retired}).rowcount
    reported = [ticket for line in since for ticket in line.reported]
    counts["leak_reports"] += job.execute(_SQL["noted_reports"], {"ids": reported}).rowcount
    off = {client for line in since for client in line.self_service_off}
    for client in job.all(str, _CASES["enabled"]):
        if hash64(client) in off:
            counts["self_service_off"] += job.execute(_CASES["disable"], {"client": client}).rowcount


def _keep_articles(job: Connection, relation: _Relation, since: list[Revocation]) -> None:
    if relation.same:
        job.execute(_ARTICLES["carry_forward"])
    else:
        job.execute(_ARTICLES["hold_noted"], {"ids": [each for line in since for each in line.articles]})


def _keep_groups(job: Connection, relation: _Relation, since: list[Revocation], counts: Counter[str]) -> None:
    """Take the replaced base's mappings. The journal tells only which have changed, so those go."""
    if relation.known and relation.alike:
        job.execute(_GROUPS["carry_forward"])
        return
    changed = {group for line in since for group in line.groups}
    for group in job.all(str, _GROUPS["among"], {"groups": None}):
        if hash64(group) in changed:
            counts["groups_removed"] += job.execute(_GROUPS["remove"], {"group": group}).rowcount


def _keep_whatsapp(
    job: Connection, relation: _Relation, since: list[Revocation], counts: Counter[str]
) -> None:
    """Send nothing old. The journal tells only which customers have lost a sender, so all of theirs go.

    A lost reply costs one more message, while an old one sent again may show another customer's case.
    """
    job.execute(_WHATSAPP["silence_the_backup"])
    if relation.known and relation.alike:
        job.execute(_WHATSAPP["carry_forward"])
        return
    changed = {client for line in since for client in line.senders_of}
    lost = {"customers": [name for name in customers.in_use(job) if hash64(name) in changed], "addresses": []}
    counts["senders_removed"] += job.execute(_WHATSAPP["drop_mappings"], lost).rowcount


def _keep_choices(
    job: Connection, settings: Settings, relation: _Relation, since: list[Revocation], counts: Counter[str]
) -> None:
    """Keep the stricter policy and the later source: an older export or older options would publish too much."""
    if not (base := read_base(job)):
        return
    noted = [line.choices for line in since if line.choices][-1:]
    present = job.all(Choices, _SQL["present_choices"]) if relation.known and relation.alike else []
    for choices in present if relation.later else noted:
        source = {"location": choices.location, "options": Jsonb(choices.options)}
        counts["source"] = job.execute(_SQL["set_source"], source).rowcount
    for choices in [*present, *noted] if relation.same else noted:
        counts["source"] += job.execute(_SQL["leave_out"], {"names": choices.left_out}).rowcount
    policies = [base.sensiveis, settings.sensitive, *(choices.policy for choices in (*present, *noted))]
    policy = next(each for each in _STRICTEST_FIRST if each in policies)
    sensitive.apply_policy(job, settings.model_copy(update={"sensitive": policy}))
    counts["policy"] = int(policy != base.sensiveis)


def _withdrawn(job: Connection, relation: _Relation, since: list[Revocation]) -> list[int]:
    if relation.later:
        return job.all(int, _SQL["withdrawn"])
    ids = [ticket for line in since for ticket in line.tickets]
    if relation.same:
        ids += job.all(int, _SQL["private"])
    return job.all(int, _SQL["in_the_base"], {"ids": ids})


def _hold(job: Connection, ids: list[int], counts: Counter[str]) -> None:
    """Take tickets out of every layer until the source is read, since only it can say what they are now."""
    if ids:
        job.execute(_SQL["await_the_source"], {"ids": ids})
        withdrawal.remove(job, ids)
        job.execute(_SQL["read_the_whole_source"])
        counts["tickets_held"] += len(ids)


def _clean_again(
    job: Connection, relation: _Relation, rules: OperatorRules, theirs: OperatorRules, counts: Counter[str]
) -> None:
    """Withdraw the tickets that show too much. The rest stay in search, as after any change of rules."""
    ids = set(job.all(int, _SQL["shown_less"])) if relation.current else set()
    applied = latest_rules(job)
    if applied and applied.operador != rules.digest:
        given_up = set(theirs.keep) - set(rules.keep)
        counts["rules"], counts["keep_rules_left_out"] = 1, len(given_up)
        masking = OperatorRules(remove=(*rules.remove, *given_up))
        served = job.stream(tuple[int, str], _SQL["served_texts"])
        ids |= {ticket for ticket, text in served if any(masking.removed(Page(text)))}
    expired = job.all(int, _SQL["expired"], {"ids": list(ids)})
    _hold(job, expired, counts)
    again = sorted(ids - set(expired))
    withdrawal.withdraw(job, again)
    job.execute(_OPEN["withdraw"], {"ids": again})
    job.execute(_CONTROL["mask_again"], {"ids": again})
    counts["tickets_cleaned_again"] = len(again)
