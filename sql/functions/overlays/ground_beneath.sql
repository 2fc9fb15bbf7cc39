-- Tells which other entries of its region lie at some points of a zone: the share of the points that they cover, the share that
-- the commonest covers, and a zone of each. At each point the smallest zone counts, and `ignored` entries do not.
-- A zone with no region of its own may lie on any region.
-- With `other_plans` the dataset's other plans count too, unless they are known to be older, as under an amendment.
CREATE OR REPLACE FUNCTION zoneclf_store.ground_beneath(
    z zoneclf_store.zone, points geometry, ignored uuid[], other_plans boolean,
    OUT covered float8, OUT commonest float8, OUT fids bigint[]
)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
AS $$
BEGIN
    SELECT coalesce(sum(hits), 0)::float8 / ST_NumGeometries(points), max(hits)::float8 / ST_NumGeometries(points),
           array_agg(fid ORDER BY hits DESC, key)
    INTO covered, commonest, fids
    FROM (
        SELECT count(*) AS hits, (array_agg(fid ORDER BY key))[1] AS fid, min(key) AS key
        FROM ST_Dump(points) point, LATERAL (
            SELECT * FROM (
                SELECT fid, key, plan_id, entry_key, area_m2
                FROM (SELECT fid, key, dataset, plan_id, region, entry_key, area_m2, overlay, geom FROM zone WHERE geom && point.geom OFFSET 0) o
                WHERE CASE WHEN o.plan_id = z.plan_id THEN z.region IN (o.region, z.plan) AND o.entry_key <> z.entry_key AND o.entry_key <> ALL (ignored)
                           ELSE other_plans AND o.dataset = z.dataset AND NOT o.overlay AND NOT EXISTS (
                               SELECT FROM plan own, plan other WHERE (own.id, other.id) = (z.plan_id, o.plan_id) AND own.valid_from > other.valid_from
                           )
                      END
                  AND ST_Intersects(o.geom, point.geom)
                LIMIT 5  -- bounds the work where zones lie in a heap
            ) layers
            ORDER BY area_m2, key LIMIT 1
        ) smallest
        GROUP BY plan_id, entry_key
    ) entries;
END $$;
