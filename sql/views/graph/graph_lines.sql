-- The + 0 keeps the planner from reading the whole primary key for the graph, where a map window needs only its own index.
CREATE OR REPLACE VIEW zoneclf.graph_lines AS
SELECT e.fid, g.dataset, e.zone_fid, e.neighbour_fid, e.shared_length_m, e.link AS geom
FROM zoneclf_store.edge_line e
JOIN zoneclf_store.own_graph g ON g.id = e.graph_id + 0;

COMMENT ON VIEW zoneclf.graph_lines IS 'One straight line for each pair of neighbours, from a point on one zone to a point on the other.';
