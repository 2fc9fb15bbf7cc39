-- name: fingerprints
-- The plans of a dataset, each with the state of its source at the last ingest.
SELECT id, name, source_id, source_path, source_fingerprint, source_digest, zone_count,
       (SELECT count(*) FROM rejected_feature WHERE plan_id = plan.id) AS rejected
FROM plan WHERE dataset = %(dataset)s ORDER BY name;

-- name: sources
-- The maps that a dataset was read from. Where a file was overwritten and read in the same way into another plan, it is that one's.
SELECT DISTINCT ON (source_path, source_layer, reading -> 'where') name, source_path, source_digest, ingested_at, source_id IS NULL AS is_alone
FROM plan WHERE dataset = %(dataset)s
ORDER BY source_path, source_layer, reading -> 'where', ingested_at DESC;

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
-- A stored id may still end in the date of an approval, as French plans' ids once did here.
SELECT id, name, source_path, source_digest, reading, zone_count, valid_from, valid_to
FROM plan
WHERE dataset = %(dataset)s AND (
    name = %(chosen)s
    OR %(chosen)s::text IS NULL AND source_id = %(source_id)s
    OR %(chosen)s::text IS NULL AND starts_with(source_id, %(source_id)s)
       AND substr(source_id, length(%(source_id)s) + 1) ~ '^_?(19|20)[0-9]{6}(_|$)'
       AND NOT EXISTS (SELECT FROM plan WHERE (dataset, source_id) = (%(dataset)s, %(source_id)s))
    OR %(chosen)s::text IS NULL AND %(source_id)s::text IS NULL AND source_id IS NULL AND source_path = %(path)s
       AND (source_layer = %(layer)s OR %(only_layer)s)
)
ORDER BY name;

-- name: readings
-- How the plan of that name, the one with that id in its file, or those from that file were read, the latest first.
-- For a plan stored before readings were, it is the options of the ingest that last wrote it.
SELECT id, name, source_id, source_layer, coalesce(reading, (
           SELECT settings FROM run
           WHERE run.dataset = plan.dataset AND stage = 'ingest' AND started_at <= ingested_at
           ORDER BY started_at DESC LIMIT 1
       ), '{}') AS reading
FROM plan
WHERE dataset = %(dataset)s AND (name = %(name)s OR source_id = %(source_id)s OR source_path = %(path)s)
ORDER BY ingested_at DESC, name;

-- name: stored_values
-- What some zones of a plan have from their map. A renamed field is known by these values.
SELECT zone_id AS id, region, symbol, name, left(map_text, 200) AS text, map_label AS label
FROM zone WHERE plan_id = %(plan_id)s ORDER BY fid LIMIT 200;

-- name: add_plan
-- Makes a plan, unless the name is taken.
INSERT INTO plan (dataset, name) VALUES (%(dataset)s, %(name)s)
ON CONFLICT (dataset, name) DO NOTHING
RETURNING id, name, source_path, source_digest, reading, zone_count, valid_from, valid_to;

-- name: describe_plan
-- Records where a plan came from.
UPDATE plan
SET source_id = %(source_id)s, source_path = %(path)s, source_layer = %(layer)s, source_crs = %(crs)s,
    source_fingerprint = %(fingerprint)s, source_digest = %(digest)s,
    valid_from = %(valid_from)s::date, valid_to = %(valid_to)s::date,
    zone_count = %(zones)s, reading = %(reading)s::jsonb, ingested_at = now()
WHERE id = %(plan_id)s;

-- name: move_plan
-- Notes that a plan's file now lies elsewhere.
UPDATE plan SET source_path = %(path)s WHERE id = %(plan_id)s;

-- name: hold_plan
-- Makes reviews of a plan wait while its zones are written. They take the same lock first, so the two cannot deadlock.
SELECT FROM plan WHERE id = %(plan_id)s FOR NO KEY UPDATE;

-- name: forget_fingerprint
-- Makes the next ingest of a plan read its files again.
UPDATE plan SET source_fingerprint = NULL WHERE id = %(plan_id)s;

-- name: copy_zones
-- The zones of a new plan.
COPY zone (plan_id, dataset, plan, region, zone_id, symbol, name, map_text, map_label, attributes,
           area_m2, perimeter_m, geom, line_geom, point_geom, map_overlay)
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
       area_m2, perimeter_m, geom, line_geom, point_geom, map_overlay
FROM zone WITH NO DATA;
ALTER TABLE incoming ADD position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY;
CREATE TEMPORARY TABLE pair (position bigint PRIMARY KEY, fid bigint UNIQUE, is_reread boolean DEFAULT false, is_corrected boolean DEFAULT false) ON COMMIT DROP;

-- name: copy_incoming
-- The new zones of a stored plan.
COPY incoming (plan_id, dataset, plan, region, zone_id, symbol, name, map_text, map_label, attributes,
               area_m2, perimeter_m, geom, line_geom, point_geom, map_overlay)
FROM STDIN (FORMAT binary);

-- name: analyze_incoming
-- Autovacuum cannot see temporary tables.
ANALYZE incoming (position);

-- name: respell_incoming
-- Gives the new labels the dataset's spelling.
UPDATE incoming SET map_label = %(spellings)s::jsonb ->> map_label WHERE %(spellings)s::jsonb ? map_label;

-- name: pair_by_outline
-- Pairs zones that have the same outline, and the same id and wording as far as those are asked for.
-- Grouping, unlike a join, is linear whatever the statistics say.
WITH sides AS (
    SELECT position, NULL::bigint AS fid, zone_id, symbol, map_text, region, attributes, coalesce(geom, line_geom, point_geom) AS shape
    FROM incoming WHERE NOT EXISTS (SELECT FROM pair WHERE pair.position = incoming.position)
    UNION ALL
    SELECT NULL, fid, zone_id, symbol, map_text, region, attributes, coalesce(geom, line_geom, point_geom)
    FROM zone WHERE plan_id = %(plan_id)s AND NOT EXISTS (SELECT FROM pair WHERE pair.fid = zone.fid)
), keyed AS (
    SELECT position, fid, attributes, outline_hash(shape) AS outline,
           hashtextextended(concat_ws(chr(31), CASE WHEN %(id)s THEN zone_id END, CASE WHEN %(symbol)s THEN symbol END,
                                      CASE WHEN %(text)s THEN concat(map_text, region) END), 0) AS likeness
    FROM sides
)
INSERT INTO pair (position, fid)
SELECT min(position), min(fid)
FROM (SELECT *, row_number() OVER (PARTITION BY outline, likeness, fid IS NULL ORDER BY attributes, fid) AS copy FROM keyed) numbered
GROUP BY outline, likeness, copy
HAVING count(*) = 2;

-- name: pair_by_id
-- Pairs the others whose id occurs once on each side, if they share over half of their ground: an id whose outline has jumped
-- elsewhere was renumbered. Lines and points may have moved 20 m. With `anywhere`, the ground does not count.
INSERT INTO pair (position, fid)
SELECT position, fid
FROM (
    SELECT min(position) AS position, min(fid) AS fid
    FROM (
        SELECT zone_id, position, NULL::bigint AS fid FROM incoming WHERE NOT EXISTS (SELECT FROM pair WHERE pair.position = incoming.position)
        UNION ALL
        SELECT zone_id, NULL, fid FROM zone WHERE plan_id = %(plan_id)s AND NOT EXISTS (SELECT FROM pair WHERE pair.fid = zone.fid)
    ) sides
    WHERE zone_id IS NOT NULL
    GROUP BY zone_id
    HAVING count(position) = 1 AND count(fid) = 1
) same
WHERE %(anywhere)s OR (
    SELECT CASE WHEN old.geom IS NOT NULL THEN ST_Area(ST_Intersection(old.geom, new.geom)) > greatest(ST_Area(old.geom), ST_Area(new.geom)) / 2
                ELSE ST_HausdorffDistance(ST_Envelope(coalesce(old.line_geom, old.point_geom)), ST_Envelope(coalesce(new.line_geom, new.point_geom))) < 2e-4
                     AND old.symbol IS NOT DISTINCT FROM new.symbol
           END
    FROM zone old, incoming new WHERE old.fid = same.fid AND new.position = same.position
);

-- name: list_unpaired
-- The stored zones that are still without a successor.
CREATE TEMPORARY TABLE unpaired ON COMMIT DROP AS
SELECT fid, key, zone_id, symbol, map_text, ST_Dimension(shape) AS dimension, footprint(shape) AS ground, box_point(shape) AS box,
       CASE WHEN count(*) OVER (PARTITION BY symbol) <= 12 THEN hashtext(symbol) END AS rare_symbol
FROM zone, coalesce(geom, line_geom, point_geom) AS shape
WHERE plan_id = %(plan_id)s AND NOT EXISTS (SELECT FROM pair WHERE pair.fid = zone.fid);

-- name: index_unpaired
-- However many lie on one another, a new zone is compared with few: the nearest in place and size, and those of a rare symbol.
CREATE INDEX ON unpaired USING gist (box gist_geometry_ops_nd);
CREATE INDEX ON unpaired (rare_symbol);
ANALYZE unpaired (fid, rare_symbol);

-- name: pair_by_overlap
-- Pairs the rest that fit each other better than any other zone. They share over half of the larger's ground or, with the
-- same wording or id, of the smaller's.
WITH new AS MATERIALIZED (
    SELECT position, zone_id, symbol, map_text, ST_Dimension(shape) AS dimension, footprint(shape) AS ground, box_point(shape) AS box
    FROM incoming, coalesce(geom, line_geom, point_geom) AS shape
    WHERE NOT EXISTS (SELECT FROM pair WHERE pair.position = incoming.position)
), candidate AS MATERIALIZED (
    SELECT position, old.fid, old.key, outline_hash(new.ground) AS outline,
           coalesce(reads_alike(old.symbol, new.symbol), reads_alike(old.map_text, new.map_text), false) AS same_wording,
           (old.zone_id = new.zone_id) IS true AS same_id, ST_Area(new.ground) AS new_area, ST_Area(old.ground) AS old_area,
           ST_Area(ST_Intersection(new.ground, old.ground)) AS shared
    FROM new, LATERAL (
        SELECT DISTINCT ON (fid) * FROM (
            (SELECT * FROM unpaired ORDER BY box <<->> new.box LIMIT 6)
            UNION ALL
            (SELECT * FROM unpaired WHERE rare_symbol = hashtext(new.symbol))
        ) near
    ) old
    WHERE old.ground && new.ground AND old.dimension = new.dimension
)
INSERT INTO pair (position, fid)
SELECT position, fid
FROM (
    SELECT position, fid,
           row_number() OVER (PARTITION BY position ORDER BY same_wording DESC, shared / (old_area + new_area) DESC, key) AS for_new,
           row_number() OVER (PARTITION BY fid ORDER BY same_wording DESC, shared / (old_area + new_area) DESC, outline) AS for_old
    FROM candidate
    WHERE shared > CASE WHEN same_wording OR same_id THEN least(old_area, new_area) ELSE greatest(old_area, new_area) END / 2
) ranked
WHERE for_new = 1 AND for_old = 1;

-- name: drop_paired
-- Leaves the stored zones that another round may pair.
DELETE FROM unpaired WHERE fid IN (SELECT fid FROM pair);

-- name: count_kept
-- The plan's stored zones, and how many stay: as themselves, or under their id close by. An id far away is another plan's.
SELECT (SELECT count(*) FROM zone WHERE plan_id = %(plan_id)s) AS stored, (SELECT count(*) FROM pair) + count(*) AS kept
FROM (
    SELECT FROM (
        SELECT zone_id, false AS is_stored, coalesce(geom, line_geom, point_geom) AS shape FROM incoming
        UNION ALL
        SELECT zone_id, true, coalesce(geom, line_geom, point_geom) FROM zone
        WHERE plan_id = %(plan_id)s AND NOT EXISTS (SELECT FROM pair WHERE pair.fid = zone.fid)
    ) sides
    WHERE zone_id IS NOT NULL
    GROUP BY zone_id
    HAVING ST_Expand(ST_Extent(shape) FILTER (WHERE is_stored), 1e-3)::geometry && (ST_Extent(shape) FILTER (WHERE NOT is_stored))::geometry
) near;

-- name: mark_reread
-- Notes the zones whose wording differs only because the file is read in another way.
-- Where it is not known whether the file has changed, those are the zones whose text has only grown under the same symbol.
UPDATE pair SET is_reread = true
FROM incoming new, zone old
WHERE new.position = pair.position AND old.fid = pair.fid
  AND (old.symbol, old.name, old.map_text) IS DISTINCT FROM (new.symbol, new.name, new.map_text)
  AND (%(same_file)s OR reads_alike(old.symbol, new.symbol) AND strpos(plain_wording(new.map_text), plain_wording(old.map_text)) > 0);

-- name: keep_decisions
-- Carries the decisions about zones that are only read anew or corrected over to their new wording.
WITH kept AS MATERIALIZED (
    SELECT old.fid, new.symbol, new.name, new.map_text, old AS former
    FROM pair JOIN incoming new USING (position) JOIN zone old USING (fid)
    WHERE is_reread OR is_corrected
), anchored AS (
    UPDATE row_anchor a SET symbol = kept.symbol, map_text = kept.map_text
    FROM kept WHERE a.fid = kept.fid AND wording_holds(a.symbol, a.map_text, NULL, former)
)
SELECT reword_reviews(array_agg(fid), array_agg(symbol), array_agg(name), array_agg(map_text))
FROM kept WHERE fid IN (SELECT fid FROM review WHERE plan_id = %(plan_id)s);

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
-- Removes the stored zones that have no successor. The supplied rows that mean them keep their ground, and so do those
-- whose zone is about to be redrawn under another wording: a part of it may keep the old one.
WITH kept AS (
    UPDATE row_anchor a SET ground = coalesce(z.geom, z.line_geom, z.point_geom)
    FROM zone z
    WHERE a.file_id IN (SELECT id FROM supplied_file WHERE plan_id = %(plan_id)s) AND z.fid = a.fid
      AND NOT EXISTS (
          SELECT FROM pair JOIN incoming new USING (position)
          WHERE pair.fid = z.fid AND (
              (z.symbol, z.map_text) IS NOT DISTINCT FROM (new.symbol, new.map_text) OR ST_AsBinary(z.geom) IS NOT DISTINCT FROM ST_AsBinary(new.geom)
          )
      )
)
DELETE FROM zone WHERE plan_id = %(plan_id)s AND NOT EXISTS (SELECT FROM pair WHERE pair.fid = zone.fid);

-- name: update_zones
-- Writes the paired zones that differ.
UPDATE zone old
SET (region, zone_id, symbol, name, map_text, map_label, attributes, area_m2, perimeter_m, geom, line_geom, point_geom, map_overlay)
  = (new.region, new.zone_id, new.symbol, new.name, new.map_text, new.map_label, new.attributes,
     new.area_m2, new.perimeter_m, new.geom, new.line_geom, new.point_geom, new.map_overlay)
FROM pair JOIN incoming new USING (position)
WHERE old.fid = pair.fid AND old.plan_id = %(plan_id)s
  AND (old.region, old.zone_id, old.symbol, old.name, old.map_text, old.map_label, old.attributes, old.map_overlay,
       ST_AsBinary(coalesce(old.geom, old.line_geom, old.point_geom)))
      IS DISTINCT FROM
      (new.region, new.zone_id, new.symbol, new.name, new.map_text, new.map_label, new.attributes, new.map_overlay,
       ST_AsBinary(coalesce(new.geom, new.line_geom, new.point_geom)));

-- name: insert_zones
-- Adds the zones that have no predecessor.
INSERT INTO zone (plan_id, dataset, plan, region, zone_id, symbol, name, map_text, map_label, attributes,
                  area_m2, perimeter_m, geom, line_geom, point_geom, map_overlay)
SELECT plan_id, dataset, plan, region, zone_id, symbol, name, map_text, map_label, attributes,
       area_m2, perimeter_m, geom, line_geom, point_geom, map_overlay
FROM incoming WHERE NOT EXISTS (SELECT FROM pair WHERE pair.position = incoming.position)
ORDER BY position;

-- name: record_rejected
-- Replaces the list of a plan's unusable features.
WITH forgotten AS (DELETE FROM rejected_feature WHERE plan_id = %(plan_id)s)
INSERT INTO rejected_feature (plan_id, layer, feature_number, zone_id, symbol, reason)
SELECT %(plan_id)s, layer, feature_number, zone_id, symbol, reason
FROM jsonb_populate_recordset(NULL::rejected_feature, %(rejected)s::jsonb);
