-- How far apart two zones of a dimension can be and still be neighbours.
-- For polygons it is at least 0.5 m at any tolerance, because reprojection can part two boundaries by that much (`bend_m`).
CREATE OR REPLACE FUNCTION zoneclf_store.reach_m(dimension int, tolerance_m float8, gap_m float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE dimension WHEN 0 THEN 2000 WHEN 1 THEN greatest(tolerance_m, 0.01) ELSE greatest(tolerance_m, gap_m, 0.5) END;
