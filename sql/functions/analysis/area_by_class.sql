CREATE OR REPLACE FUNCTION zoneclf.area_by_class(
    dataset text, region text DEFAULT NULL, polygon geometry DEFAULT NULL, on_day date DEFAULT current_date
) RETURNS TABLE (final_class text, overlap boolean, area_m2 float8, share float8)
LANGUAGE sql STABLE SET search_path FROM CURRENT
AS $$
    SELECT final_class, overlap, area_m2, share
    FROM zoneclf_store.area_totals(dataset, region, CASE WHEN polygon IS NOT NULL THEN ARRAY[polygon] END, NULL, on_day)
    WHERE NOT overlay;
$$;

COMMENT ON FUNCTION zoneclf.area_by_class IS
'The area of each final_class of the base zones in a dataset, in one of its regions, or inside a polygon of any SRID. Ground counts '
'once: of the plans in force on_day, the newest wins. Overlaps that dates do not settle form the row with overlap = true.';
