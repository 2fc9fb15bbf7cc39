CREATE OR REPLACE VIEW zoneclf.zone_predictions AS
SELECT fid, dataset, plan, region, zone_id, symbol, text, label, reviewed_label, predicted, confidence, runner_up,
       calibrated, unfamiliar, needs_review, model_id, final_class, class_source, attributes, area_m2, perimeter_m, geom,
       review_reason, evidence, further_classes, name, overlay, overlay_source, entry
FROM zoneclf_store.classified_zone
WHERE geom IS NOT NULL;

COMMENT ON VIEW zoneclf.zone_predictions IS
'Every polygon zone with its current prediction, which is NULL if the zone has changed since. '
'final_class is the review, else the source''s label, else the prediction, and class_source says which.';
