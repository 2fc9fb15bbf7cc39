-- Turns the decisions on the legend entries of some zones into one for each zone, before those join another entry.
-- They then stay on their ground, and the next decision on that entry replaces them.
CREATE OR REPLACE FUNCTION zoneclf_store.pin_entry_reviews(fids bigint[]) RETURNS void
LANGUAGE sql STRICT SECURITY DEFINER SET search_path FROM CURRENT SET enable_seqscan = off
AS $$
    WITH decision AS (
        DELETE FROM review WHERE (plan_id, entry_key) IN (SELECT plan_id, entry_key FROM zone WHERE fid = ANY (fids)) RETURNING *
    )
    INSERT INTO review (dataset, plan_id, plan, fid, outline, ground, region, zone_id, symbol, name, map_text, supplied_text,
                        text_hash, revision, label, cannot_tell, overlay, whole_group, reviewed_by, database_role, reviewed_at)
    SELECT r.dataset, r.plan_id, r.plan, z.fid, zoneclf_store.outline_hash(shape), shape, z.region, z.zone_id, z.symbol, z.name, z.map_text,
           z.supplied_text, z.text_hash, r.revision, r.label, r.cannot_tell, r.overlay, true, r.reviewed_by, r.database_role, r.reviewed_at
    FROM decision r JOIN zone z USING (plan_id, entry_key), coalesce(z.geom, z.line_geom, z.point_geom) AS shape
    WHERE NOT EXISTS (
        SELECT FROM review own
        WHERE own.fid = z.fid AND own.entry_key IS NULL AND (own.overlay IS NULL) = (r.overlay IS NULL) AND zoneclf_store.review_holds(own, z)
    );
$$;
