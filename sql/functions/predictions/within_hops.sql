-- The given zones and all within `hops` edges of them.
CREATE OR REPLACE FUNCTION zoneclf_store.within_hops(fids bigint[], graph int, hops int) RETURNS bigint[]
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan
AS $$
DECLARE
    rim bigint[] := fids;
BEGIN
    FOR hop IN 1..hops LOOP
        rim := ARRAY(SELECT neighbour_fid FROM edge WHERE zone_fid = ANY (rim) AND graph_id = graph EXCEPT SELECT unnest(fids));
        fids := fids || rim;
    END LOOP;
    RETURN fids;
END $$;
