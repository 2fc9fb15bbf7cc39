-- A geometry on the plane that is true to scale at the given latitude. It is far quicker than a map projection.
CREATE OR REPLACE FUNCTION zoneclf_store.in_metres(geom geometry, latitude float8) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_Affine(geom, zoneclf_store.metres_east(latitude), 0, 0, 0, zoneclf_store.metres_north(latitude), 0, 0, 0, 1, 0, 0, 0);
