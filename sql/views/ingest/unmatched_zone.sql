-- The zones that got no provisions, in the plans for which some were supplied.
CREATE OR REPLACE VIEW zoneclf_store.unmatched_zone AS
SELECT z.plan_id, z.dataset, z.plan, z.region, z.symbol, z.name
FROM zoneclf_store.zone z
WHERE NOT EXISTS (SELECT FROM zoneclf_store.passage p WHERE p.fid = z.fid)
  AND z.plan_id IN (
      SELECT f.plan_id FROM zoneclf_store.supplied_file f
      WHERE f.lines IS NOT NULL OR (SELECT true FROM zoneclf_store.supplied_row r WHERE r.file_id = f.id AND r.text IS NOT NULL LIMIT 1)
  );
