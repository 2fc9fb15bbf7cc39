-- name: contents
-- How many zones of each geometry type a dataset has, and where they lie.
SELECT kind, count(*) AS zones,
       ARRAY[ST_XMin(ST_Extent(geom)), ST_YMin(ST_Extent(geom)), ST_XMax(ST_Extent(geom)), ST_YMax(ST_Extent(geom))] AS bounds
FROM (
    SELECT 'polygon' AS kind, dataset, geom FROM zones
    UNION ALL SELECT 'line', dataset, geom FROM line_zones
    UNION ALL SELECT 'point', dataset, geom FROM point_zones
) every
WHERE dataset = %(dataset)s
GROUP BY kind ORDER BY array_position(ARRAY['polygon', 'line', 'point'], kind);

-- name: classes
-- The classes that a dataset is predicted in.
SELECT class AS name, colour, hilucs FROM classes WHERE dataset = %(dataset)s ORDER BY position;

-- name: final_classes
-- The classes that its zones have now.
SELECT DISTINCT final_class FROM classified_zone WHERE dataset = %(dataset)s AND final_class IS NOT NULL ORDER BY final_class;

-- name: too_long
-- A zone with a value of more than so many characters.
SELECT fid FROM classified_zone
WHERE dataset = %(dataset)s AND %(characters)s < greatest(
    length(text), length(attributes::text), length(plan), length(region), length(zone_id), length(symbol), length(label)
)
LIMIT 1;

-- name: zones
-- The rows of an export from one of the three views of predictions, and the measures that this view has.
SELECT fid, dataset, plan, region, zone_id, symbol, final_class, class_source, %(hilucs)s::jsonb ->> final_class AS hilucs,
       label, reviewed_label, predicted, confidence::text::float8, runner_up, needs_review, calibrated, unfamiliar, model_id,
       {area_m2}::float8 AS area_m2, {perimeter_m}::float8 AS perimeter_m, {length_m}::float8 AS length_m,
       text, attributes::text, ST_AsBinary(geom) AS geometry
FROM zoneclf.{view} WHERE dataset = %(dataset)s ORDER BY fid;
