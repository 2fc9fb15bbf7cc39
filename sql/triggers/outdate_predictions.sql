-- A zone that gains or loses an edge is predicted again by the next run, with all that it can reach.
CREATE OR REPLACE FUNCTION zoneclf_store.outdate_predictions() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT
AS $$
BEGIN
    IF EXISTS (SELECT FROM prediction) THEN
        UPDATE prediction SET outdated = true WHERE NOT outdated AND fid = ANY (ARRAY(SELECT DISTINCT zone_fid FROM edges));
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER outdate_predictions_on_insert AFTER INSERT ON zoneclf_store.edge
REFERENCING NEW TABLE AS edges FOR EACH STATEMENT EXECUTE FUNCTION zoneclf_store.outdate_predictions();

CREATE OR REPLACE TRIGGER outdate_predictions_on_delete AFTER DELETE ON zoneclf_store.edge
REFERENCING OLD TABLE AS edges FOR EACH STATEMENT EXECUTE FUNCTION zoneclf_store.outdate_predictions();

CREATE OR REPLACE TRIGGER outdate_predictions_on_update AFTER UPDATE ON zoneclf_store.edge
REFERENCING NEW TABLE AS edges FOR EACH STATEMENT EXECUTE FUNCTION zoneclf_store.outdate_predictions();
