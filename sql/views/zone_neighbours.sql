CREATE OR REPLACE VIEW zoneclf.zone_neighbours AS
SELECT e.zone_fid << 32 | e.neighbour_fid AS fid, g.dataset, e.zone_fid, e.neighbour_fid, e.shared_length_m, e.weight
FROM zoneclf_store.edge e
JOIN zoneclf_store.graph g ON g.id = e.graph_id
JOIN zoneclf_store.dataset d ON (d.name, d.tolerance_m, d.gap_m) = (g.dataset, g.tolerance_m, g.gap_m);

COMMENT ON VIEW zoneclf.zone_neighbours IS 'A row for each direction between neighbours, under the dataset''s own rule. For polygons the weight is the shared length over the zone''s own perimeter.';
