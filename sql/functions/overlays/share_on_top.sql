-- The share of some zones' area that has other entries beneath it, judged by the five largest.
CREATE OR REPLACE FUNCTION zoneclf_store.share_on_top(fids bigint[], ignored uuid[], other_plans boolean) RETURNS float8
LANGUAGE sql STABLE
RETURN (
    SELECT coalesce(sum(covered * (z).area_m2) / nullif(sum((z).area_m2), 0), 0)
    FROM (
        SELECT zone AS z FROM zoneclf_store.zone WHERE fid = ANY (share_on_top.fids) AND geom IS NOT NULL ORDER BY area_m2 DESC, key LIMIT 5
    ) largest, zoneclf_store.ground_beneath(z, ST_GeneratePoints((z).geom, 20, 1), ignored, other_plans)
);
