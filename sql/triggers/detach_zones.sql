-- A deleted zone takes its shape and its edges, in both directions, with it.
CREATE OR REPLACE FUNCTION zoneclf_store.detach_zones() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT
AS $$
BEGIN
    DELETE FROM shape USING deleted WHERE shape.fid = deleted.fid;
    DELETE FROM edge back USING deleted JOIN edge ON edge.zone_fid = deleted.fid
    WHERE (back.zone_fid, back.graph_id, back.neighbour_fid) = (edge.neighbour_fid, edge.graph_id, edge.zone_fid);
    DELETE FROM edge USING deleted WHERE edge.zone_fid = deleted.fid;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER detach_zones AFTER DELETE ON zoneclf_store.zone
REFERENCING OLD TABLE AS deleted FOR EACH STATEMENT EXECUTE FUNCTION zoneclf_store.detach_zones();
