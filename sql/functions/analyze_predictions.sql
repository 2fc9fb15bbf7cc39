-- Refreshes the planner's statistics after a large write. Only a table's owner may analyze it.
CREATE OR REPLACE FUNCTION zoneclf_store.analyze_predictions() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET default_statistics_target = 10
AS $$
BEGIN
    ANALYZE (SKIP_LOCKED) prediction (fid, run_id, model_id, zone_revision, needs_review, outdated);
END $$;
