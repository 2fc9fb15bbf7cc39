CREATE OR REPLACE VIEW zoneclf.unmatched_symbols AS
SELECT z.dataset, z.plan, z.region, z.symbol, z.name, count(*) AS zones
FROM zoneclf_store.zone z
WHERE NOT EXISTS (SELECT FROM zoneclf_store.passage p WHERE p.fid = z.fid)
  AND z.plan_id IN (
      SELECT f.plan_id FROM zoneclf_store.supplied_file f
      WHERE f.lines IS NOT NULL
         OR EXISTS (SELECT FROM zoneclf_store.supplied_row r WHERE r.file_id = f.id AND r.text IS NOT NULL)
  )
GROUP BY z.dataset, z.plan, z.region, z.symbol, z.name;

COMMENT ON VIEW zoneclf.unmatched_symbols IS 'The symbols that got no provisions, in the plans for which some were supplied.';
