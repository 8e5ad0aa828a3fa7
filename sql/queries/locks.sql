-- name: take
SELECT pg_advisory_lock(%(lock)s, hashtext(%(name)s))

-- name: take_if_free
SELECT pg_try_advisory_lock(%(lock)s, hashtext(%(name)s)) AS taken

-- name: take_shared
SELECT pg_advisory_lock_shared(%(lock)s, hashtext(%(name)s))

-- name: release
SELECT pg_advisory_unlock(%(lock)s, hashtext(%(name)s))

-- name: release_shared
SELECT pg_advisory_unlock_shared(%(lock)s, hashtext(%(name)s))

-- name: is_held
SELECT EXISTS (
    SELECT FROM pg_locks l JOIN pg_database d ON d.oid = l.database
    WHERE l.locktype = 'advisory' AND l.classid::bigint = ANY (%(locks)s) AND d.datname = current_database()
) AS held

-- name: end_with_the_client
-- Otherwise a killed program keeps its locks until its statement ends, and a dead machine for two hours.
SET client_connection_check_interval = '1s';
SET tcp_keepalives_idle = 60;
SET tcp_keepalives_interval = 10;
SET tcp_keepalives_count = 6
