-- The lines of a multiline. ST_GeometryN is quickest for a few, but it reads all of them for each one that it gives.
CREATE OR REPLACE FUNCTION zoneclf_store.lines_of(lines geometry) RETURNS SETOF geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT ST_GeometryN(lines, generate_series(1, ST_NumGeometries(lines))) WHERE ST_NumGeometries(lines) <= 200
    UNION ALL
    SELECT (ST_Dump(lines)).geom WHERE ST_NumGeometries(lines) > 200;
END;
