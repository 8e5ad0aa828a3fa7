"""Runs whose process died give their place in the queue back."""

import dagster as dg

from kb_assets.db.locks import Lock, holding
from kb_assets.defs.build import build_definitions


@dg.job
def any_job():
    pass


def test_only_a_run_that_stands_still_while_no_lock_is_held_is_closed(base):
    base.database.create()
    sensor = build_definitions(base.settings).resolve_sensor_def("abandoned_runs_sensor")
    with dg.instance_for_test() as instance:
        dead, alive = (instance.create_run_for_job(any_job, status=dg.DagsterRunStatus.STARTED) for _ in "ab")
        context = dg.build_sensor_context(instance=instance, resources={"base": base.database})

        def failed_after_a_look():
            sensor.evaluate_tick(context)
            return instance.get_run_ids(dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE]))

        assert failed_after_a_look() == []
        with base.database.open_job() as job, holding(job, Lock.BASE, shared=True):
            assert failed_after_a_look() == []
        instance.report_engine_event("Still here.", alive)
        assert failed_after_a_look() == [dead.run_id]
