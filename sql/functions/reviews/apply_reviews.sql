-- Gives zones what their reviews say. A zone's own review wins over its legend entry's, and a later one over an earlier.
CREATE OR REPLACE FUNCTION zoneclf_store.apply_reviews(fids bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan SET enable_seqscan = off
AS $$
BEGIN
    UPDATE zone z
    SET (reviewed_label, cannot_tell, reviewed_overlay, review_outdated) = (due.label, due.cannot_tell, due.overlay, due.outdated)
    FROM (
        SELECT z.fid, said.*
        FROM zone z, LATERAL (
            SELECT (array_agg(label) FILTER (WHERE holds AND overlay IS NULL))[1] AS label,
                   (array_agg(cannot_tell) FILTER (WHERE holds AND overlay IS NULL))[1] IS true AS cannot_tell,
                   (array_agg(overlay) FILTER (WHERE holds AND overlay IS NOT NULL))[1] AS overlay,
                   bool_or(label IS NOT NULL) IS true AND bool_or(holds AND overlay IS NULL) IS NOT true AS outdated
            FROM (
                SELECT r.label, r.cannot_tell, r.overlay, zoneclf_store.review_holds(r, z) AS holds, false AS of_entry, r.reviewed_at, r.id
                FROM review r WHERE r.fid = z.fid AND r.entry_key IS NULL
                UNION ALL
                SELECT r.label, r.cannot_tell, r.overlay, true, true, r.reviewed_at, r.id
                FROM review r WHERE (r.plan_id, r.entry_key) = (z.plan_id, z.entry_key)
                UNION ALL
                SELECT r.label, r.cannot_tell, r.overlay, false, true, r.reviewed_at, r.id
                FROM review r WHERE r.fid = z.fid AND r.entry_key <> z.entry_key
                ORDER BY of_entry, reviewed_at DESC, id DESC
            ) reviews
        ) said
        WHERE z.fid = ANY (fids)
    ) due
    WHERE z.fid = due.fid AND z.fid = ANY (fids)
      AND (z.reviewed_label, z.cannot_tell, z.reviewed_overlay, z.review_outdated)
          IS DISTINCT FROM (due.label, due.cannot_tell, due.overlay, due.outdated);
END $$;
