CREATE OR REPLACE FUNCTION zoneclf.review_overlay(fid bigint, "overlay" boolean, whole_group boolean DEFAULT false, reviewer text DEFAULT NULL)
RETURNS integer
LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT
AS $$
    SELECT zoneclf_store.decide(ARRAY[$1], ARRAY[whole_group IS true], false, ARRAY[$2::text], reviewer);
$$;

REVOKE ALL ON FUNCTION zoneclf.review_overlay FROM PUBLIC;

COMMENT ON FUNCTION zoneclf.review_overlay IS
'Says whether a zone, or with whole_group its legend entry, is an overlay. NULL withdraws that. Returns the number of zones.';
