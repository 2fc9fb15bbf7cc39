CREATE OR REPLACE VIEW zoneclf_store.own_graph AS
SELECT g.id, g.dataset
FROM zoneclf_store.graph g
JOIN zoneclf_store.dataset d ON (d.name, d.tolerance_m, d.gap_m) = (g.dataset, g.tolerance_m, g.gap_m);

COMMENT ON VIEW zoneclf_store.own_graph IS 'Each dataset''s graph under its own rule, which is the one that the views show.';
