-- The length of a degree of longitude on the WGS 84 ellipsoid, to one part in 100,000.
CREATE OR REPLACE FUNCTION zoneclf_store.metres_east(latitude float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 111412.84 * cos(radians(latitude)) - 93.5 * cos(radians(3 * latitude));
