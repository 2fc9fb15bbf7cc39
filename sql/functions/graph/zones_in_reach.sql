-- The zones of a graph's dataset whose edges something within the box can affect.
CREATE OR REPLACE FUNCTION zoneclf_store.zones_in_reach(g zoneclf_store.graph, box box2d, dimension int)
RETURNS TABLE (fid bigint, plan_id int, geom geometry)
LANGUAGE plpgsql STABLE ROWS 10 SET search_path FROM CURRENT SET enable_seqscan = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    reach geometry := zoneclf_store.widened(box, zoneclf_store.reach_m(dimension, g.tolerance_m, g.gap_m));
BEGIN
    RETURN QUERY
    SELECT z.fid, z.plan_id, z.geom FROM (
        SELECT z.fid, z.plan_id, z.dataset, z.geom::geometry FROM zone z WHERE dimension = 2 AND z.geom && reach
        UNION ALL
        SELECT z.fid, z.plan_id, z.dataset, z.line_geom FROM zone z WHERE dimension = 1 AND z.line_geom && reach
        UNION ALL
        SELECT z.fid, z.plan_id, z.dataset, z.point_geom FROM zone z WHERE dimension = 0 AND z.point_geom && reach
        OFFSET 0
    ) z
    WHERE z.dataset = g.dataset;
END $$;
