CREATE OR REPLACE VIEW zoneclf.rejected_features AS
SELECT p.dataset, p.name AS plan, p.source_path, r.layer, r.feature_number, r.zone_id, r.symbol, r.reason
FROM zoneclf_store.rejected_feature r
JOIN zoneclf_store.plan p ON p.id = r.plan_id;

COMMENT ON VIEW zoneclf.rejected_features IS 'The features of each plan''s file that could not become zones, and why.';
