-- The zones of a plan that lie for over half of their area on a piece of ground, with that share.
CREATE OR REPLACE FUNCTION zoneclf_store.zones_on_ground(plan_id int, ground geometry)
RETURNS TABLE (fid bigint, share float8)
LANGUAGE plpgsql STABLE STRICT SET search_path FROM CURRENT ROWS 2
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan  -- it runs often, and before the statistics know a new plan
AS $$
#variable_conflict use_column
DECLARE
    covered geometry := zoneclf_store.footprint(ground);
BEGIN
    RETURN QUERY
    SELECT fid, share
    FROM (
        SELECT fid, CASE WHEN ST_AsBinary(shape) = ST_AsBinary(covered) THEN 1
                         WHEN ST_Area(ST_Intersection(ST_Envelope(shape), ST_Envelope(covered))) <= ST_Area(shape) / 2 THEN 0
                         ELSE ST_Area(ST_Intersection(shape, covered)) / nullif(ST_Area(shape), 0)
                    END AS share
        FROM (SELECT * FROM zone WHERE geom && covered OR line_geom && covered OR point_geom && covered OFFSET 0) near,
             zoneclf_store.footprint(coalesce(geom, line_geom, point_geom)) AS shape
        WHERE plan_id = $1 AND ST_Dimension(coalesce(geom, line_geom, point_geom)) = ST_Dimension(ground)
        OFFSET 0
    ) measured
    WHERE share > 0.5;
END $$;
