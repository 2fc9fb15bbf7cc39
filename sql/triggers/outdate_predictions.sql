-- A zone whose edges or weights change is predicted again by the next run, with all that it can reach.
CREATE OR REPLACE FUNCTION zoneclf_store.outdate_predictions() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT
AS $$
BEGIN
    IF EXISTS (SELECT FROM prediction) THEN
        UPDATE prediction SET outdated = true
        WHERE NOT outdated AND fid = ANY (ARRAY(SELECT DISTINCT zone_fid FROM edges))
          AND model_id NOT IN (  -- a model with another rule never read these edges
              SELECT id FROM model
              WHERE (tolerance_m, gap_m) NOT IN (SELECT tolerance_m, gap_m FROM graph WHERE id IN (SELECT graph_id FROM edges))
          );
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER outdate_predictions_on_insert AFTER INSERT ON zoneclf_store.edge
REFERENCING NEW TABLE AS edges FOR EACH STATEMENT EXECUTE FUNCTION zoneclf_store.outdate_predictions();

CREATE OR REPLACE TRIGGER outdate_predictions_on_delete AFTER DELETE ON zoneclf_store.edge
REFERENCING OLD TABLE AS edges FOR EACH STATEMENT EXECUTE FUNCTION zoneclf_store.outdate_predictions();

CREATE OR REPLACE TRIGGER outdate_predictions_on_update AFTER UPDATE ON zoneclf_store.edge
REFERENCING NEW TABLE AS edges FOR EACH STATEMENT EXECUTE FUNCTION zoneclf_store.outdate_predictions();
