"""Runs whose process died give their place in the queue back."""

from datetime import timedelta

import dagster as dg
import pytest
from dagster import DagsterRunStatus as Status

from kb_assets.defs import runs
from kb_assets.defs.build import build_definitions, open_instance
from kb_assets.defs.sensors import abandoned_runs_sensor


@dg.job
def any_job():
    pass


@pytest.fixture
def instance(base):
    base.database.create()
    with open_instance(base.database) as opened:
        yield opened


def failed_after_a_look(base, instance):
    with dg.build_sensor_context(instance=instance, resources={"base": base.database}) as context:
        assert abandoned_runs_sensor(context).skip_message.startswith("Closed")
    return set(instance.get_run_ids(dg.RunsFilter(statuses=[Status.FAILURE])))


def test_only_a_run_with_no_session_that_has_had_time_to_open_one_is_closed(base, instance, monkeypatch):
    def run(status, **options):
        return instance.create_run_for_job(any_job, status=status, **options).run_id

    lost, dead, working, in_line = map(
        run, [Status.STARTING, Status.STARTED, Status.STARTED, Status.STARTING]
    )
    of_a_load = run(Status.STARTED, tags=runs.LOAD_TAG)
    with runs.alive(base.database, working):
        assert failed_after_a_look(base, instance) == {of_a_load}
        monkeypatch.setattr(runs, "_PATIENCE", timedelta(0))
        assert failed_after_a_look(base, instance) == {of_a_load, lost, dead}
    assert failed_after_a_look(base, instance) == {of_a_load, lost, dead, working, in_line}


def test_a_run_of_any_job_shows_that_it_is_alive(base, instance, monkeypatch):
    monkeypatch.setattr(runs, "_PATIENCE", timedelta(0))
    monkeypatch.setattr(
        "kb_assets.privacy.retention.expire", lambda _: {"closed": len(failed_after_a_look(base, instance))}
    )
    job = build_definitions(base.settings).resolve_job_def("retencao_job")
    assert job.execute_in_process(instance=instance).success
    assert not base.rows("SELECT FROM dagster.event_logs WHERE dagster_event_type = 'PIPELINE_FAILURE'")
