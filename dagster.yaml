# The instance behind `kb load` and `kb ui`, which copy this file into KB_HOME and set KB_DAGSTER_URL.
storage:
  custom:
    module: kb_assets.defs.storage
    class: Storage
    config:
      postgres_url:
        env: KB_DAGSTER_URL

# Captured output would be one more place for ticket text to land.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

concurrency:
  runs:
    max_concurrent_runs: 4

telemetry:
  enabled: false

nux:
  enabled: false
