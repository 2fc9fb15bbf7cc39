-- Of the zones on a piece of ground, the one with the latest (valid_from, fid) owns it, so it is counted once.
-- The ground is contested if another zone lies there that is not known to be older than the owner.
CREATE OR REPLACE FUNCTION zoneclf.area_by_class(
    dataset text, region text DEFAULT NULL, polygon geometry DEFAULT NULL, on_day date DEFAULT current_date
) RETURNS TABLE (final_class text, overlap boolean, area_m2 float8, share float8)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_column
DECLARE
    outline geometry := zoneclf_store.as_stored(polygon);
BEGIN
    PERFORM zoneclf_store.require_dataset($1, $2);
    RETURN QUERY
    WITH valid AS NOT MATERIALIZED (
        SELECT z.fid, z.dataset, z.final_class, z.area_m2, z.perimeter_m, z.geom, p.valid_from,
               ($2 IS NULL OR z.region = $2) AND (outline IS NULL OR z.geom && outline) AS wanted
        FROM zoneclf_store.classified_zone z JOIN plan p ON p.id = z.plan_id
        WHERE z.geom IS NOT NULL AND zoneclf_store.in_force(p.valid_from, p.valid_to, coalesce(on_day, current_date))
    ), pair AS MATERIALIZED (
        -- Each pair is tested once, from its larger zone, which PostGIS then prepares only once.
        -- The dataset is checked outside the subquery, or the planner may read all of a small one for each of its zones.
        SELECT a.fid, a.valid_from, b.fid AS other_fid, b.valid_from AS other_from, b.wanted AS other_wanted,
               zoneclf_store.without_slivers(ST_Intersection(a.geom, b.geom)) AS common
        FROM valid a, LATERAL (
            SELECT b.fid, b.dataset, b.valid_from, b.wanted, b.geom FROM valid b
            WHERE b.geom && a.geom AND ((b.perimeter_m, b.fid) < (a.perimeter_m, a.fid) OR NOT b.wanted) OFFSET 0
        ) b
        WHERE a.dataset = $1 AND b.dataset = $1 AND a.wanted AND ST_Relate(a.geom, b.geom, '2********')
    ), claim AS (
        SELECT side.fid, ST_Union(common) FILTER (WHERE loses) AS lost,
               ST_Union(common) FILTER (WHERE NOT loses AND (valid_from <> other_from) IS NOT true) AS contested
        FROM pair,
             LATERAL (SELECT (coalesce(valid_from, '-infinity'), fid) < (coalesce(other_from, '-infinity'), other_fid)) AS contest (first_loses),
             LATERAL (VALUES (fid, true, first_loses), (other_fid, other_wanted, NOT first_loses)) AS side (fid, wanted, loses)
        WHERE common IS NOT NULL AND wanted
        GROUP BY side.fid
    ), measured AS MATERIALIZED (
        SELECT z.final_class, zoneclf_store.share_of(z.geom, lost, outline) * z.area_m2 AS owned_m2,
               coalesce(zoneclf_store.share_of(contested, lost, outline) * zoneclf_store.ground_m2(contested), 0) AS contested_m2
        FROM (SELECT * FROM valid WHERE dataset = $1 AND wanted) z
        FULL JOIN claim USING (fid)  -- never a nested loop, even while the statistics know nothing of a new dataset
    )
    SELECT final_class, overlap, area_m2, area_m2 / sum(area_m2) OVER ()
    FROM (
        SELECT final_class, false AS overlap, sum(owned_m2 - contested_m2) AS area_m2 FROM measured GROUP BY final_class
        UNION ALL
        SELECT NULL, true, sum(contested_m2) FROM measured
    ) totals
    WHERE area_m2 >= 0.01
    ORDER BY overlap, area_m2 DESC;
END $$;

COMMENT ON FUNCTION zoneclf.area_by_class IS
'The area of each final_class in a dataset, in one of its regions, or inside a polygon of any SRID. Ground counts once: of the plans '
'in force on_day, the newest wins. Overlaps that dates do not settle form the row with overlap = true.';
