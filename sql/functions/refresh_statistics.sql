-- Refreshes the planner's statistics once a tenth of a table is new, as the next stage cannot wait for autovacuum.
-- Only a table's owner may analyze it.
CREATE OR REPLACE FUNCTION zoneclf_store.refresh_statistics(grown text, written bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET default_statistics_target = 10
AS $$
BEGIN
    IF written > (SELECT reltuples / 10 FROM pg_class WHERE oid = grown::regclass) THEN
        CASE grown
            WHEN 'zone' THEN ANALYZE (SKIP_LOCKED) plan, zone;
            WHEN 'embedding' THEN ANALYZE (SKIP_LOCKED) text_cut (text_hash, words, cut_hash), embedding (encoder_id, cut_hash);
            WHEN 'prediction' THEN ANALYZE (SKIP_LOCKED) prediction (fid, run_id, model_id, zone_revision, needs_review, outdated);
        END CASE;
    END IF;
END $$;
