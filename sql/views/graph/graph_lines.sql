-- A map window should be read through the index on the geometry alone. The + 0 keeps the planner from also searching
-- the primary key for all of the graph's lines.
CREATE OR REPLACE VIEW zoneclf.graph_lines AS
SELECT e.fid, g.dataset, e.zone_fid, e.neighbour_fid, e.shared_length_m, e.link AS geom
FROM zoneclf_store.edge_line e
JOIN zoneclf_store.own_graph g ON g.id = e.graph_id + 0;

COMMENT ON VIEW zoneclf.graph_lines IS 'One straight line for each pair of neighbours, from a point on one zone to a point on the other.';
