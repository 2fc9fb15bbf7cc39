CREATE OR REPLACE VIEW zoneclf.zone_neighbours AS
SELECT zoneclf_store.edge_fid(e.zone_fid, e.neighbour_fid) AS fid,
       g.dataset, e.zone_fid, e.neighbour_fid, e.shared_length_m, e.weight
FROM zoneclf_store.edge e
JOIN zoneclf_store.own_graph g ON g.id = e.graph_id;

COMMENT ON VIEW zoneclf.zone_neighbours IS 'A row for each direction between neighbours, under the dataset''s own rule. For polygons the weight is the shared length over the zone''s own perimeter.';
