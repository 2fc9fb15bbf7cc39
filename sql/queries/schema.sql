-- name: configure
-- Opens every transaction. The extensions may live in any schema; JIT costs spatial queries more than it saves.
SELECT set_config('search_path', concat_ws(', ', 'zoneclf_store, zoneclf', string_agg(DISTINCT extnamespace::regnamespace::text, ', '), 'pg_temp'), true),
       set_config('jit', 'off', true)
FROM pg_catalog.pg_extension
WHERE extname IN ('postgis', 'vector');

-- name: exists
-- Whether zoneclf was ever installed here.
SELECT to_regclass('zoneclf_store.installation') IS NOT NULL;

-- name: installed
-- What is installed.
SELECT version_num AS revision, release, digest FROM alembic_version, installation;

-- name: lock
-- Makes a second upgrade wait for the first.
SELECT pg_advisory_xact_lock(hashtextextended('zoneclf upgrade', 0));

-- name: create_extensions
-- Needs no privilege where they exist already.
SET LOCAL search_path = public;
CREATE EXTENSION IF NOT EXISTS postgis;
CREATE EXTENSION IF NOT EXISTS vector;

-- name: versions
-- The versions of the server and of the extensions in this database.
SELECT 'PostgreSQL' AS name, split_part(current_setting('server_version'), ' ', 1) AS version
UNION ALL
SELECT CASE extname WHEN 'vector' THEN 'pgvector' ELSE 'PostGIS' END, extversion FROM pg_extension WHERE extname IN ('postgis', 'vector');

-- name: create
-- The public views and functions stand apart from the tables. An owner who may not create schemas can be given them.
DO $$
BEGIN
    IF to_regnamespace('zoneclf') IS NULL THEN CREATE SCHEMA zoneclf; END IF;
    IF to_regnamespace('zoneclf_store') IS NULL THEN CREATE SCHEMA zoneclf_store; END IF;
END $$;

-- name: record
-- Notes which release's functions and views are in place.
INSERT INTO installation (release, digest) VALUES (%(release)s, %(digest)s)
ON CONFLICT (only_row) DO UPDATE SET release = excluded.release, digest = excluded.digest;

-- name: analyze
-- A restored database has no statistics.
ANALYZE;
