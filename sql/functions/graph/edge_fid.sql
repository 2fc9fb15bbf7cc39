-- The key of an edge in the views. It follows from the two zones, so it outlasts any rebuild.
CREATE OR REPLACE FUNCTION zoneclf_store.edge_fid(zone_fid bigint, neighbour_fid bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (zone_fid << 32) | neighbour_fid;
