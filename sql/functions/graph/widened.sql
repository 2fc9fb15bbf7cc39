-- A box that holds everything within the given distance of another box.
CREATE OR REPLACE FUNCTION zoneclf_store.widened(box box2d, distance_m float8) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_SetSRID(ST_Expand(box, zoneclf_store.degrees_east(distance_m, ST_YMin(box), ST_YMax(box)), distance_m / 110000)::geometry, 4326);
