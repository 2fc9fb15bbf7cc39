CREATE OR REPLACE VIEW zoneclf.line_predictions AS
SELECT fid, dataset, plan, region, zone_id, symbol, text, label, reviewed_label, predicted, confidence, runner_up,
       calibrated, unfamiliar, needs_review, model_id, final_class, class_source, attributes, perimeter_m AS length_m, line_geom AS geom,
       review_reason, evidence, further_classes, name, overlay, overlay_source, entry
FROM zoneclf_store.classified_zone
WHERE line_geom IS NOT NULL;

COMMENT ON VIEW zoneclf.line_predictions IS 'As zone_predictions, for lines.';
