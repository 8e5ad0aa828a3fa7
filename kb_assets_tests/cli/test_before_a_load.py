"""`kb doctor`, `kb load --dry-run` and `kb rules diff`: they look, and change nothing."""

import json
import stat

import pytest

from kb_assets.cleaning.engine.operator_rules import parse_rules
from kb_assets.defs.load import Load, check_before_load
from kb_assets.errors import KbError
from kb_assets.pipeline.bruto.intake import Request
from kb_assets.pipeline.doctor import examine
from kb_assets.pipeline.dry_run import forecast
from kb_assets.pipeline.rules_diff import preview
from kb_assets.sources.source import SourceOptions
from kb_assets_tests.models import fake_api
from kb_assets_tests.models.test_api import LARGE, use
from kb_assets_tests.support import HISTORY, run_kb, ticket, write_history

PLAIN = SourceOptions()


def test_doctor_names_settings_without_their_values_and_makes_one_real_call(base):
    with fake_api.serving() as api:
        base.configure(api_url=api.url, api_key=fake_api.KEY, embedder=str(LARGE))
        environment = {**base.settings.environment(), "KB_LANGAUGE": "english"}
        run = run_kb("doctor", write_history(base.file, HISTORY), environment=environment)
        assert len(api.received) == 1
    assert run.returncode == 0, run.stderr
    for expected in ("KB_API_KEY", "Did you mean KB_LANGUAGE?", "shared_buffers", "1024 dimensions"):
        assert expected in run.stdout
    assert not any(value in run.stdout for value in (fake_api.KEY, api.url, base.url))


def test_doctor_reports_every_fault_and_not_only_the_first(base):
    base.write_rules("[[remove]]\n")
    failures = {
        check.name: check.failure.code
        for check in examine(base.database, "absent.csv", PLAIN)
        if check.failure
    }
    assert failures == {"rules": "bad_rules", "source": "missing_source", "embedder": "bad_rules"}


def test_an_api_that_is_down_stops_a_first_load_but_only_warns_a_later_one(base):
    request = Load(str(write_history(base.file, HISTORY)))
    with fake_api.serving() as api:
        base.configure(api_url=api.url, api_key="outra", embedder=str(LARGE))
        with pytest.raises(KbError, match="HTTP 401"):
            check_before_load(base.settings, request)
        base.configure(api_key=fake_api.KEY)
        use(base)
        base.load(HISTORY)
        base.configure(api_key="outra")
        assert any("HTTP 401" in warning for warning in check_before_load(base.settings, request)[1])


def test_a_load_restricts_the_env_file_to_its_owner(base, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = tmp_path / ".env"
    file.write_text("KB_API_KEY=inventada\n")
    file.chmod(0o664)
    assert "chmod 600" in next(examine(base.database, None, PLAIN)).warnings[0]
    check_before_load(base.settings, Load(str(write_history(base.file, HISTORY))))
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


@pytest.mark.integration
def test_a_dry_run_counts_and_estimates_without_creating_a_base(tmp_path):
    source = write_history(tmp_path / "history.jsonl", [*HISTORY, b"{"])
    environment = {"KB_HOME": str(tmp_path / "home"), "KB_EMBEDDER": "api:m", "KB_API_PRICE": "1000"}
    expected = json.loads(run_kb("load", source, "--dry-run", "--json", environment=environment).stdout)
    assert (expected["in_scope"], expected["quarantined"]) == (6, 1)
    assert expected["excluded"] == {"not_closed": 1, "confidential": 1}
    assert expected["dollars"] == pytest.approx(expected["tokens"] / 1000) != 0
    assert "Estimated time" in run_kb("load", source, "--dry-run", environment=environment).stdout
    assert not (tmp_path / "home").exists()


def test_a_dry_run_foretells_what_the_load_then_does(history):
    later = [*HISTORY[1:], ticket(109), ticket(110)]
    history.write_rules('[[remove]]\nwords = ["CNAB"]\n')
    before = history.dump("--restrict-key=fixed", "--exclude-table-data=bruto.regra_id_seq")
    expected = forecast(history.settings, Request(str(write_history(history.file, later))))
    assert history.dump("--restrict-key=fixed", "--exclude-table-data=bruto.regra_id_seq") == before
    done = history.load(later)
    assert (expected["to_clean"], expected["removed"]) == (done["cleaned"], done["removed"]) == (3, 1)


def test_a_rules_diff_counts_by_reason_and_writes_nothing(loaded, tmp_path):
    before = loaded.dump("--restrict-key=fixed")
    assert preview(loaded.database, parse_rules(""), 100, 1)["texts_changed"] == 0
    draft = tmp_path / "draft.toml"
    draft.write_text(
        '[[remove]]\nwords = ["SEFAZ"]\nsecret = true\nconfirmed = true\n[[keep]]\nwords = ["Zuleide"]\n'
    )
    effect = json.loads(loaded.kb_here("rules", "diff", draft, "--json").stdout)
    assert (effect["tickets_changed"], effect["texts_changed"]) == (2, 3)
    assert effect["reasons"]["client_name"] == {"gained": 0, "lost": 1}
    assert effect["reasons"]["secret"] == {"gained": 1, "lost": 0}
    assert "SEFAZ" not in loaded.kb_here("rules", "diff", draft).stdout
    assert loaded.dump("--restrict-key=fixed") == before


def test_a_dry_run_notes_nothing_in_the_home_and_withdraws_nothing(history):
    person = ticket(109, client="Zuleide Paranhos Tavora")
    later = write_history(history.file, [{**HISTORY[0], "confidential": True}, *HISTORY[1:], person])
    before = history.dump("--restrict-key=fixed"), sorted(history.settings.home.rglob("*"))
    expected = forecast(history.settings, Request(str(later)))
    assert (expected["removed"], expected["to_clean"], expected["excluded"]["confidential"]) == (1, 1, 2)
    assert (history.dump("--restrict-key=fixed"), sorted(history.settings.home.rglob("*"))) == before


def test_a_dry_run_is_refused_where_the_load_would_be(history):
    source = str(write_history(history.file, HISTORY[:1]))
    with pytest.raises(KbError, match="too_many_removals"):
        forecast(history.settings, Request(source))
    assert forecast(history.settings, Request(source, allow_removals=True))["removed"] == 5


def test_a_dry_run_leaves_no_text_in_the_write_ahead_log(history):
    who = {"name": "Tamandua Quixaba", "role": "client"}
    new = [ticket(109, "jabuticaba", author=who), ticket(110, "jabuticaba", status="open")]
    source = str(write_history(history.file, [*HISTORY, *new]))
    history.rows("CREATE EXTENSION pg_walinspect")
    logged = (
        "SELECT count(*) FROM pg_get_wal_block_info(%s::pg_lsn, pg_current_wal_flush_lsn()) "
        "WHERE position(%s::bytea IN coalesce(block_data, block_fpi_data)) > 0"
    )

    def words_logged_by(work):
        (start,) = history.column("SELECT pg_current_wal_insert_lsn()::text")
        work()
        history.rows("CHECKPOINT")
        return [word for word in ("jabuticaba", "Quixaba") if history.column(logged, [start, word]) != [0]]

    with history.database.open_job() as keeper:
        # Without a slot, the checkpoint removes a segment that the work has filled.
        keeper.execute("SELECT pg_create_physical_replication_slot('kept', true, temporary => true)")
        assert words_logged_by(lambda: forecast(history.settings, Request(source))) == []
        assert words_logged_by(lambda: history.read([*HISTORY, *new])) == ["jabuticaba", "Quixaba"]
