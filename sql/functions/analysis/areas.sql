CREATE OR REPLACE FUNCTION zoneclf.areas(dataset text, by text DEFAULT NULL, within geometry[] DEFAULT NULL, on_day date DEFAULT current_date)
RETURNS TABLE (
    feature int, region text, plan text, final_class text, "overlay" boolean, overlay_name text, overlap boolean,
    hectares float8, area_m2 float8, share float8, needs_review_share float8
)
LANGUAGE sql STABLE SET search_path FROM CURRENT
AS $$
    SELECT feature, CASE $2 WHEN 'region' THEN part END, CASE $2 WHEN 'plan' THEN part END, final_class, overlay, overlay_name, overlap,
           area_m2 / 1e4, area_m2, share, needs_review_share
    FROM zoneclf_store.area_totals($1, NULL, $3, $2, $4);
$$;

COMMENT ON FUNCTION zoneclf.areas IS
'Hectares by class, with the share that still needs review and each overlay apart: for the dataset, by ''region'' or ''plan'', and '
'for each polygon of the array within, whose position is feature. Ground counts as in area_by_class.';
