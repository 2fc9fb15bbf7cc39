-- Ends each change to a plan's zones: its reviews find their zones again, and the zones get what those say.
-- It runs as its owner, as jobs may move reviews in this way but not alter them.
CREATE OR REPLACE FUNCTION zoneclf_store.follow_reviews(plan_id int) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET jit = off
SET enable_nestloop = off  -- the statistics may not know the plan yet, so look-ups by key are written as lateral queries
AS $$
DECLARE
    target plan := (SELECT p FROM plan p WHERE p.id = $1);
BEGIN
    PERFORM FROM review r WHERE r.plan_id = $1 OR r.plan_id IS NULL AND r.dataset = target.dataset LIMIT 1;
    IF FOUND THEN
        PERFORM zoneclf_store.follow_zone_reviews(target), zoneclf_store.follow_entry_reviews(target);
        PERFORM zoneclf_store.apply_reviews(ARRAY(
            SELECT z.fid FROM zone z
            WHERE z.plan_id = $1 AND (
                z.reviewed_label IS NOT NULL OR z.cannot_tell OR z.reviewed_overlay IS NOT NULL OR z.review_outdated
                OR z.fid IN (SELECT r.fid FROM review r WHERE r.plan_id = $1)
                OR z.entry_key IN (SELECT r.entry_key FROM review r WHERE r.plan_id = $1)
            )
        ));
    END IF;
END $$;
