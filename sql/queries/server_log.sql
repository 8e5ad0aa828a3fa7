-- name: review
-- `safe` lists the values that keep text out, the usual one first. A module's settings exist only where it is loaded.
WITH advice (name, safe, matters) AS (VALUES
    -- An error's message and detail quote the value that caused it.
    ('log_min_messages', '{log,fatal,panic}'::text[], true),
    ('log_min_error_statement', '{panic}', true),
    ('log_parameter_max_length_on_error', '{0}', true),
    -- A statement is logged with its parameters.
    ('log_parameter_max_length', '{0}',
     current_setting('log_statement') IN ('mod', 'all')
     OR current_setting('log_min_duration_statement') <> '-1'
     OR current_setting('log_min_duration_sample') <> '-1'
     OR current_setting('log_transaction_sample_rate') <> '0'),
    -- A dump is copied in as text, and a session that is ended meanwhile logs the row that it had reached.
    ('log_error_verbosity', '{terse}', %(restoring)s),
    -- A plan holds its parameters as constants.
    ('debug_print_plan', '{off}', true),
    ('auto_explain.log_min_duration', '{-1}', true),
    ('pgaudit.log_parameter', '{off}', true)
)
SELECT name, value, matters AND setting <> value AS leaks,
       format('ALTER %%s %%I SET %%s = %%L',
              -- A role's own value overrides the database's.
              CASE WHEN source IN ('user', 'database user') THEN format('ROLE %%I IN DATABASE', session_user)
                   ELSE 'DATABASE' END,
              current_database(), name, value) AS statement
FROM advice JOIN pg_settings USING (name),
     LATERAL (SELECT CASE WHEN setting = ANY (safe) THEN setting ELSE safe[1] END AS value) AS chosen
ORDER BY name

-- name: set_for_session
SELECT set_config(%(name)s, %(value)s, false)
