-- name: views
-- The public views that can be read for one dataset.
SELECT table_name::text FROM information_schema.columns WHERE table_schema = 'zoneclf' AND column_name = 'dataset' ORDER BY 1;

-- name: view
-- A dataset's rows in one of them.
SELECT * FROM zoneclf.{view} WHERE dataset = %(dataset)s;

-- name: points
-- A point on each zone.
SELECT fid, ST_X(point) AS x, ST_Y(point) AS y
FROM zone, ST_PointOnSurface(coalesce(geom, line_geom, point_geom)) AS point WHERE dataset = %(dataset)s;

-- name: area_by_class
-- The area of each class.
SELECT * FROM zoneclf.area_by_class(%(dataset)s, %(region)s, ST_GeomFromWKB(%(polygon)s::bytea, %(srid)s::int), %(on_day)s::date);

-- name: plan_overlaps
-- The ground that two plans cover.
SELECT * FROM zoneclf.plan_overlaps(%(dataset)s);

-- name: reasons
-- What speaks for a zone's prediction.
SELECT * FROM zoneclf.reasons(%(fid)s::bigint, %(how_many)s::int);
