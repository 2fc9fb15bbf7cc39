-- Numbers the changes to a zone, so that each stage can tell what it has to redo.
CREATE OR REPLACE FUNCTION zoneclf_store.revise_zone() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT
AS $$
DECLARE
    moved boolean := ST_AsBinary(coalesce(NEW.geom, NEW.line_geom, NEW.point_geom))
                  <> ST_AsBinary(coalesce(OLD.geom, OLD.line_geom, OLD.point_geom));
    reworded boolean := (NEW.symbol, zoneclf_store.zone_text(NEW.map_text, NEW.supplied_text))
       IS DISTINCT FROM (OLD.symbol, zoneclf_store.zone_text(OLD.map_text, OLD.supplied_text));
BEGIN
    IF moved THEN
        NEW.geometry_revision := nextval('revision');
        DELETE FROM shape WHERE fid = NEW.fid;
    END IF;
    IF moved OR reworded OR (NEW.region, NEW.zone_id) IS DISTINCT FROM (OLD.region, OLD.zone_id) THEN
        NEW.revision := nextval('revision');
    END IF;
    IF reworded AND NEW.reviewed_label IS NOT NULL THEN
        NEW.review_outdated := NOT EXISTS (
            SELECT FROM review r
            WHERE r.fid = NEW.fid
              AND (r.symbol, r.text_hash) IS NOT DISTINCT FROM
                  (NEW.symbol, md5(zoneclf_store.zone_text(NEW.map_text, NEW.supplied_text))::uuid)
        );
    END IF;
    IF coalesce(NEW.reviewed_label, NEW.supplied_label, NEW.map_label)
       IS DISTINCT FROM coalesce(OLD.reviewed_label, OLD.supplied_label, OLD.map_label) THEN
        NEW.mapped_class := NULL;
    END IF;
    RETURN NEW;
END $$;

CREATE OR REPLACE TRIGGER revise_zone BEFORE UPDATE ON zoneclf_store.zone
FOR EACH ROW EXECUTE FUNCTION zoneclf_store.revise_zone();
