-- A deleted fold takes its predictions with it.
CREATE OR REPLACE FUNCTION zoneclf_store.drop_fold_predictions() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT
AS $$
BEGIN
    DELETE FROM fold_prediction WHERE fold_id = OLD.id;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER drop_fold_predictions AFTER DELETE ON zoneclf_store.fold
FOR EACH ROW EXECUTE FUNCTION zoneclf_store.drop_fold_predictions();
