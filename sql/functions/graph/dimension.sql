-- 2 for a polygon zone, 1 for a line and 0 for a point. Only zones of one dimension are neighbours.
CREATE OR REPLACE FUNCTION zoneclf_store.dimension(geom geometry, line_geom geometry) RETURNS int
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN geom IS NOT NULL THEN 2 WHEN line_geom IS NOT NULL THEN 1 ELSE 0 END;
