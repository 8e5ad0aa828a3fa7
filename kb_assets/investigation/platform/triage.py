"""The first look at the platform. A known failure code has a known remedy, and needs no loop."""

from kb_assets.investigation.core.trail import Observation, Stop
from kb_assets.investigation.platform import symptoms
from kb_assets.investigation.platform.facts import Records
from kb_assets.investigation.platform.symptoms import AUDIT, FRESHNESS, QUARANTINE, RETRIEVAL, RUN, SLOW

# Each playbook, whose words are in words.toml, and the failure codes that it answers.
_CODES = {
    "source_unreadable": "missing_source missing_file unreadable_source broken_source unsupported_source no_tickets "
    "not_utf8 wrong_encoding no_header bad_source_value missing_driver source_too_large bad_queries bad_url",
    "source_differs": "too_many_removals source_changed",
    "api_failed": "api_failed api_moved",
    "spending_cap": "spending_cap",
    "model_unavailable": "model_unavailable model_changed download_failed missing_extra",
    "bad_configuration": "bad_rules bad_setting bad_people bad_embedder language_is_fixed erasure_key_missing",
    "canary": "canary_survived canary_lost",
    "run_again": "stale_rules not_audited database_failed database_unreachable worker_died interrupted",
    "system_error": "system_error",
}
PLAYBOOKS = {code: playbook for playbook, codes in _CODES.items() for code in codes.split()}
_LEADS = {
    AUDIT: {"rules_changes": 0.6, "runs": 0.5, "held_tickets": 0.4},
    RETRIEVAL: {"model_changes": 0.6, "rules_changes": 0.5, "runs": 0.4},
    SLOW: {"index_state": 0.6, "memory_settings": 0.5, "runs": 0.4, "model_changes": 0.3},
    RUN: {"rules_changes": 0.5, "model_changes": 0.4, "runs": 0.3},
}


def _playbook(code: str, name: str, **facts: object) -> Observation:
    return Observation(code=code, facts={"playbook": name, **facts}, stop=Stop.PLAYBOOK)


def look(records: Records, name: str, symptom: symptoms.Symptom) -> Observation:
    if name == SLOW:
        code = "slower" if symptom.bad else "not_measured_slower"
        return Observation(code=code, facts=symptom.facts, leads=_LEADS[SLOW])
    if name not in symptoms.failing(records):
        return Observation(code="passing", stop=Stop.NOTHING_TO_EXPLAIN)
    if name == QUARANTINE:
        lines = records.quarantine()
        reason = max(lines, key=lines.__getitem__)
        return _playbook(
            "lines_refused", "quarantine", lines=sum(lines.values()), reason=reason, most=lines[reason]
        )
    if name in (RUN, FRESHNESS):
        if failed := symptoms.failed_runs(records):
            failure = failed[-1].failure or "interrupted"
            facts = {"step": failed[-1].step, "failure": failure}
            if failure in PLAYBOOKS:
                return _playbook("known_failure", PLAYBOOKS[failure], **facts)
            return Observation(code="unknown_failure", facts=facts, leads=_LEADS[RUN])
        hours = records.hours_overdue()
        cause = "not_loaded" if "behind" in hours else "not_reconciled"
        playbook = "load_running" if records.is_loading() else cause
        return _playbook("overdue", playbook, hours=max(hours.values(), default=0))
    code = f"{name}_failed" if symptom.good else f"{name}_never_passed"
    return Observation(code=code, facts=symptom.facts, leads=_LEADS[name])
