CREATE OR REPLACE VIEW zoneclf.reviews AS
SELECT r.id AS review_id, r.fid, r.dataset, r.plan,
       CASE WHEN r.entry_key IS NULL AND z.fid IS NOT NULL THEN z.zone_id ELSE r.zone_id END AS zone_id, r.symbol,
       CASE WHEN r.cannot_tell THEN 'can''t tell' ELSE r.label END AS label, r.whole_group,
       r.reviewed_by, r.database_role, r.reviewed_at,
       CASE WHEN z.fid IS NULL THEN 'vanished'
            WHEN coalesce(r.entry_key = z.entry_key, zoneclf_store.review_holds(r, z)) THEN 'current'
            ELSE 'outdated'
       END AS state,
       r.region, r.name, zoneclf_store.zone_text(r.map_text, r.supplied_text) AS text, r.overlay
FROM zoneclf_store.review r
LEFT JOIN zoneclf_store.zone z USING (fid)
WHERE r.label IS NOT NULL OR r.cannot_tell OR r.overlay IS NOT NULL;

COMMENT ON VIEW zoneclf.reviews IS
'Who decided what about a zone or (whole_group) a legend entry, when, and under which wording. '
'state is current, outdated if that ground now reads otherwise, or vanished if no zone lies there.';
