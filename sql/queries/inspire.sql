-- name: schemes
-- The class schemes that a dataset's classes may come from: the user's choice, then its promoted model's.
SELECT scheme FROM (
    SELECT 1 AS place, scheme FROM dataset WHERE name = %(dataset)s
    UNION ALL SELECT 2, scheme FROM model WHERE id IN (SELECT model_id FROM promoted_model WHERE dataset = %(dataset)s)
) known WHERE scheme IS NOT NULL ORDER BY place;

-- name: plans
-- A dataset's plans, each with the time of its last ingest or review.
SELECT id, name, valid_from, valid_to,
       to_char(greatest(ingested_at, reviewed_at) AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"') AS version
FROM plan LEFT JOIN (SELECT plan_id AS id, max(reviewed_at) AS reviewed_at FROM review GROUP BY plan_id) reviewed USING (id)
WHERE dataset = %(dataset)s ORDER BY name;

-- name: zones
-- A plan's zones. A ZoningElement is a surface, so lines and points are supplementary, as overlays are.
-- The link is the first of the map's other fields that holds the address of a document, with no login or query in it.
SELECT lasting_key(zone), z.entry, z.symbol, z.name, z.text, z.final_class, z.class_source, z.label, z.predicted, z.hilucs,
       z.needs_review, z.overlay OR z.geom IS NULL, z.area_m2, z.document,
       nullif(concat_ws(', ', z.section, 'page ' || z.page), ''),
       jsonb_path_query_first(z.attributes, '$.* ? (@ like_regex "^https?://[^@?]+[.](pdf|html?|docx?|odt)(#[^#]*)?$" flag "i")') #>> '{}',
       ST_AsBinary(coalesce(z.geom, z.line_geom, z.point_geom))
FROM classified_zone z JOIN zone USING (fid) WHERE z.plan_id = %(plan_id)s AND zone.plan_id = %(plan_id)s ORDER BY fid;

-- name: extent
-- The ground that a plan covers: the union of its polygons or, for a huge plan or one with none, a hull around all its zones.
-- Hulls are taken in two steps, so that no step holds all vertices.
SELECT ST_AsBinary(ST_Multi(CASE
    WHEN (SELECT sum(ST_NPoints(geom)) FROM zone WHERE plan_id = %(plan_id)s) <= %(most_vertices)s
    THEN (SELECT ST_Union(geom) FROM zone WHERE plan_id = %(plan_id)s)
    ELSE (
        SELECT ST_Buffer(ST_ConvexHull(ST_Collect(hull)), 1e-7, 'quad_segs=1')
        FROM (
            SELECT ST_ConvexHull(ST_Collect(ST_ConvexHull(coalesce(geom, line_geom, point_geom)))) AS hull
            FROM zone WHERE plan_id = %(plan_id)s GROUP BY fid / 1000
        ) hulls
    )
END));
