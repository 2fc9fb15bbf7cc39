-- A map window should be read through the index on the geometry alone. The + 0 keeps the planner from also searching
-- the primary key for all of the graph's lines.
CREATE OR REPLACE VIEW zoneclf.shared_boundaries AS
SELECT e.fid, g.dataset, e.zone_fid, e.neighbour_fid, e.shared_length_m, e.boundary AS geom
FROM zoneclf_store.edge_line e
JOIN zoneclf_store.own_graph g ON g.id = e.graph_id + 0
WHERE e.boundary IS NOT NULL;

COMMENT ON VIEW zoneclf.shared_boundaries IS 'The boundary that each pair of neighbouring polygons shares, once for the pair.';
