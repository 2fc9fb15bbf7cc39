CREATE OR REPLACE VIEW zoneclf.reviews AS
SELECT r.id AS review_id, r.fid, r.dataset, r.plan, r.zone_id, r.symbol, r.label, r.whole_group,
       r.reviewed_by, r.database_role, r.reviewed_at,
       CASE WHEN z.fid IS NULL THEN 'vanished' WHEN z.review_outdated THEN 'changed' ELSE 'current' END AS state
FROM zoneclf_store.review r
LEFT JOIN zoneclf_store.zone z USING (fid);

COMMENT ON VIEW zoneclf.reviews IS 'Who gave which label, and when. state tells whether the zone has since changed its text or symbol, or vanished.';
