-- The start of the roles' names, if this database has them. It follows from the owner, so a restore cannot leave it wrong.
CREATE OR REPLACE FUNCTION zoneclf_store.role_prefix() RETURNS text
LANGUAGE sql STABLE
RETURN (
    SELECT prefix
    FROM pg_catalog.pg_namespace, substring(pg_get_userbyid(nspowner) FROM '^([a-z0-9_]+)_admin$') AS prefix
    WHERE nspname = 'zoneclf_store' AND to_regrole(prefix || '_jobs') IS NOT NULL
      AND to_regrole(prefix || '_reviewer') IS NOT NULL AND to_regrole(prefix || '_reader') IS NOT NULL
);
