-- Numbers the changes to a zone, so that each stage can tell what it has to redo.
CREATE OR REPLACE FUNCTION zoneclf_store.revise_zone() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT
AS $$
DECLARE
    moved boolean := ST_AsBinary(coalesce(NEW.geom, NEW.line_geom, NEW.point_geom))
                  <> ST_AsBinary(coalesce(OLD.geom, OLD.line_geom, OLD.point_geom));
BEGIN
    IF moved THEN
        NEW.geometry_revision := nextval('revision');
        DELETE FROM shape WHERE fid = NEW.fid;
    END IF;
    IF moved OR (NEW.region, NEW.zone_id, NEW.symbol, NEW.name, zoneclf_store.zone_text(NEW.map_text, NEW.supplied_text))
       IS DISTINCT FROM (OLD.region, OLD.zone_id, OLD.symbol, OLD.name, zoneclf_store.zone_text(OLD.map_text, OLD.supplied_text)) THEN
        NEW.revision := nextval('revision');
        NEW.first_key := zoneclf_store.lasting_key(OLD);
    END IF;
    -- A trigger cannot read the new known_label yet, as generated columns are worked out after it.
    IF coalesce(NEW.reviewed_label, NEW.supplied_label, NEW.map_label) IS DISTINCT FROM OLD.known_label THEN
        NEW.mapped_class := NULL;
    END IF;
    RETURN NEW;
END $$;

CREATE OR REPLACE TRIGGER revise_zone BEFORE UPDATE ON zoneclf_store.zone
FOR EACH ROW EXECUTE FUNCTION zoneclf_store.revise_zone();
