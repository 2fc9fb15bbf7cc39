-- Adds up measured ground by class, with each overlay apart: for each feature, and `per` region or plan if that is given.
CREATE OR REPLACE FUNCTION zoneclf_store.area_totals(dataset text, region text, polygons geometry[], per text, on_day date)
RETURNS TABLE (
    feature int, part text, final_class text, "overlay" boolean, overlay_name text, overlap boolean,
    area_m2 float8, share float8, needs_review_share float8
)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_column
BEGIN
    IF per NOT IN ('region', 'plan') THEN
        RAISE invalid_parameter_value USING MESSAGE = format('Areas can be given by region or by plan, not by %L.', per);
    END IF;
    RETURN QUERY
    SELECT feature, part, final_class, overlay, overlay_name, contested, area_m2,
           area_m2 / sum(area_m2) FILTER (WHERE NOT overlay) OVER (PARTITION BY feature, part), open_m2 / area_m2
    FROM (
        SELECT g.feature, CASE per WHEN 'region' THEN z.region WHEN 'plan' THEN z.plan END AS part,
               CASE WHEN NOT g.contested THEN z.final_class END AS final_class, z.overlay,
               CASE WHEN z.overlay THEN coalesce(z.name, z.symbol, left(z.text, 80)) END AS overlay_name, g.contested,
               sum(g.area_m2) AS area_m2, coalesce(sum(g.area_m2) FILTER (WHERE z.needs_review OR z.final_class IS NULL AND NOT z.cannot_tell), 0) AS open_m2
        FROM zoneclf_store.measured_ground($1, $2, polygons, on_day) g,
             LATERAL (SELECT * FROM zoneclf_store.classified_zone z WHERE z.fid = g.fid OFFSET 0) z
        GROUP BY 1, 2, 3, 4, 5, 6
    ) totals
    WHERE area_m2 >= 0.01
    ORDER BY feature, part, overlay, contested, area_m2 DESC;
END $$;
