"""Failed checks and slow search, brought about in a real base."""

import json
import re
import tomllib
from pathlib import Path
from string import Formatter

import pytest

import kb_assets
from kb_assets.errors import KbError
from kb_assets.investigation.platform import facts
from kb_assets.investigation.platform.symptoms import CHECKS, RUN
from kb_assets.investigation.platform.triage import PLAYBOOKS
from kb_assets.pipeline.steps import STEPS
from kb_assets_tests.investigation.asking import decide, platform
from kb_assets_tests.investigation.conftest import TICKETS
from kb_assets_tests.investigation.weeks import filed
from kb_assets_tests.pipeline.test_audit import leak_into

PACKAGE = Path(kb_assets.__file__).parent


def ran(base, step, failure=None, rules=1, **counts):
    base.rows(
        "INSERT INTO controle.execucao (passo, regras, fim, falha, contagens) VALUES (%s, %s, now(), %s, %s)",
        [step, rules, failure, json.dumps(counts)],
    )


def measured(base, learned=0.6, bm25=0.4, vectors=0.4, ms=20, **fields):
    """A retrieval check as a load records it; a real one needs a history too large for a quick test."""
    scores = {"learned": learned, "bm25": bm25, "vectors": vectors}
    rankings = {name: {"hit@1": hit / 2, "hit@5": hit, "p50_ms": ms} for name, hit in scores.items()}
    ran(base, "vetor/avaliacao", questions=100, regressed=int(learned < 0.5), rankings=rankings, **fields)


def summary(shown):
    return shown.status, shown.cause and shown.cause.value, shown.confidence


def test_the_steps_and_checks_that_the_investigator_names_are_in_the_registry():
    named = {value for name, value in vars(facts).items() if name.endswith("_STEP")}
    assert named and named <= {part for step in STEPS.values() for part in step.parts}
    checks = {check.name for step in STEPS.values() for check in (*step.checks, *step.monitors)}
    assert set(CHECKS) - checks == {RUN}


def test_a_healthy_base_has_nothing_to_explain(desk):
    assert platform(desk).stop_reason == platform(desk, "leak_audit").stop_reason == "nothing_to_explain"
    assert summary(platform(desk, "slow")) == ("inconclusive", None, 0)
    with pytest.raises(KbError, match="no such check"):
        platform(desk, "other")


def test_a_known_failure_gets_its_playbook_and_no_loop(desk):
    with pytest.raises(KbError, match="too_many_removals"):
        desk.read(TICKETS[:3])
    shown = platform(desk)
    assert (summary(shown), shown.stop_reason, len(shown.trail)) == (
        ("concluded", "too_many_removals", None),
        "playbook",
        1,
    )
    desk.read([*TICKETS, b"{broken"])
    assert "one whole JSON value" in platform(desk).cause.summary


def test_an_unknown_failure_is_tied_to_what_changed(desk):
    ran(desk, "limpo/padrao", "unexpected_error", rules=2)
    shown = platform(desk)
    assert (shown.status, shown.trail[0].code) == ("inconclusive", "unknown_failure")
    assert shown.trail[1].facts["drawn"] == ["a new version of the cleaning rules"]


@pytest.mark.parametrize("cause", ["rules_change", "new_tickets"])
def test_a_failed_audit_is_blamed_on_the_rules_or_on_the_tickets_by_which_ones_it_holds(desk, cause):
    new = filed(8, 2, seed=5)
    if cause == "rules_change":
        desk.write_rules('[[remove]]\nwords = ["jaguatirica"]\n')
    desk.load(TICKETS + new, until="limpo/auditoria")
    leak_into(desk, *(each["id"] for each in (TICKETS[5:20] if cause == "rules_change" else new)))
    desk.catch_up()
    shown = platform(desk)
    assert (shown.question, summary(shown)) == (
        "Why did the leak_audit check fail?",
        ("inconclusive", cause, 0.8),
    )


def test_a_regression_is_blamed_on_the_change_that_fits_the_rankings_and_then_has_a_precedent(desk):
    def regress():
        measured(desk)
        ran(desk, "vetor/modelo", models_made=1)
        ran(desk, "vetor/indice", ranker_replaced=1)
        measured(desk, learned=0.3, vectors=0.05)
        return platform(desk)

    assert summary(regress()) == ("inconclusive", "model_change", 0.8)
    assert summary(regress()) == ("awaiting_confirmation", "model_change", 1)


def test_slow_search_is_traced_to_a_missing_index(desk):
    (index,) = desk.column("SELECT indexname FROM pg_indexes WHERE indexname LIKE 'vetor_hnsw%%'")
    desk.rows(f'DROP INDEX pronto."{index}"')
    untimed = platform(desk, "slow")
    assert (
        summary(untimed) == ("inconclusive", "index_missing", 0.45)
        and "temporal_correlation" in untimed.missing
    )
    decide(desk, untimed.id)
    for ms in (20, 22, 19, 90):
        measured(desk, ms=ms)
    assert summary(platform(desk, "slow")) == ("concluded", "index_missing", 1)


def test_every_playbook_answers_a_real_code_and_both_languages_fill_the_same_slots():
    source = "".join(path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py"))
    assert set(PLAYBOOKS) - set(re.findall(r'KbError\(\s*"(\w+)"', source)) == {"interrupted"}
    words = tomllib.loads((PACKAGE / "investigation" / "words.toml").read_text(encoding="utf-8"))
    assert set(PLAYBOOKS.values()) <= set(words["advice"])
    for pair in (pair for section in words.values() for pair in section.values()):
        english, portuguese = ({slot for _, slot, _, _ in Formatter().parse(text)} - {None} for text in pair)
        assert english == portuguese
