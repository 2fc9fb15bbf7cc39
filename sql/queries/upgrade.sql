-- Some upgrades must drop zoneclf's views and functions and make them anew. These queries keep what people built on them.

-- name: list_objects
-- Lists zoneclf's views and routines. People may have put their own in the public schema, so there it goes by name.
CREATE TEMPORARY TABLE own_object ON COMMIT DROP AS
SELECT tableoid AS catalog, oid AS id, 'VIEW' AS kind, format('%%s.%%I', relnamespace::regnamespace, relname) AS name,
       relacl AS rights, relowner AS owner
FROM pg_class
WHERE relkind = 'v' AND (relnamespace = 'zoneclf_store'::regnamespace OR relnamespace = 'zoneclf'::regnamespace AND relname = ANY (%(names)s))
UNION ALL
SELECT tableoid, oid, 'ROUTINE', format('%%s.%%I(%%s)', pronamespace::regnamespace, proname, oidvectortypes(proargtypes)), proacl, proowner
FROM pg_proc
WHERE pronamespace = 'zoneclf_store'::regnamespace OR pronamespace = 'zoneclf'::regnamespace AND proname = ANY (%(names)s);

-- name: clear_search_path
-- Makes saved definitions name every schema, so that no new object of zoneclf's can pass for one of the user's.
SET LOCAL search_path = '';

-- name: grants
-- The rights that were granted on zoneclf's views and routines, as statements that grant them again.
WITH granted AS (
    SELECT kind, name, '' AS columns, owner, (aclexplode(rights)).* FROM own_object
    UNION ALL
    SELECT kind, name, format(' (%I)', attname), owner, (aclexplode(attacl)).*
    FROM own_object JOIN pg_attribute ON attrelid = id AND kind = 'VIEW'
)
SELECT format('GRANT %s%s ON %s %s TO %s%s', privilege_type, columns, replace(kind, 'VIEW', 'TABLE'), name,
              CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
FROM granted
WHERE grantee <> owner;

-- name: users_views
-- The views that rest on zoneclf's, each after those it reads, with statements that detach it and that bring it back.
-- A plain view is only emptied meanwhile, and so keeps its rights, comments and dependants. A materialized one is dropped.
WITH RECURSIVE resting (catalog, id, depth, detached, dropped) AS (
    SELECT catalog, id, 0, false, true FROM own_object
    UNION
    SELECT c.tableoid, c.oid, depth + 1, dropped, dropped AND relkind = 'm'
    FROM resting
    JOIN pg_depend d ON (refclassid, refobjid, classid) = (catalog, id, 'pg_rewrite'::regclass)
    JOIN pg_rewrite r ON r.oid = d.objid AND rulename = '_RETURN'
    JOIN pg_class c ON c.oid = ev_class
    WHERE c.oid <> resting.id AND (c.tableoid, c.oid) NOT IN (SELECT catalog, id FROM own_object)
), saved AS (
    SELECT c.*, depth, c.oid::regclass::text AS name, rtrim(pg_get_viewdef(c.oid), ';') AS definition,
           'WITH (' || array_to_string(reloptions, ', ') || ')' AS options
    FROM (SELECT id, max(depth) AS depth FROM resting GROUP BY id HAVING bool_or(detached)) found
    JOIN pg_class c ON c.oid = id
)
SELECT name, relkind = 'm' AS materialized,
       CASE relkind WHEN 'm' THEN format('DROP MATERIALIZED VIEW %s', name) ELSE
           format('CREATE OR REPLACE VIEW %s AS SELECT %s', name, (
               SELECT string_agg(format('NULL::%s %s AS %I', format_type(atttypid, atttypmod),
                                        'COLLATE ' || nullif(attcollation, 0)::regcollation, attname), ', ' ORDER BY attnum)
               FROM pg_attribute WHERE attrelid = saved.oid AND attnum > 0))
       END AS detach,
       CASE relkind WHEN 'v' THEN format('CREATE OR REPLACE VIEW %s %s AS %s', name, options, definition) ELSE
           array_to_string(
               ARRAY[
                   format('CREATE MATERIALIZED VIEW %s %s AS %s WITH NO DATA', name, options, definition),
                   format('ALTER MATERIALIZED VIEW %s OWNER TO %s', name, relowner::regrole),
                   format('COMMENT ON MATERIALIZED VIEW %s IS %L', name, obj_description(saved.oid, 'pg_class'))
               ] || ARRAY(
                   SELECT format('COMMENT ON COLUMN %s.%I IS %L', name, attname, col_description(attrelid, attnum))
                   FROM pg_attribute WHERE attrelid = saved.oid AND attnum > 0
                   UNION ALL
                   SELECT format('GRANT %s%s ON %s TO %s%s', privilege_type, columns, name,
                                 CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
                                 CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
                   FROM (SELECT '', relacl UNION ALL SELECT format(' (%I)', attname), attacl FROM pg_attribute WHERE attrelid = saved.oid)
                       AS rights (columns, list), aclexplode(list)
                   UNION ALL
                   SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = saved.oid
               ), '; ')
       END AS attach,
       CASE WHEN relkind = 'm' AND relispopulated THEN format('REFRESH MATERIALIZED VIEW %s', name) END AS refresh
FROM saved
ORDER BY depth, name;

-- name: drop_objects
-- Drops every trigger, view and function, each once nothing rests on it. CASCADE would take people's own objects along.
DO $$
DECLARE
    statement text;
    blocked text[];
    pending text[] := ARRAY(
        SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass)
        FROM pg_trigger WHERE tgfoid IN (SELECT id FROM own_object WHERE kind = 'ROUTINE')
        UNION ALL
        SELECT format('DROP %s %s', kind, name) FROM own_object
    );
BEGIN
    WHILE pending <> '{}' LOOP
        blocked := '{}';
        FOREACH statement IN ARRAY pending LOOP
            BEGIN
                EXECUTE statement;
            EXCEPTION WHEN dependent_objects_still_exist THEN
                blocked := blocked || statement;
                IF blocked = pending THEN RAISE; END IF;
            END;
        END LOOP;
        pending := blocked;
    END LOOP;
    UPDATE zoneclf_store.installation SET digest = '';
END $$;
