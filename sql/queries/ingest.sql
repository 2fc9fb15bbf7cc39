-- name: fingerprints
-- The plans of a dataset, each with the state of its source at the last ingest.
SELECT id, name, source_id, source_path, source_fingerprint, zone_count,
       (SELECT count(*) FROM rejected_feature WHERE plan_id = plan.id) AS rejected
FROM plan WHERE dataset = %(dataset)s ORDER BY name;

-- name: skipped_files
-- The files that were found to hold no zones.
SELECT path, fingerprint FROM skipped_file WHERE dataset = %(dataset)s;

-- name: skip_file
-- Notes that a file holds no zones.
INSERT INTO skipped_file (dataset, path, fingerprint)
SELECT name, %(path)s, %(fingerprint)s FROM dataset WHERE name = %(dataset)s
ON CONFLICT (dataset, path) DO UPDATE SET fingerprint = excluded.fingerprint;

-- name: has_plans
-- Whether a plan came from a file.
SELECT EXISTS (SELECT FROM plan WHERE dataset = %(dataset)s AND source_path = %(path)s);

-- name: lock
-- Waits for any other ingest that holds this key.
SELECT pg_advisory_xact_lock(hashtextextended('zoneclf ingest ' || %(key)s, 0));

-- name: find_plan
-- The plan of that name, else with that id in its file, else from that file and layer.
SELECT id, name, source_path, valid_from, valid_to
FROM plan
WHERE dataset = %(dataset)s AND (
    name = %(chosen)s
    OR %(chosen)s::text IS NULL AND source_id = %(source_id)s
    OR %(chosen)s::text IS NULL AND %(source_id)s::text IS NULL AND source_id IS NULL AND source_path = %(path)s
       AND (source_layer = %(layer)s OR %(only_layer)s)
)
ORDER BY name;

-- name: add_plan
-- Makes a plan, unless the name is taken.
INSERT INTO plan (dataset, name) VALUES (%(dataset)s, %(name)s)
ON CONFLICT (dataset, name) DO NOTHING
RETURNING id, name, source_path, valid_from, valid_to;

-- name: describe_plan
-- Records where a plan came from.
UPDATE plan
SET source_id = %(source_id)s, source_path = %(path)s, source_layer = %(layer)s, source_crs = %(crs)s,
    source_fingerprint = %(fingerprint)s, valid_from = %(valid_from)s::date, valid_to = %(valid_to)s::date,
    zone_count = %(zones)s, ingested_at = now()
WHERE id = %(plan_id)s;

-- name: forget_fingerprint
-- Makes the next ingest of a plan read its files again.
UPDATE plan SET source_fingerprint = NULL WHERE id = %(plan_id)s;

-- name: copy_zones
-- The zones of a new plan.
COPY zone (plan_id, dataset, plan, region, zone_id, symbol, name, map_text, map_label, attributes,
           area_m2, perimeter_m, geom, line_geom, point_geom)
FROM STDIN (FORMAT binary);

-- name: repeated_plan
-- Another plan that, with the others of its file, has the symbol, place and size of most zones in a sample of this one's.
WITH sample AS MATERIALIZED (
    SELECT fid, symbol, area_m2, perimeter_m, ST_Envelope(coalesce(geom, line_geom, point_geom)) AS box
    FROM zone
    WHERE fid = ANY (ARRAY(SELECT fid FROM zone WHERE plan_id = %(plan_id)s ORDER BY key LIMIT 50))
      AND EXISTS (SELECT FROM plan WHERE dataset = %(dataset)s AND id <> %(plan_id)s)
)
SELECT mode() WITHIN GROUP (ORDER BY other.plan)
FROM sample, LATERAL (
    SELECT * FROM zone WHERE geom && sample.box OR line_geom && sample.box OR point_geom && sample.box OFFSET 0
) other
WHERE other.dataset = %(dataset)s AND other.plan_id <> %(plan_id)s AND other.symbol IS NOT DISTINCT FROM sample.symbol
  AND abs(other.area_m2 - sample.area_m2) <= 0.01 * sample.area_m2
  AND ST_HausdorffDistance(ST_Envelope(coalesce(other.geom, other.line_geom, other.point_geom)), sample.box)
      <= least(2e-5, 1e-7 + 0.05 * ST_MaxDistance(sample.box, sample.box))  -- degrees: about 2 m
GROUP BY (SELECT source_path FROM plan WHERE id = other.plan_id)
HAVING count(DISTINCT sample.fid) > (SELECT count(*) FROM sample) / 2.0
ORDER BY count(DISTINCT sample.fid) DESC, 1
LIMIT 1;

-- name: register_labels
-- The labels that the dataset spells in another way.
SELECT label, name FROM zoneclf_store.register_labels(%(dataset)s, %(labels)s) WHERE label <> name;

-- name: respell_zones
-- Gives a new plan's labels the dataset's spelling.
UPDATE zone SET map_label = %(spellings)s::jsonb ->> map_label
WHERE plan_id = %(plan_id)s AND %(spellings)s::jsonb ? map_label;

-- name: stage
-- Makes room for a plan's new zones, and for the pairs that they form with its stored ones.
CREATE TEMPORARY TABLE incoming ON COMMIT DROP AS
SELECT plan_id, dataset, plan, region, zone_id, symbol, name, map_text, map_label, attributes,
       area_m2, perimeter_m, geom, line_geom, point_geom
FROM zone WITH NO DATA;
ALTER TABLE incoming ADD position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY;
CREATE TEMPORARY TABLE pair (position bigint PRIMARY KEY, fid bigint UNIQUE) ON COMMIT DROP;

-- name: copy_incoming
-- The new zones of a stored plan.
COPY incoming (plan_id, dataset, plan, region, zone_id, symbol, name, map_text, map_label, attributes,
               area_m2, perimeter_m, geom, line_geom, point_geom)
FROM STDIN (FORMAT binary);

-- name: analyze_incoming
-- Autovacuum cannot see temporary tables.
ANALYZE incoming (position);

-- name: respell_incoming
-- Gives the new labels the dataset's spelling.
UPDATE incoming SET map_label = %(spellings)s::jsonb ->> map_label WHERE %(spellings)s::jsonb ? map_label;

-- name: pair_by_id
-- Pairs the zones whose id occurs once on each side. Grouping, unlike a join, is linear whatever the statistics say.
INSERT INTO pair (position, fid)
SELECT min(position), min(fid)
FROM (
    SELECT zone_id, position, NULL::bigint AS fid FROM incoming
    UNION ALL
    SELECT zone_id, NULL, fid FROM zone WHERE plan_id = %(plan_id)s
) sides
WHERE zone_id IS NOT NULL
GROUP BY zone_id
HAVING count(position) = 1 AND count(fid) = 1;

-- name: pair_by_shape
-- Pairs the others that have the same id or none, symbol and outline. Zones that lie on one another go by their words first.
WITH sides AS (
    SELECT position, NULL::bigint AS fid, zone_id, symbol, CASE WHEN %(same_words)s THEN hashtext(concat(map_text, region)) END AS words,
           attributes, md5(ST_AsBinary(coalesce(geom, line_geom, point_geom))) AS outline
    FROM incoming WHERE NOT EXISTS (SELECT FROM pair WHERE pair.position = incoming.position)
    UNION ALL
    SELECT NULL, fid, zone_id, symbol, CASE WHEN %(same_words)s THEN hashtext(concat(map_text, region)) END,
           attributes, md5(ST_AsBinary(coalesce(geom, line_geom, point_geom)))
    FROM zone WHERE plan_id = %(plan_id)s AND NOT EXISTS (SELECT FROM pair WHERE pair.fid = zone.fid)
)
INSERT INTO pair (position, fid)
SELECT min(position), min(fid)
FROM (
    SELECT *, row_number() OVER (PARTITION BY outline, zone_id, symbol, words, fid IS NULL ORDER BY attributes, fid) AS copy
    FROM sides
) numbered
GROUP BY outline, zone_id, symbol, words, copy
HAVING count(*) = 2;

-- name: pair_by_overlap
-- Pairs the rest that have one symbol or had none, no differing ids, and cover more of each other than of any other zone.
WITH new AS MATERIALIZED (
    SELECT position, zone_id, symbol, zoneclf_store.footprint(coalesce(geom, line_geom, point_geom)) AS ground
    FROM incoming WHERE NOT EXISTS (SELECT FROM pair WHERE pair.position = incoming.position)
), candidate AS MATERIALIZED (
    SELECT position, old.fid, old.key, md5(ST_AsBinary(new.ground)) AS outline,
           least(ST_Area(new.ground), ST_Area(old.ground)) AS smaller, ST_Area(new.ground) + ST_Area(old.ground) AS total,
           ST_Area(ST_Intersection(new.ground, old.ground)) AS shared
    FROM new, LATERAL (
        SELECT fid, key, zoneclf_store.footprint(coalesce(geom, line_geom, point_geom)) AS ground
        FROM (SELECT * FROM zone WHERE geom && new.ground OR line_geom && new.ground OR point_geom && new.ground OFFSET 0) near
        WHERE plan_id = %(plan_id)s AND (symbol = new.symbol OR symbol IS NULL) AND (zone_id = new.zone_id) IS NOT false
          AND (SELECT position FROM pair WHERE pair.fid = near.fid) IS NULL
        OFFSET 0
    ) old
)
INSERT INTO pair (position, fid)
SELECT position, fid
FROM (
    SELECT position, fid,
           row_number() OVER (PARTITION BY position ORDER BY shared / total DESC, key) AS for_new,
           row_number() OVER (PARTITION BY fid ORDER BY shared / total DESC, outline) AS for_old
    FROM candidate WHERE shared > smaller / 2
) ranked
WHERE for_new = 1 AND for_old = 1;

-- name: count_kept
-- The plan's stored zones, and how many stay. An id that turns up far away is another plan's zone, not this one.
SELECT (SELECT count(*) FROM zone WHERE plan_id = %(plan_id)s) AS stored, count(*) AS kept
FROM pair JOIN incoming new USING (position) JOIN zone old USING (fid)
WHERE ST_Expand(coalesce(new.geom, new.line_geom, new.point_geom)::box2d, 1e-3)::geometry
      && coalesce(old.geom, old.line_geom, old.point_geom)::box2d::geometry;

-- name: lost_fields
-- Which of symbol, text and label some stored zones have from their map, and none of the new ones has.
WITH sides AS (
    SELECT true AS stored, symbol, map_text, map_label FROM zone WHERE plan_id = %(plan_id)s
    UNION ALL
    SELECT false, symbol, map_text, map_label FROM incoming
)
SELECT field FROM sides, LATERAL (VALUES ('symbol', symbol), ('text', map_text), ('label', map_label)) AS given (field, value)
WHERE value IS NOT NULL
GROUP BY field HAVING bool_and(stored) ORDER BY field;

-- name: delete_zones
-- Removes the stored zones that have no successor.
DELETE FROM zone WHERE plan_id = %(plan_id)s AND NOT EXISTS (SELECT FROM pair WHERE pair.fid = zone.fid);

-- name: update_zones
-- Writes the paired zones that differ.
UPDATE zone old
SET (region, zone_id, symbol, name, map_text, map_label, attributes, area_m2, perimeter_m, geom, line_geom, point_geom)
  = (new.region, new.zone_id, new.symbol, new.name, new.map_text, new.map_label, new.attributes,
     new.area_m2, new.perimeter_m, new.geom, new.line_geom, new.point_geom)
FROM pair JOIN incoming new USING (position)
WHERE old.fid = pair.fid AND old.plan_id = %(plan_id)s
  AND (old.region, old.zone_id, old.symbol, old.name, old.map_text, old.map_label, old.attributes,
       ST_AsBinary(coalesce(old.geom, old.line_geom, old.point_geom)))
      IS DISTINCT FROM
      (new.region, new.zone_id, new.symbol, new.name, new.map_text, new.map_label, new.attributes,
       ST_AsBinary(coalesce(new.geom, new.line_geom, new.point_geom)));

-- name: insert_zones
-- Adds the zones that have no predecessor.
INSERT INTO zone (plan_id, dataset, plan, region, zone_id, symbol, name, map_text, map_label, attributes,
                  area_m2, perimeter_m, geom, line_geom, point_geom)
SELECT plan_id, dataset, plan, region, zone_id, symbol, name, map_text, map_label, attributes,
       area_m2, perimeter_m, geom, line_geom, point_geom
FROM incoming WHERE NOT EXISTS (SELECT FROM pair WHERE pair.position = incoming.position)
ORDER BY position;

-- name: record_rejected
-- Replaces the list of a plan's unusable features.
WITH forgotten AS (DELETE FROM rejected_feature WHERE plan_id = %(plan_id)s)
INSERT INTO rejected_feature (plan_id, layer, feature_number, zone_id, symbol, reason)
SELECT %(plan_id)s, layer, feature_number, zone_id, symbol, reason
FROM jsonb_populate_recordset(NULL::rejected_feature, %(rejected)s::jsonb);
