-- Refreshes the planner's statistics once a tenth of the zones is new, as the next stage cannot wait for autovacuum.
-- Only a table's owner may analyze it.
CREATE OR REPLACE FUNCTION zoneclf_store.analyze_zones(written bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET default_statistics_target = 10
AS $$
BEGIN
    IF written > (SELECT reltuples / 10 FROM pg_class WHERE oid = 'zoneclf_store.zone'::regclass) THEN
        ANALYZE (SKIP_LOCKED) zoneclf_store.plan, zoneclf_store.zone;
    END IF;
END $$;
