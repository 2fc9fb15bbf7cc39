-- Samples a zone, and tells which other legend entries lie there: the share of it that they cover, the share that the
-- commonest covers, and a zone of each. `ignored` entries are known overlays. With `other_plans`, zones of the dataset's
-- other plans count too, unless those are known to be older, which makes this one an amendment.
CREATE OR REPLACE FUNCTION zoneclf_store.ground_beneath(z zoneclf_store.zone, ignored uuid[], other_plans boolean DEFAULT false)
RETURNS TABLE (covered float8, commonest float8, fids bigint[])
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT ROWS 1
AS $$
DECLARE
    points geometry := ST_PointOnSurface(z.geom);
    since date := (SELECT valid_from FROM plan WHERE id = z.plan_id);
BEGIN
    FOR attempt IN 1..2 LOOP  -- most zones lie on nothing, which one point shows
        SELECT coalesce(sum(hits), 0) / ST_NumGeometries(points), max(hits)::float8 / ST_NumGeometries(points), array_agg(fid ORDER BY hits DESC, key)
        INTO covered, commonest, fids
        FROM (
            SELECT count(*) AS hits, (array_agg(fid ORDER BY key))[1] AS fid, min(key) AS key
            FROM ST_Dump(points) point, LATERAL (
                SELECT fid, key, plan_id, entry_key FROM (
                    SELECT * FROM (SELECT fid, key, dataset, plan_id, entry_key, area_m2, overlay, geom FROM zone WHERE geom && point.geom OFFSET 0) o
                    WHERE CASE WHEN o.plan_id = z.plan_id THEN o.entry_key <> z.entry_key AND o.entry_key <> ALL (ignored)
                               ELSE other_plans AND o.dataset = z.dataset AND NOT o.overlay
                                    AND (since > (SELECT valid_from FROM plan WHERE id = o.plan_id)) IS NOT true
                          END
                      AND ST_Intersects(o.geom, point.geom)
                    LIMIT 5
                ) layers
                ORDER BY area_m2, key LIMIT 1
            ) smallest
            GROUP BY plan_id, entry_key
        ) entries;
        EXIT WHEN covered = 0 OR attempt = 2;
        points := ST_GeneratePoints(z.geom, 40, 1);
    END LOOP;
    RETURN NEXT;
END $$;
