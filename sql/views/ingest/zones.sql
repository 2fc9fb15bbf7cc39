CREATE OR REPLACE VIEW zoneclf.zones AS
SELECT fid, dataset, plan, region, zone_id, symbol,
       zoneclf_store.zone_text(map_text, supplied_text) AS text,
       coalesce(supplied_label, map_label) AS label,
       attributes, area_m2, perimeter_m, geom, name, overlay
FROM zoneclf_store.zone
WHERE geom IS NOT NULL;

COMMENT ON VIEW zoneclf.zones IS 'Every polygon zone with its text, the source''s label and the source''s other fields (attributes).';
