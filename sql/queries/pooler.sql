-- name: session
-- What the server itself says. A pooler gives its clients a process id of its own, and may rename the rest.
SELECT pg_backend_pid() AS process, current_database() AS database, session_user AS login

-- name: take_lock
SELECT pg_try_advisory_lock(%(lock)s, pg_backend_pid())

-- name: wait_for_lock
-- Several statements in one message are one transaction, and both the setting and the lock end with it.
SET LOCAL lock_timeout = {wait};
SELECT pg_advisory_xact_lock({lock}, {process})
