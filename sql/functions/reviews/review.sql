CREATE OR REPLACE FUNCTION zoneclf.review(fid bigint, label text, whole_group boolean DEFAULT false, reviewer text DEFAULT NULL)
RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT
AS $$
#variable_conflict use_variable
DECLARE
    chosen zone;
    fids bigint[] := ARRAY[fid];
    caller text := coalesce(nullif(current_setting('role'), 'none'), session_user);
BEGIN
    SELECT * INTO chosen FROM zone z WHERE z.fid = fid;
    IF NOT FOUND THEN
        RAISE invalid_parameter_value USING MESSAGE = format('There is no zone with fid %s.', fid);
    END IF;
    -- An ingest of the plan locks it first as well, so the two take turns and cannot deadlock.
    PERFORM FROM plan p WHERE p.id = chosen.plan_id FOR NO KEY UPDATE;
    label := CASE WHEN btrim(label) <> '' THEN zoneclf_store.class_named(chosen.dataset, label) END;
    IF whole_group THEN
        fids := ARRAY(
            SELECT z.fid FROM zone z LEFT JOIN review r ON r.fid = z.fid
            WHERE z.plan_id = chosen.plan_id
              AND zoneclf_store.review_group(z.text_hash, z.symbol, z.fid) = zoneclf_store.review_group(chosen.text_hash, chosen.symbol, fid)
              AND (r.whole_group IS NOT false OR z.fid = fid AND z.review_outdated)
        );
    END IF;

    DELETE FROM review r WHERE r.fid = ANY (fids);
    INSERT INTO review (dataset, fid, plan, zone_id, symbol, text_hash, label, whole_group, reviewed_by, database_role)
    SELECT z.dataset, z.fid, z.plan, z.zone_id, z.symbol, z.text_hash, label, whole_group IS true, coalesce(reviewer, caller), caller
    FROM zone z WHERE z.fid = ANY (fids) AND label IS NOT NULL;
    UPDATE zone z SET reviewed_label = label, review_outdated = false WHERE z.fid = ANY (fids);
    RETURN cardinality(fids);
END $$;

REVOKE ALL ON FUNCTION zoneclf.review FROM PUBLIC;

COMMENT ON FUNCTION zoneclf.review IS
'Stores a person''s label for a zone, or with whole_group for all zones of its plan that have its text and no review of their own. '
'A NULL label withdraws the review. Returns the number of zones.';
