-- Lets a GIS client, or a plain UPDATE, set reviewed_label. It runs as the caller, who needs the right to review.
CREATE OR REPLACE FUNCTION zoneclf_store.review_by_update() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT
AS $$
DECLARE
    label text := NEW.reviewed_label;
BEGIN
    NEW.reviewed_label := OLD.reviewed_label;
    IF NEW *<> OLD THEN
        RAISE feature_not_supported USING MESSAGE = format(
            'Only reviewed_label can be edited in %s. To change anything else, edit the plan''s file and ingest it again.', TG_TABLE_NAME
        );
    END IF;
    -- Setting the same label again confirms it for a zone that has changed, and otherwise keeps who gave it.
    IF label IS DISTINCT FROM OLD.reviewed_label OR label IS NOT NULL AND OLD.needs_review THEN
        PERFORM zoneclf.review(OLD.fid, label);
        EXECUTE format('SELECT * FROM %I.%I WHERE fid = $1', TG_TABLE_SCHEMA, TG_TABLE_NAME) INTO NEW USING OLD.fid;
    END IF;
    RETURN NEW;
END $$;

CREATE OR REPLACE TRIGGER review_by_update INSTEAD OF UPDATE ON zoneclf.zone_predictions
FOR EACH ROW EXECUTE FUNCTION zoneclf_store.review_by_update();

CREATE OR REPLACE TRIGGER review_by_update INSTEAD OF UPDATE ON zoneclf.line_predictions
FOR EACH ROW EXECUTE FUNCTION zoneclf_store.review_by_update();

CREATE OR REPLACE TRIGGER review_by_update INSTEAD OF UPDATE ON zoneclf.point_predictions
FOR EACH ROW EXECUTE FUNCTION zoneclf_store.review_by_update();
