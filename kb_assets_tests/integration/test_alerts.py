"""The manual's alert rules, run by Prometheus's own tool."""

import subprocess
from pathlib import Path

import pytest
import yaml

pytestmark = pytest.mark.integration

RULES = Path(__file__).parents[2] / "docs" / "alerts.yml"
HOUR, DAY = 3600, 86_400
ERRORS = 'kb_request_seconds_count{route="/v1/suggestions",status="503"}'
ANSWERS = 'kb_request_seconds_count{route="/v1/suggestions",status="200"}'
CASES = 'kb_outbox_oldest_age_seconds{kind="case.confirmed",receiver="webhook"}'
# A sample every five minutes, for 27 hours. A number stands for a series that never moves.
WELL = {
    "up": 1,
    "kb_database_up": 1,
    "kb_figures_up": 1,
    "kb_has_source": 1,
    "kb_daemon_seen_age_seconds": 15,
    "kb_freshness_limit_seconds": 26 * HOUR,
    "kb_base_behind_seconds": 15,
    "kb_source_whole_read_age_seconds": 24 * HOUR,
    "kb_backup_restored_age_seconds": 25 * HOUR,
    'kb_check_failing{check="leak_audit",level="error"}': 0,
    'kb_check_failing{check="quarantine",level="warning"}': 0,
    'kb_held_oldest_age_seconds{reason="cpf"}': 5 * DAY,
    'kb_outbox_given_up{kind="case.confirmed",receiver="webhook"}': 0,
    "kb_webhook_disabled": 0,
    'kb_chat_alerts{kind="emergency"}': 0,
    'kb_chat_alerts{kind="person"}': 2,
    'kb_chat_alerts_oldest_age_seconds{kind="person"}': 600,
    "kb_questions_last_day": 200,
    "kb_questions_answered_ratio": 0.6,
    CASES: 20,
    ERRORS: 3,
    ANSWERS: "0+100x324",
}
FALLS = "0.6x100 0.2x224"
# What differs from a desk that is well, and the only alert that then fires.
SITUATIONS = [
    ({"kb_questions_last_day": 200}, None),
    ({"up": 0}, "KbServerDown"),
    ({"kb_database_up": 0, "kb_figures_up": 0}, "KbDatabaseDown"),
    ({"kb_database_up": "1x5 0"}, None),
    ({"kb_figures_up": 0}, "KbFiguresMissing"),
    ({ERRORS: "0+20x324"}, "KbServerErrors"),
    ({ERRORS: "0+1x324", ANSWERS: 0}, None),
    ({ERRORS: "0+20x324", ANSWERS: "0+9000x324"}, None),
    ({"kb_daemon_seen_age_seconds": HOUR}, "KbDaemonDown"),
    ({"kb_daemon_seen_age_seconds": None}, None),
    (
        {"kb_base_behind_seconds": 27 * HOUR, 'kb_check_failing{check="freshness",level="error"}': 1},
        "KbBaseStale",
    ),
    ({"kb_source_whole_read_age_seconds": 27 * HOUR}, "KbBaseStale"),
    ({'kb_check_failing{check="leak_audit",level="error"}': 500}, "KbCheckFailing"),
    ({'kb_check_failing{check="quarantine",level="warning"}': 1}, "KbCheckWarning"),
    ({"kb_backup_restored_age_seconds": 3 * DAY}, "KbBackupOld"),
    ({'kb_held_oldest_age_seconds{reason="reported"}': 4 * DAY}, "KbHeldTicketsWait"),
    ({'kb_held_oldest_age_seconds{reason="cpf"}': 15 * DAY}, "KbHeldTicketsWait"),
    ({'kb_chat_alerts{kind="emergency"}': 1}, "KbEmergencyUnattended"),
    ({'kb_chat_alerts_oldest_age_seconds{kind="person"}': HOUR}, "KbCustomerAwaitsPerson"),
    ({ERRORS: "0+20x324", ANSWERS.replace("suggestions", "alerts/count"): "0+9000x324"}, "KbServerErrors"),
    ({CASES: 2 * HOUR}, "KbNewCasesStuck"),
    ({CASES.replace("webhook", "none"): 9 * DAY}, None),
    ({'kb_outbox_oldest_age_seconds{kind="note.remove",receiver="helpdesk"}': 4 * HOUR}, "KbOutboxStuck"),
    ({'kb_outbox_given_up{kind="case.confirmed",receiver="webhook"}': 1}, "KbEventsGivenUp"),
    ({"kb_webhook_disabled": 1}, "KbWebhookDisabled"),
    ({"kb_questions_answered_ratio": FALLS}, "KbFewQuestionsAnswered"),
    ({"kb_questions_answered_ratio": FALLS, "kb_questions_last_day": 5}, None),
    # A desk that nobody uses, and then a base with no source.
    ({"kb_questions_answered_ratio": None, "kb_questions_last_day": 0, ANSWERS: 7}, None),
    (
        {"kb_has_source": 0, "kb_daemon_seen_age_seconds": 9 * DAY, "kb_backup_restored_age_seconds": None}
        | {"kb_base_behind_seconds": None, "kb_source_whole_read_age_seconds": None},
        None,
    ),
]


def unit_test(changes, alert):
    """Only the rules that look back a day are run for that long, since it is slow."""
    series = [
        {
            "series": name.replace("{", '{job="kb",') if "{" in name else name + '{job="kb"}',
            "values": values if isinstance(values, str) else f"{values}x324",
        }
        for name, values in (WELL | changes).items()
        if values is not None
    ]
    firing = {
        "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
        "eval_time": "27h" if alert == "KbCheckWarning" or "kb_questions" in str(changes) else "30m",
        "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1}] if alert else [],
    }
    return {"name": str(changes), "interval": "5m", "input_series": series, "promql_expr_test": [firing]}


def promtool(*arguments):
    done = subprocess.run(["promtool", *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_each_alert_fires_for_its_own_fault_and_for_nothing_else(tmp_path):
    (group,) = yaml.safe_load(RULES.read_bytes())["groups"]
    assert {rule["alert"] for rule in group["rules"]} == {alert for _, alert in SITUATIONS if alert}
    tests = [unit_test(*each) for each in SITUATIONS]
    file = tmp_path / "tests.yml"
    file.write_text(yaml.safe_dump({"rule_files": [str(RULES)], "evaluation_interval": "5m", "tests": tests}))
    promtool("check", "rules", "--lint-fatal", RULES)
    promtool("test", "rules", file)
