-- A deleted graph takes its edges and its progress with it.
CREATE OR REPLACE FUNCTION zoneclf_store.clear_graph() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT
AS $$
BEGIN
    DELETE FROM edge USING zone WHERE zone.dataset = OLD.dataset AND (edge.zone_fid, edge.graph_id) = (zone.fid, OLD.id);
    DELETE FROM progress WHERE (stage, settings) = ('graph', OLD.id::text);
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER clear_graph AFTER DELETE ON zoneclf_store.graph
FOR EACH ROW EXECUTE FUNCTION zoneclf_store.clear_graph();
