CREATE OR REPLACE FUNCTION zoneclf.review(fid bigint, label text, whole_group boolean DEFAULT false, reviewer text DEFAULT NULL)
RETURNS integer
LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT
AS $$
    -- Zones with no symbol and no text have nothing in common that one look could settle.
    SELECT zoneclf_store.decide(
        ARRAY[$1], ARRAY[whole_group IS true AND num_nonnulls(z.symbol, z.text_hash) > 0], true,
        ARRAY[CASE WHEN btrim(label) <> '' AND z.fid IS NOT NULL THEN zoneclf_store.class_named(z.dataset, label) END], reviewer
    )
    FROM (SELECT) one LEFT JOIN zone z ON z.fid = $1;
$$;

REVOKE ALL ON FUNCTION zoneclf.review FROM PUBLIC;

COMMENT ON FUNCTION zoneclf.review IS
'Stores a person''s class, or "can''t tell", for a zone. With whole_group it is for the zone''s legend entry: its present and future '
'zones that have no review of their own. A NULL label withdraws the review. Returns the number of zones.';
