"""`kb audit`: a sample of `limpo`, read as the auditor and reported by routine and by shape, never by value."""

from typing import Any, NamedTuple

from kb_assets.cleaning.audit.detectors import Auditor, Finding
from kb_assets.cleaning.audit.shapes import shape
from kb_assets.cleaning.audit.suspicion import suspect
from kb_assets.db.base import loaded_base
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.pipeline.rules_version import latest_version
from kb_assets.privacy.audit.examples import invented_example
from kb_assets.search.question_cleaner import open_cleaner
from kb_assets.search.training.metrics import share_of
from kb_assets.ticket import is_derived

_SQL = queries("audit")
_HELD = queries("held")
_HELD_LISTED = 1000

# What can go wrong, as routine and kind of error. Rules can see only the leaks.
ERRORS = {
    "secrets.leak": "a password, token or key is still there",
    "personal_data.leak": "a name, document or contact is still there",
    "secrets.false_positive": "[SEGREDO] stands where there was no secret",
    "personal_data.false_positive": "a marker stands where there was no personal data",
    "normalisation.loss": "pasted code, XML or a log is mangled",
    "quotes_and_notices.loss": "useful text went as a quote or an automatic message",
    "templates.loss": "a useful answer went as a template",
    "courtesy.loss": "useful text went as a greeting, closing or signature",
    "roles.wrong_role": "the author's role, or a name's, is wrong",
}


class Sampled(NamedTuple):
    ticket: int
    field: str
    order: int
    masked: str
    role: str | None
    reasons: list[str]
    cleaned: str

    @property
    def place(self) -> dict[str, object]:
        return {"ticket": self.ticket, "field": self.field, "order": self.order}


def draw_sample(database: Database, size: int, seed: int) -> list[Sampled]:
    with database.connect(Role.AUDITOR) as auditor:
        return auditor.all(Sampled, _SQL["sample"], {"size": size, "seed": seed})


def unreviewed(database: Database, sample: list[Sampled]) -> list[Sampled]:
    with database.connect(Role.INSPECTOR) as inspector:
        done = {row[:3] for row in inspector.all(tuple[int, str, int, list[str]], _SQL["reviews"])}
    return [text for text in sample if (text.ticket, text.field, text.order) not in done]


def save_review(database: Database, text: Sampled, errors: list[str]) -> None:
    with database.connect(Role.JOB) as job:
        job.execute(_SQL["save_review"], {**text.place, "errors": errors})


def report(database: Database, sample: list[Sampled]) -> dict[str, Any]:
    with database.connect(Role.INSPECTOR) as inspector, open_cleaner(database) as cleaner:
        detectors = Auditor(loaded_base(database, inspector).idioma, cleaner.people)
        reviews = [row[3] for row in inspector.all(tuple[int, str, int, list[str]], _SQL["reviews"])]
        state = {
            "rules_version": latest_version(inspector),
            "held_tickets": inspector.all(int, _SQL["held"], {"ids": None}),
            "held_open_tickets": inspector.all(int, _SQL["held_open"]),
            "reported_tickets": inspector.all(int, _HELD["reported"], {"ids": None}),
            "barred_ranges": inspector.all(str, _SQL["barred_ranges"]),
        }
        suspicions = inspector.all(dict[str, Any], _SQL["suspicions"], {"limit": _HELD_LISTED})
    scanned = [(text, suspect(text.cleaned, detectors, cleaner.rules)) for text in sample if text.cleaned]
    by_rules = {
        f"{routine}.leak": [any(finding.routine == routine for finding in found) for _, found in scanned]
        for routine in ("secrets", "personal_data")
    }
    with database.connect(Role.AUDITOR) as auditor:
        held = [_explained(auditor, detectors, suspicion) for suspicion in suspicions]
        # A derived id means nothing in the helpdesk. A key that is itself suspect stays unshown.
        derived = [each["ticket"] for each in suspicions if is_derived(each["ticket"])]
        derived += [text.ticket for text, found in scanned if found and is_derived(text.ticket)]
        keys = dict(auditor.all(tuple[int, str], _SQL["keys"], {"ids": derived}))
        keys = {ticket: key for ticket, key in keys.items() if key and not detectors.scan(key)}
    return {
        **state,
        "sampled": len(sample),
        "reviewed": len(reviews),
        "errors": [
            {
                **dict(zip(("routine", "error"), code.split("."), strict=True)),
                "by_rules": share_of(by_rules.get(code, [])),
                "by_review": share_of([code in errors for errors in reviews]),
            }
            for code in ERRORS
        ],
        "findings": [
            {**text.place, "key": keys.get(text.ticket), **_by_shape(text.cleaned, finding)}
            for text, found in scanned
            for finding in found
        ],
        "held": [{**each, "key": keys.get(each["ticket"])} for each in held],
    }


def _by_shape(text: str, finding: Finding) -> dict[str, str]:
    return {
        "routine": finding.routine,
        "detector": finding.detector,
        "shape": shape(text[finding.start : finding.end]),
        "example": invented_example(text, finding),
    }


def _explained(auditor: Connection, detectors: Auditor, suspicion: dict[str, Any]) -> dict[str, Any]:
    """Add an example to a recorded suspicion if the auditor, who has no contacts to match, finds it again."""
    text = auditor.first(str, _SQL["one_text"], suspicion) or ""
    for finding in detectors.scan(text):
        if finding.detector == suspicion["detector"]:
            return {**suspicion, **_by_shape(text, finding)}
    return {**suspicion, "routine": "personal_data", "example": None}
