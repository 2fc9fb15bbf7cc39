-- Lets a GIS client, or a plain UPDATE, set reviewed_label and overlay. It runs as the caller, who needs the right to review.
CREATE OR REPLACE FUNCTION zoneclf_store.review_by_update() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT
AS $$
DECLARE
    edited record := NEW;
    is_entry boolean := TG_TABLE_NAME = 'crosswalk';
BEGIN
    NEW.reviewed_label := OLD.reviewed_label;
    NEW.overlay := OLD.overlay;
    IF NEW *<> OLD THEN
        RAISE feature_not_supported USING MESSAGE = format(
            'Only reviewed_label and overlay can be edited in %s. To change anything else, edit the plan''s file and ingest it again.',
            TG_TABLE_NAME
        );
    END IF;
    IF edited.reviewed_label IS NOT DISTINCT FROM OLD.reviewed_label THEN
        NULL;
    ELSIF is_entry AND OLD.symbol IS NULL AND OLD.text IS NULL THEN  -- zoneclf.review would take one zone of these for itself alone
        PERFORM zoneclf.review_rows(
            OLD.dataset, jsonb_build_array(jsonb_build_object('entry', OLD.entry, 'label', coalesce(edited.reviewed_label, '')))
        );
    ELSE
        PERFORM zoneclf.review(OLD.fid, edited.reviewed_label, is_entry);
    END IF;
    IF edited.overlay IS DISTINCT FROM OLD.overlay THEN
        PERFORM zoneclf.review_overlay(OLD.fid, edited.overlay, is_entry);
    END IF;
    SELECT reviewed_label, overlay, final_class, class_source, needs_review, review_reason
    INTO NEW.reviewed_label, NEW.overlay, NEW.final_class, NEW.class_source, NEW.needs_review, NEW.review_reason
    FROM zoneclf_store.classified_zone WHERE fid = OLD.fid;
    RETURN NEW;
END $$;

CREATE OR REPLACE TRIGGER review_by_update INSTEAD OF UPDATE ON zoneclf.zone_predictions
FOR EACH ROW EXECUTE FUNCTION zoneclf_store.review_by_update();

CREATE OR REPLACE TRIGGER review_by_update INSTEAD OF UPDATE ON zoneclf.line_predictions
FOR EACH ROW EXECUTE FUNCTION zoneclf_store.review_by_update();

CREATE OR REPLACE TRIGGER review_by_update INSTEAD OF UPDATE ON zoneclf.point_predictions
FOR EACH ROW EXECUTE FUNCTION zoneclf_store.review_by_update();

CREATE OR REPLACE TRIGGER review_by_update INSTEAD OF UPDATE ON zoneclf.crosswalk
FOR EACH ROW EXECUTE FUNCTION zoneclf_store.review_by_update();
