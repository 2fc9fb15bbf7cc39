CREATE OR REPLACE VIEW zoneclf.zone_provisions AS
SELECT z.fid, z.dataset, z.plan, z.region, z.zone_id, z.symbol, z.name,
       p.document, p.page, p.section, p.matched_by, p.confidence,
       zoneclf_store.zone_text(z.map_text, z.supplied_text) AS text, z.geom
FROM zoneclf_store.zone z
JOIN zoneclf_store.passage p USING (fid);

COMMENT ON VIEW zoneclf.zone_provisions IS 'Every zone with supplied provisions: their document, page and section, and how sure the match is, from 0 to 1.';
