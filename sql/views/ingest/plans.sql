CREATE OR REPLACE VIEW zoneclf.plans AS
SELECT id AS fid, dataset, name AS plan, valid_from, valid_to,
       (SELECT count(*) FROM zoneclf_store.zone WHERE plan_id = p.id) AS zones,
       (SELECT count(*) FROM zoneclf_store.rejected_feature WHERE plan_id = p.id) AS rejected_features,
       source_id, source_path, source_layer, source_crs, ingested_at
FROM zoneclf_store.plan p;

COMMENT ON VIEW zoneclf.plans IS 'Every plan with its validity, its size and the source that it was last read from.';
