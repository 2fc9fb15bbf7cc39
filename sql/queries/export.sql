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

-- name: zones
-- The rows of an export from one of the three views of predictions, and the measures that this view has.
-- A stamp says which review its row had when it was exported, and from where: see pipeline/decisions.py.
SELECT fid, dataset, plan, region, zone_id, symbol, name, final_class, class_source, %(hilucs)s::jsonb ->> final_class AS hilucs,
       label, reviewed_label, predicted, confidence::text::float8, runner_up, nullif(array_to_string(further_classes, '; '), ''),
       evidence, review_reason, needs_review, calibrated, unfamiliar, overlay, overlay_source, model_id,
       {area_m2}::float8 AS area_m2, {perimeter_m}::float8 AS perimeter_m, {length_m}::float8 AS length_m,
       text, attributes::text, entry, %(origin)s || '||' || reviewed_label AS stamp,
       CASE WHEN %(for_review)s THEN ST_AsText(ST_PointOnSurface(geom), 8) END AS point, ST_AsBinary(geom) AS geometry
FROM zoneclf.{view} WHERE dataset = %(dataset)s ORDER BY fid;

-- name: origin
-- Tells a dataset from every other, also from one that was built again under its name.
SELECT 'D' || left(md5(extract(epoch FROM created_at)::text), 7) FROM dataset WHERE name = %(dataset)s;

-- name: entries
-- How many legend entries a dataset has.
SELECT count(DISTINCT (plan_id, entry_key)) FROM zone WHERE dataset = %(dataset)s;

-- name: crosswalk
-- The legend entries, in the order of review.
SELECT dataset, plan, region, symbol, name, CASE WHEN length(text) > %(longest)s THEN left(text, %(longest)s) || ' […]' ELSE text END,
       zones, area_m2, final_class, class_source, confidence::text::float8, needs_review, review_reason, reviewed_label,
       overlay, yes_or_no, evidence, runner_up, nullif(array_to_string(further_classes, '; '), ''), document, page, section,
       reviewed_by, zones_with_own_review, rank, entry,
       CASE WHEN num_nonnulls(yes_or_no, reviewed_label) > 0 THEN concat(%(origin)s::text, '|', yes_or_no, '|', reviewed_label) END AS stamp
FROM zoneclf.crosswalk, LATERAL (SELECT CASE reviewed_overlay WHEN true THEN 'yes' WHEN false THEN 'no' END) AS answer (yes_or_no)
WHERE dataset = %(dataset)s ORDER BY rank;

-- name: wordings
-- How each legend entry's wording starts.
SELECT entry_id(plan, entry_key) AS entry, region, symbol, name, left(zone_text(map_text, supplied_text), 400) AS text
FROM zone WHERE fid IN (SELECT min(fid) FROM zone WHERE dataset = %(dataset)s GROUP BY plan_id, entry_key);

-- name: reviews_now
-- What is decided at present about each legend entry (with no fid), and about the given zones.
SELECT entry, NULL::bigint AS fid, reviewed_label AS label, reviewed_overlay AS overlay FROM zoneclf.crosswalk
WHERE dataset = %(dataset)s AND %(of_entries)s
UNION ALL
SELECT entry, fid, reviewed_label, reviewed_overlay FROM classified_zone WHERE dataset = %(dataset)s AND fid = ANY (%(fids)s::bigint[]);

-- name: areas
-- Hectares by class: of the dataset, of its regions or plans, or inside each of the given polygons.
SELECT * FROM zoneclf.areas(%(dataset)s, %(by)s, %(within)b::bytea[]::geometry[], coalesce(%(on_day)s::date, current_date));

-- name: changes
-- The ground that updates have rezoned since a time, the latest first.
SELECT fid, plan, region, changed_at, valid_from, old_symbol, new_symbol, old_name, new_name, old_class, new_class,
       area_m2 / 1e4 AS hectares, area_m2, geom
FROM zoneclf.zone_changes WHERE dataset = %(dataset)s AND changed_at >= coalesce(%(since)s::timestamptz, '-infinity')
ORDER BY changed_at DESC, area_m2 DESC, fid;
