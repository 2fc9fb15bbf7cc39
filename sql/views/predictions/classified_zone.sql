-- Zones of every geometry type with their current predictions. It joins nothing else, to keep map windows quick.
CREATE OR REPLACE VIEW zoneclf_store.classified_zone AS
SELECT z.fid, z.dataset, z.plan, z.region, z.zone_id, z.symbol,
       zoneclf_store.zone_text(z.map_text, z.supplied_text) AS text,
       coalesce(z.supplied_label, z.map_label) AS label,
       z.reviewed_label,
       p.predicted, p.confidence, p.runner_up, p.calibrated, p.unfamiliar,
       CASE WHEN z.reviewed_label IS NULL THEN p.needs_review ELSE z.review_outdated END AS needs_review,
       p.model_id,
       coalesce(z.mapped_class, z.reviewed_label, z.supplied_label, z.map_label, p.predicted) AS final_class,
       CASE WHEN z.reviewed_label IS NOT NULL THEN 'review'
            WHEN coalesce(z.supplied_label, z.map_label) IS NOT NULL THEN 'label'
            WHEN p.predicted IS NOT NULL THEN 'prediction'
       END AS class_source,
       z.attributes, z.area_m2, z.perimeter_m, z.geom, z.line_geom, z.point_geom,
       z.plan_id, z.text_hash, z.review_outdated, p.uncertainty, p.probabilities,
       p.review_reason, p.evidence, p.further_classes, p.hilucs
FROM zoneclf_store.zone z
LEFT JOIN zoneclf_store.prediction p ON p.fid = z.fid AND p.zone_revision = z.revision;
