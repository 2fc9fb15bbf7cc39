-- Refreshes the planner's statistics once a tenth of the word cuts or vectors is new, ahead of autovacuum.
-- Only a table's owner may analyze it.
CREATE OR REPLACE FUNCTION zoneclf_store.analyze_embeddings(written bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET default_statistics_target = 10
AS $$
BEGIN
    IF written > (SELECT reltuples / 10 FROM pg_class WHERE oid = 'zoneclf_store.embedding'::regclass) THEN
        ANALYZE (SKIP_LOCKED) text_cut (text_hash, words, cut_hash), embedding (encoder_id, cut_hash);
    END IF;
END $$;
