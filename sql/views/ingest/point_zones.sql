CREATE OR REPLACE VIEW zoneclf.point_zones AS
SELECT fid, dataset, plan, region, zone_id, symbol,
       zoneclf_store.zone_text(map_text, supplied_text) AS text,
       coalesce(supplied_label, map_label) AS label,
       attributes, point_geom AS geom, name, overlay
FROM zoneclf_store.zone
WHERE point_geom IS NOT NULL;

COMMENT ON VIEW zoneclf.point_zones IS 'Every point zone with its text, the source''s label and the source''s other fields (attributes).';
