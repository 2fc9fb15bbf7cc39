CREATE OR REPLACE VIEW zoneclf.crosswalk AS
SELECT e.dataset, e.plan, z.region, z.symbol, z.name, z.text, e.zones, e.area_m2, z.final_class, z.class_source, e.confidence,
       e.needs_review, e.review_reason, d.label AS reviewed_label, z.overlay, z.overlay_source, d.overlay AS reviewed_overlay,
       z.label, z.predicted, z.runner_up, z.further_classes, z.hilucs, z.evidence, z.document, z.page, z.section,
       e.zones_with_own_review, d.reviewed_by, d.reviewed_at,
       row_number() OVER (PARTITION BY e.dataset ORDER BY e.needs_review IS NOT true, e.urgency, e.priority DESC, e.area_m2 DESC, e.fid) AS rank,
       e.fid, z.entry
FROM zoneclf_store.legend_entry e
JOIN zoneclf_store.classified_zone z ON z.fid = e.fid
LEFT JOIN zoneclf_store.entry_decision d ON (d.plan_id, d.entry_key) = (e.plan_id, e.entry_key);

COMMENT ON VIEW zoneclf.crosswalk IS
'A row for each legend entry: the zones of one plan and region that share a symbol, name and text. rank is the order of review. '
'The class and its evidence are those of the zone fid, and confidence is the lowest of all. An UPDATE of reviewed_label or overlay stores a decision.';
