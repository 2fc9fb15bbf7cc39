CREATE OR REPLACE VIEW zoneclf.unmatched_symbols AS
SELECT dataset, plan, region, symbol, name, count(*) AS zones
FROM zoneclf_store.unmatched_zone
GROUP BY dataset, plan, region, symbol, name;

COMMENT ON VIEW zoneclf.unmatched_symbols IS 'The symbols that got no provisions, in the plans for which some were supplied.';
