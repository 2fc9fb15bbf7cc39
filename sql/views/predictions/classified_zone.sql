-- Zones of every geometry type with their class, where it comes from, and why it needs review. All other views take these
-- from here. Both joins are by key, to keep map windows quick.
CREATE OR REPLACE VIEW zoneclf_store.classified_zone AS
SELECT z.fid, z.dataset, z.plan, z.region, z.zone_id, z.symbol,
       zoneclf_store.zone_text(z.map_text, z.supplied_text) AS text,
       coalesce(z.supplied_label, z.map_label) AS label,
       CASE WHEN z.cannot_tell THEN 'can''t tell' ELSE z.reviewed_label END AS reviewed_label,
       p.predicted, p.confidence, p.runner_up, p.calibrated, p.unfamiliar,
       CASE WHEN doubt.reason IS NOT NULL THEN true WHEN is_reviewed THEN false ELSE p.needs_review END AS needs_review,
       p.model_id,
       CASE WHEN is_stray THEN p.predicted ELSE coalesce(z.mapped_class, z.known_label, p.predicted) END AS final_class,
       CASE WHEN z.reviewed_label IS NOT NULL THEN 'review'
            WHEN z.known_label IS NOT NULL AND NOT is_stray THEN 'label'
            WHEN p.predicted IS NOT NULL THEN 'prediction'
       END AS class_source,
       z.attributes, z.area_m2, z.perimeter_m, z.geom, z.line_geom, z.point_geom,
       z.plan_id, z.text_hash, z.review_outdated, p.uncertainty, p.probabilities,
       doubt.reason AS review_reason, p.evidence, p.further_classes, p.hilucs,
       z.name, z.overlay,
       CASE WHEN z.reviewed_overlay IS NOT NULL THEN 'review'
            ELSE coalesce(z.found_overlay_by, CASE WHEN z.map_overlay IS NOT NULL THEN 'map' END)
       END AS overlay_source,
       z.reviewed_overlay, z.cannot_tell, z.entry_key, zoneclf_store.entry_id(z.plan, z.entry_key) AS entry,
       passage.document, passage.page, passage.section
FROM zoneclf_store.zone z
LEFT JOIN zoneclf_store.prediction p ON p.fid = z.fid AND p.zone_revision = z.revision
LEFT JOIN zoneclf_store.passage ON passage.fid = z.fid
CROSS JOIN LATERAL (
    SELECT z.reviewed_label IS NOT NULL OR z.cannot_tell AS is_reviewed,
           -- A source's label that is none of the dataset's classes is set aside.
           z.known_label IS NOT NULL AND z.mapped_class IS NULL AND z.reviewed_label IS NULL
           AND (z.dataset, lower(z.known_label)) NOT IN (SELECT dataset, lower(name) FROM zoneclf_store.class)
           AND z.dataset IN (SELECT dataset FROM zoneclf_store.class) AS is_stray
) state
CROSS JOIN LATERAL (
    SELECT CASE WHEN is_reviewed THEN NULL
                WHEN z.review_outdated THEN 'changed since its review'
                WHEN is_stray THEN 'its label is no class'
                WHEN p.needs_review THEN coalesce(p.review_reason, 'low confidence')
                WHEN passage.confidence < 0.8 AND z.known_label IS NULL THEN 'the passage may not be this zone''s'
                WHEN z.found_overlay_by = 'wording alone' AND z.reviewed_overlay IS NULL THEN 'it reads as an overlay, but lies on no zone'
           END AS reason
) doubt;
