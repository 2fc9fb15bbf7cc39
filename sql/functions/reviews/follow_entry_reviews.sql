-- Keeps the decisions on legend entries with their plan's ground, and hands those whose entry has gone to its successor:
-- a new entry on the same ground whose wording still holds, as after a corrected symbol or newly supplied provisions.
CREATE OR REPLACE FUNCTION zoneclf_store.follow_entry_reviews(target zoneclf_store.plan) RETURNS void
LANGUAGE sql SET search_path FROM CURRENT SET enable_seqscan = off
AS $$
    WITH entry AS MATERIALIZED (
        SELECT entry_key, min(fid) AS fid, min(revision) AS since, min(geometry_revision) AS drawn
        FROM zone WHERE plan_id = target.id GROUP BY entry_key
    ), loose AS MATERIALIZED (
        SELECT r AS review, entry.fid AS own_fid, r.revision < (SELECT min(drawn) FROM entry) AS is_redrawn
        FROM review r LEFT JOIN entry USING (entry_key)
        WHERE r.entry_key IS NOT NULL AND (r.plan_id = target.id OR r.plan_id IS NULL AND r.dataset = target.dataset)
          AND (entry.fid IS NULL OR r.plan_id IS NULL OR (SELECT entry_key FROM zone WHERE fid = r.fid) IS DISTINCT FROM r.entry_key)
    ), beneath AS MATERIALIZED (
        SELECT (review).id, z.entry_key, min(z.fid) AS fid, bool_or(holds) AS holds
        FROM loose, ST_Dump((review).ground) point, ST_Expand(point.geom, 2e-5) box, LATERAL (
            SELECT fid, plan_id, entry_key, overlay, zoneclf_store.review_holds(review, zone) AND (
                       zoneclf_store.review_resembles(review, zone) OR zoneclf_store.outline_hash(geom) = (review).outline OR fid = (review).fid
                   ) IS true AS holds
            FROM zone
            WHERE ST_Intersects(geom, point.geom) OR ST_Intersects(line_geom, box) OR point_geom && box OFFSET 0
        ) z
        WHERE z.plan_id = target.id AND (holds OR NOT overlay OR z.fid = (review).fid)
        GROUP BY 1, 2
    ), placed AS MATERIALIZED (
        SELECT review, own_fid, ground.fid AS ground_fid, coalesce(heirs, '{}') AS heirs,
               CASE WHEN (review).plan_id IS NULL THEN holds OR ground.fid IS NOT NULL AND (review).plan = target.name
                    ELSE ground.fid IS NOT NULL OR NOT is_redrawn  -- or another place's map has replaced the plan's
               END IS true AS stays
        FROM loose LEFT JOIN (
            SELECT id, min(beneath.fid) AS fid, bool_or(holds) AS holds,
                   array_agg(beneath.fid ORDER BY entry_key) FILTER (WHERE holds AND since > (SELECT revision FROM review WHERE id = beneath.id)) AS heirs
            FROM beneath JOIN entry USING (entry_key) GROUP BY id
        ) ground ON ground.id = (review).id
    ), moved AS (
        UPDATE review r
        SET plan_id = CASE WHEN stays THEN target.id END, plan = CASE WHEN stays THEN target.name ELSE r.plan END,
            fid = CASE WHEN stays THEN coalesce(own_fid, heirs[1], ground_fid) END,
            entry_key = coalesce((SELECT entry_key FROM zone WHERE fid = heirs[1] AND stays AND own_fid IS NULL), r.entry_key)
        FROM placed WHERE r.id = (placed.review).id AND (stays OR r.plan_id IS NOT NULL)
    )
    INSERT INTO review (dataset, plan_id, plan, fid, entry_key, ground, region, symbol, name, map_text, supplied_text,
                        text_hash, revision, label, cannot_tell, overlay, whole_group, reviewed_by, database_role, reviewed_at)
    SELECT r.dataset, target.id, target.name, z.fid, z.entry_key, r.ground, z.region, r.symbol, r.name, r.map_text, r.supplied_text,
           r.text_hash, r.revision, r.label, r.cannot_tell, r.overlay, true, r.reviewed_by, r.database_role, r.reviewed_at
    FROM placed, LATERAL (SELECT (review).*) r, LATERAL (SELECT * FROM zone WHERE fid = ANY (heirs[2:]) OFFSET 0) z
    WHERE stays AND own_fid IS NULL
      AND NOT EXISTS (SELECT FROM review o WHERE (o.plan_id, o.entry_key, o.overlay IS NULL) = (target.id, z.entry_key, r.overlay IS NULL));
$$;
