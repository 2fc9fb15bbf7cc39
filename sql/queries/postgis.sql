-- These run on the database that zones are read from.

-- name: find
-- Lets the queries on a source database see PostGIS, in whichever schema it lives.
SELECT set_config('search_path', concat_ws(', ', nullif(current_setting('search_path'), ''), extnamespace::regnamespace::text), true)
FROM pg_catalog.pg_extension WHERE extname = 'postgis';

-- name: tables
-- The tables and views of a source database that have a geometry, each with the first such column that is
-- likeliest to hold areas: a table may also have a label point.
SELECT DISTINCT ON (n.nspname, c.relname)
       n.nspname AS schema, c.relname AS name, a.attname AS geometry, postgis_typmod_type(a.atttypmod) AS type,
       (SELECT coalesce(auth_name || ':' || auth_srid, srtext) FROM spatial_ref_sys WHERE srid = postgis_typmod_srid(a.atttypmod)) AS crs,
       ARRAY(
           SELECT attname::text FROM pg_attribute
           WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND atttypid NOT IN ('geometry'::regtype, 'geography'::regtype)
           ORDER BY attnum
       ) AS fields
FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE a.atttypid IN ('geometry'::regtype, 'geography'::regtype) AND NOT a.attisdropped
  AND c.relkind IN ('r', 'v', 'm', 'f', 'p') AND c.relpersistence <> 't' AND n.nspname <> 'zoneclf_store'
  AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
ORDER BY n.nspname, c.relname, postgis_typmod_type(a.atttypmod) ~* 'polygon|surface' DESC,
         postgis_typmod_type(a.atttypmod) ~* 'point', postgis_typmod_type(a.atttypmod) ~* 'line|curve', a.attnum;

-- name: crs
-- The coordinate system of a source table's first geometry.
SELECT coalesce(auth_name || ':' || auth_srid, srtext) AS crs FROM spatial_ref_sys
WHERE srid = (SELECT ST_SRID({geometry}) FROM {table} WHERE {geometry} IS NOT NULL LIMIT 1);

-- name: rows
-- The features of a source table.
SELECT {fields} ST_AsBinary({geometry}::geometry) AS {geometry} FROM {table} WHERE {where}
