"""Rules versions: the code's declared number, the operator's rules and one count of the history's words."""

from typing import NamedTuple

from kb_assets.cleaning.cleaner import RULES_NUMBER
from kb_assets.cleaning.engine.operator_rules import OperatorRules, Rule
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.hashing import hash64
from kb_assets.pipeline import word_usage

_SQL = queries("control")
_REVIEW = queries("review")


class RulesRow(NamedTuple):
    versao: int
    numero: int
    operador: str
    segredos: list[int]


def latest_rules(connection: Connection) -> RulesRow | None:
    return connection.first(RulesRow, _SQL["latest_rules"])


def latest_version(connection: Connection) -> int:
    """Zero before the first load."""
    return connection.first(int, _SQL["latest_rules"]) or 0


def current_version(job: Connection, rules: OperatorRules) -> int | None:
    """The latest version, unless the code or the operator's rules have changed, or the history has outgrown it."""
    latest = latest_rules(job)
    if latest and latest.numero > RULES_NUMBER:
        raise KbError("newer_base", "A newer release of kb-assets cleaned this base. Upgrade kb-assets.")
    if not latest or (latest.numero, latest.operador) != (RULES_NUMBER, rules.digest):
        return None
    return None if word_usage.is_outgrown(job, latest.versao) else latest.versao


def ensure_version(job: Connection, rules: OperatorRules) -> int:
    """The current version. A new one has every ticket masked again or, if the code's rules are the same, reviewed."""
    if version := current_version(job, rules):
        return version
    with holding(job, Lock.BASE), job.transaction():
        if version := current_version(job, rules):
            return version
        latest = latest_rules(job)
        if latest and latest.numero == RULES_NUMBER:
            # With its raw text gone, nothing tells whether a rule touches a ticket.
            job.execute(_SQL["mask_again"], {"ids": job.all(int, _REVIEW["expired"])})
            job.execute(_REVIEW["ask"], {"earlier": latest.versao})
        else:
            job.execute(_SQL["mask_again"], {"ids": None})
            job.execute(_REVIEW["call_off"])
        secrets = [each for each, rule in by_hash(rules).items() if rule.secret]
        if latest and not set(latest.segredos) <= set(secrets):
            # What a withdrawn secret rule took from `bruto`, only the source still has.
            job.execute(_SQL["read_everything_again"])
        issued = {"number": RULES_NUMBER, "operator": rules.digest, "secrets": secrets}
        version = job.one(int, _SQL["issue_rules"], issued)
        for statement in ("drop_other_rules", "add_rules"):
            job.execute(_REVIEW[statement], {"hashes": list(by_hash(rules)), "rules": version})
        word_usage.drop_unused(job)
        return version


def by_hash(rules: OperatorRules) -> dict[int, Rule]:
    """Only a rule that removes has a marker, so it never shares a hash with one that keeps."""
    return {hash64(repr(rule)): rule for rule in (*rules.keep, *rules.remove)}
