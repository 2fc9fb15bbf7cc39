-- Whether other entries lie beneath at least half of some zones' area, judged by the five largest.
CREATE OR REPLACE FUNCTION zoneclf_store.lies_on_top(fids bigint[], ignored uuid[], other_plans boolean) RETURNS boolean
LANGUAGE sql STABLE
RETURN (
    SELECT sum(covered * (z).area_m2) >= sum((z).area_m2) / 2
    FROM (
        SELECT zone AS z FROM zoneclf_store.zone WHERE fid = ANY (lies_on_top.fids) AND geom IS NOT NULL ORDER BY area_m2 DESC, key LIMIT 5
    ) largest, zoneclf_store.ground_beneath(z, ST_GeneratePoints((z).geom, 20, 1), ignored, other_plans)
);
