-- The ground of each zone that is in force, counted once. Of the base zones on a piece of ground, the one with the latest
-- (valid_from, fid) owns it. It is `contested` if another zone lies there that is not known to be older than the owner.
-- An overlay loses ground only to its own other polygons, so that it too counts once.
-- Only the zones in `fids` are measured, and `geom` is NULL for an untouched one.
CREATE OR REPLACE FUNCTION zoneclf_store.zone_ground(dataset text, fids bigint[], on_day date)
RETURNS TABLE (fid bigint, contested boolean, area_m2 float8, geom geometry)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH valid AS NOT MATERIALIZED (
        SELECT z.fid, z.dataset, z.overlay, z.area_m2, z.perimeter_m, z.geom, p.valid_from,
               CASE WHEN z.overlay THEN concat_ws(chr(31), z.symbol, z.name, z.text_hash) END AS overlay_wording
        FROM zone z JOIN plan p ON p.id = z.plan_id
        WHERE z.geom IS NOT NULL AND zoneclf_store.in_force(p.valid_from, p.valid_to, coalesce(on_day, current_date))
    ), wanted AS MATERIALIZED (
        SELECT fid, overlay, overlay_wording, area_m2, perimeter_m, geom, valid_from FROM valid WHERE fid = ANY (fids)
    ), pair AS MATERIALIZED (
        -- Each pair is tested once, from its larger zone, which PostGIS then prepares only once.
        -- The dataset is checked outside the subquery, or the planner may read all of a small one for each of its zones.
        SELECT a.fid, a.overlay, a.valid_from, b.fid AS other_fid, b.valid_from AS other_from,
               CASE WHEN (b.perimeter_m, b.fid) >= (a.perimeter_m, a.fid) AND b.fid = ANY (fids) THEN NULL
                    WHEN ST_Covers(a.geom, b.geom) THEN b.geom
                    WHEN ST_Covers(b.geom, a.geom) THEN a.geom
                    WHEN ST_Relate(a.geom, b.geom, '2********') THEN zoneclf_store.without_slivers(ST_Intersection(a.geom, b.geom))
               END AS common
        FROM wanted a, LATERAL (
            SELECT b.fid, b.dataset, b.valid_from, b.perimeter_m, b.geom FROM valid b
            WHERE b.geom && a.geom AND b.overlay_wording IS NOT DISTINCT FROM a.overlay_wording OFFSET 0
        ) b
        WHERE b.dataset = $1
    ), claim AS MATERIALIZED (
        SELECT side.fid, ST_Union(common) FILTER (WHERE loses) AS lost,
               ST_Union(common) FILTER (WHERE NOT loses AND NOT overlay AND (valid_from <> other_from) IS NOT true) AS disputed
        FROM pair,
             LATERAL (SELECT (coalesce(valid_from, '-infinity'), fid) < (coalesce(other_from, '-infinity'), other_fid)) AS contest (first_loses),
             LATERAL (VALUES (fid, first_loses), (other_fid, NOT first_loses)) AS side (fid, loses)
        WHERE common IS NOT NULL AND side.fid = ANY (fids)
        GROUP BY side.fid
    ), owned AS MATERIALIZED (
        SELECT fid, area_m2, geom AS whole, disputed, lost, coalesce(ST_Difference(geom, lost), geom) AS kept
        FROM wanted FULL JOIN claim USING (fid)  -- never a nested loop, even while the statistics know nothing of a new dataset
    )
    SELECT fid, false, area_m2, NULL FROM owned WHERE disputed IS NULL AND lost IS NULL
    UNION ALL
    SELECT fid, part.contested, area_m2 * zoneclf_store.ground_m2(part.geom) / nullif(zoneclf_store.ground_m2(whole), 0), part.geom
    FROM owned, LATERAL (
        VALUES (false, coalesce(ST_Difference(kept, disputed), kept)), (true, coalesce(ST_Difference(disputed, lost), disputed))
    ) AS part (contested, geom)
    WHERE (disputed IS NOT NULL OR lost IS NOT NULL) AND NOT ST_IsEmpty(part.geom);
END $$;
