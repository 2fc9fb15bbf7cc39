-- The given point zones, and all others that their edges may depend on.
CREATE OR REPLACE FUNCTION zoneclf_store.points_around(graph_id int, fids bigint[]) RETURNS SETOF bigint
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT DISTINCT z.fid
    FROM zoneclf_store.graph g, (
        SELECT ST_Extent(box) AS extent
        FROM (SELECT Box2D(point_geom) AS box FROM zoneclf_store.zone WHERE fid = ANY (fids) OFFSET 0) boxes
        GROUP BY zoneclf_store.cell(box, 0.01)
    ) cells, zoneclf_store.zones_in_reach(g, extent, 0) z
    WHERE g.id = graph_id;
END;
