-- Notes where a zone lay before it was redrawn or deleted: the edges of the zones around there may change.
CREATE OR REPLACE FUNCTION zoneclf_store.vacate() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT
AS $$
BEGIN
    INSERT INTO vacated (graph_id, dimension, extent)
    SELECT id, zoneclf_store.dimension(OLD.geom, OLD.line_geom), ST_Envelope(coalesce(OLD.geom, OLD.line_geom, OLD.point_geom))
    FROM graph WHERE dataset = OLD.dataset AND EXISTS (SELECT FROM dataset WHERE name = OLD.dataset);
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER vacate_on_update AFTER UPDATE ON zoneclf_store.zone
FOR EACH ROW WHEN (OLD.geometry_revision <> NEW.geometry_revision) EXECUTE FUNCTION zoneclf_store.vacate();

CREATE OR REPLACE TRIGGER vacate_on_delete AFTER DELETE ON zoneclf_store.zone
FOR EACH ROW EXECUTE FUNCTION zoneclf_store.vacate();
