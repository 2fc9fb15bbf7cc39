-- The length of a degree of latitude on the WGS 84 ellipsoid, to one part in 50,000.
CREATE OR REPLACE FUNCTION zoneclf_store.metres_north(latitude float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 111132.92 - 559.82 * cos(radians(2 * latitude));
