-- How far a point on a straight segment can come to lie off it, once both are moved from a map projection to degrees.
-- A T-junction is such a point. The bend is 0.3 mm halfway along 100 m in central Europe, and at most 0.5 m is allowed for.
CREATE OR REPLACE FUNCTION zoneclf_store.bend_m(along_m float8, segment_m float8, latitude float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN least(0.5, 1e-5 + along_m * (segment_m - along_m) * (0.25 + 1.1 * abs(tan(radians(latitude)))) / (2 * 6371000));
