-- A deleted edge takes its lines on the map with it.
CREATE OR REPLACE FUNCTION zoneclf_store.erase_lines() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan
AS $$
DECLARE
    gone record;
BEGIN
    FOR gone IN SELECT graph_id, array_agg(zoneclf_store.edge_fid(zone_fid, neighbour_fid)) AS fids FROM edges GROUP BY graph_id LOOP
        DELETE FROM edge_line WHERE fid = ANY (gone.fids) AND graph_id = gone.graph_id;
    END LOOP;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER erase_lines AFTER DELETE ON zoneclf_store.edge
REFERENCING OLD TABLE AS edges FOR EACH STATEMENT EXECUTE FUNCTION zoneclf_store.erase_lines();
