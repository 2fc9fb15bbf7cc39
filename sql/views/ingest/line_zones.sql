CREATE OR REPLACE VIEW zoneclf.line_zones AS
SELECT fid, dataset, plan, region, zone_id, symbol,
       zoneclf_store.zone_text(map_text, supplied_text) AS text,
       coalesce(supplied_label, map_label) AS label,
       attributes, perimeter_m AS length_m, line_geom AS geom, name, overlay
FROM zoneclf_store.zone
WHERE line_geom IS NOT NULL;

COMMENT ON VIEW zoneclf.line_zones IS 'Every line zone with its text, the source''s label and the source''s other fields (attributes).';
