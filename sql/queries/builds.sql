-- name: pgvector_is_behind
-- Whether the server's programs bring a later pgvector than this database has. An earlier one has no path.
SELECT EXISTS (
    SELECT FROM pg_available_extensions e, pg_extension_update_paths(e.name) p
    WHERE e.name = 'vector' AND e.installed_version <> e.default_version
      AND p.source = e.installed_version AND p.target = e.default_version AND p.path IS NOT NULL
) AS is_behind

-- name: update_pgvector
ALTER EXTENSION vector UPDATE
