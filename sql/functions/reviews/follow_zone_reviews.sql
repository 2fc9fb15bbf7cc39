-- Moves the reviews of zones that have gone or changed to the zones that now lie on their ground.
-- A zone that was split hands a copy to each part that keeps the wording.
CREATE OR REPLACE FUNCTION zoneclf_store.follow_zone_reviews(target zoneclf_store.plan) RETURNS void
LANGUAGE sql SET search_path FROM CURRENT SET enable_seqscan = off
AS $$
    WITH loose AS MATERIALIZED (
        SELECT r AS review FROM review r LEFT JOIN (SELECT zone AS z FROM zone WHERE plan_id = target.id) own ON (z).fid = r.fid
        WHERE r.entry_key IS NULL AND (r.plan_id = target.id OR r.plan_id IS NULL AND r.dataset = target.dataset)
          AND (r.fid IS NULL OR NOT zoneclf_store.review_holds(r, z)
               OR r.outline IS DISTINCT FROM zoneclf_store.outline_hash(coalesce((z).geom, (z).line_geom, (z).point_geom)))
    ), heir AS MATERIALIZED (
        SELECT review, z.fid, z.zone_id, holds, outline, coalesce(z.geom, z.line_geom, z.point_geom) AS shape,
               row_number() OVER best AS place, bool_or(holds AND outline = (review).outline) OVER (PARTITION BY (review).id) AS is_whole,
               count(*) FILTER (WHERE holds) OVER (PARTITION BY (review).id) AS parts
        FROM loose, LATERAL (
            SELECT fid, max(share) AS share FROM (
                SELECT * FROM zoneclf_store.zones_on_ground(target.id, (review).ground)
                UNION ALL
                SELECT (review).fid, 0
                UNION ALL  -- a zone that has outgrown the ground, and comes back as it was last seen
                SELECT fid, 0 FROM zone
                WHERE (review).fid IS NULL AND geom && (review).ground AND zoneclf_store.outline_hash(geom) = (review).outline
                UNION ALL  -- a review from before ground was stored
                SELECT fid, 0 FROM zone
                WHERE (review).ground IS NULL AND (plan_id, plan, zone_id) = (target.id, (review).plan, (review).zone_id)
            ) found GROUP BY fid
        ) candidate, LATERAL (
            SELECT *, zoneclf_store.review_holds(review, zone) AS holds, zoneclf_store.review_resembles(review, zone) AS resembles
            FROM zone WHERE fid = candidate.fid OFFSET 0
        ) z,
        zoneclf_store.outline_hash(coalesce(z.geom, z.line_geom, z.point_geom)) AS outline
        WHERE z.plan_id = target.id AND (z.fid = (review).fid OR z.revision > (review).revision)
          AND CASE WHEN holds THEN resembles OR z.fid = (review).fid OR outline = (review).outline OR (review).ground IS NULL
                   ELSE (review).plan = target.name AND (review).ground IS NOT NULL AND (z.fid = (review).fid OR NOT z.overlay)
              END
        WINDOW best AS (
            PARTITION BY (review).id
            ORDER BY holds DESC, (outline = (review).outline) IS true DESC, (z.fid = (review).fid) IS true DESC,
                     (z.zone_id = (review).zone_id) IS true DESC, share * z.area_m2 DESC, z.key
        )
    ), part AS (
        SELECT *, CASE WHEN (review).ground IS NULL THEN shape
                       WHEN parts > 1 AND is_whole IS NOT true AND ST_Dimension(shape) = 2
                           THEN ST_CollectionExtract(ST_Intersection(shape, (review).ground), 3)
                       ELSE (review).ground
                  END AS ground
        FROM heir WHERE place = 1 OR holds AND is_whole IS NOT true AND (review).ground IS NOT NULL
    ), moved AS (
        UPDATE review r
        SET plan_id = target.id, plan = target.name, fid = part.fid, ground = part.ground,
            outline = CASE WHEN holds THEN part.outline ELSE r.outline END
        FROM part WHERE r.id = (part.review).id AND place = 1 AND (holds OR r.fid IS DISTINCT FROM part.fid)
    ), reviewed AS (
        SELECT fid, (review).overlay IS NULL AS of_class FROM part WHERE place = 1 AND holds
        UNION ALL
        SELECT z.fid, r.overlay IS NULL FROM review r JOIN zone z USING (fid)
        WHERE r.plan_id = target.id AND z.plan_id = target.id AND r.entry_key IS NULL AND zoneclf_store.review_holds(r, z)
    )
    INSERT INTO review (dataset, plan_id, plan, fid, outline, ground, region, zone_id, symbol, name, map_text, supplied_text,
                        text_hash, revision, label, cannot_tell, overlay, whole_group, reviewed_by, database_role, reviewed_at)
    SELECT r.dataset, target.id, target.name, part.fid, part.outline, part.ground, r.region, part.zone_id, r.symbol, r.name, r.map_text,
           r.supplied_text, r.text_hash, r.revision, r.label, r.cannot_tell, r.overlay, r.whole_group, r.reviewed_by, r.database_role, r.reviewed_at
    FROM part, LATERAL (SELECT (review).*) r
    WHERE place > 1 AND (part.fid, r.overlay IS NULL) NOT IN (TABLE reviewed);
$$;
