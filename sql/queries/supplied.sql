-- name: exists
-- Whether anything was ever supplied for a plan.
SELECT EXISTS (SELECT FROM supplied_file WHERE plan_id = %(plan_id)s);

-- name: files
-- What was supplied for a plan, oldest first.
SELECT id, path, kind, named_region, first_region, whole_plan, position, digest
FROM supplied_file WHERE plan_id = %(plan_id)s ORDER BY position;

-- name: plan
-- A plan's names.
SELECT dataset, name FROM plan WHERE id = %(plan_id)s;

-- name: zones
-- What rows and passages are matched to. A short text of the map serves as the zone's name.
SELECT fid, region, zone_id, symbol, coalesce(name, CASE WHEN length(map_text) <= 120 THEN map_text END) AS name
FROM zone WHERE plan_id = %(plan_id)s;

-- name: remove_file
-- Forgets a file and its rows.
DELETE FROM supplied_file
WHERE (plan_id, path, kind, named_region) = (%(plan_id)s, %(path)s, %(kind)s, %(named_region)s);

-- name: add_file
-- Stores a file.
INSERT INTO supplied_file (plan_id, path, kind, named_region, first_region, whole_plan, position, digest, lines)
VALUES (%(plan_id)s, %(path)s, %(kind)s, %(named_region)s, %(first_region)s, %(whole_plan)s, %(position)s, %(digest)s,
        %(lines)s::jsonb)
RETURNING id;

-- name: add_rows
-- Stores a table's rows.
COPY supplied_row (file_id, number, place, plan, region, zone_id, symbol, text, label) FROM STDIN (FORMAT BINARY);

-- name: lines
-- A stored document's text.
SELECT lines FROM supplied_file WHERE id = %(id)s;

-- name: count_rows
-- How many of a table's rows are stored.
SELECT count(*) FROM supplied_row WHERE file_id = %(id)s;

-- name: rows
-- A stored table's rows.
SELECT number, place, plan, region, zone_id, symbol, text, label
FROM supplied_row WHERE file_id = %(id)s ORDER BY number;

-- name: paths
-- The files that are stored with a dataset's plans, or with one of them.
SELECT DISTINCT f.path FROM supplied_file f JOIN plan p ON p.id = f.plan_id
WHERE p.dataset = %(dataset)s AND p.name = coalesce(%(plan)s, p.name) ORDER BY 1;

-- name: withdraw
-- Forgets a file, and gives the plans that had it.
DELETE FROM supplied_file f USING plan p
WHERE p.id = f.plan_id AND p.dataset = %(dataset)s AND p.name = coalesce(%(plan)s, p.name) AND f.path = %(path)s
RETURNING f.plan_id;

-- name: create_staging
-- Each distinct passage is staged once, however many zones share it.
DROP TABLE IF EXISTS pg_temp.staged_passage, pg_temp.staged_supply;
CREATE TEMP TABLE staged_passage (
    number int, text text, document text, page int, section text, matched_by text, confidence float8
) ON COMMIT DROP;
CREATE TEMP TABLE staged_supply (fid bigint, passage int, label text) ON COMMIT DROP;

-- name: stage_passages
-- The passages.
COPY staged_passage FROM STDIN (FORMAT BINARY);

-- name: stage_zones
-- Every zone of the plan, with its passage and label if it has them.
COPY staged_supply FROM STDIN (FORMAT BINARY);

-- name: analyze_staging
-- Autovacuum never sees a temporary table.
ANALYZE staged_passage, staged_supply;

-- name: write_zones
-- Writes the texts and labels that differ. A passage that opens with the map's own text does not repeat it.
WITH wanted AS (
    SELECT s.fid, l.name AS label,
           CASE WHEN starts_with(lower(p.text) || ' ', lower(z.map_text) || ' ')
                THEN nullif(substr(p.text, length(z.map_text) + 2), '')
                ELSE p.text
           END AS text
    FROM staged_supply s
    JOIN zone z USING (fid)
    LEFT JOIN staged_passage p ON p.number = s.passage
    LEFT JOIN zoneclf_store.register_labels(%(dataset)s, %(labels)s::text[]) l ON l.label = s.label
    WHERE z.plan_id = %(plan_id)s
)
UPDATE zone SET supplied_text = wanted.text, supplied_label = wanted.label
FROM wanted
WHERE zone.fid = wanted.fid AND (supplied_text, supplied_label) IS DISTINCT FROM (wanted.text, wanted.label);

-- name: write_passages
-- Notes where each text comes from, where that differs.
WITH removed AS (
    DELETE FROM passage USING staged_supply s WHERE passage.fid = s.fid AND s.passage IS NULL
)
INSERT INTO passage (fid, document, page, section, matched_by, confidence)
SELECT s.fid, p.document, p.page, p.section, p.matched_by, p.confidence
FROM staged_supply s
JOIN staged_passage p ON p.number = s.passage
LEFT JOIN passage old USING (fid)
WHERE (old.document, old.page, old.section, old.matched_by, old.confidence)
      IS DISTINCT FROM (p.document, p.page, p.section, p.matched_by, p.confidence)
ON CONFLICT (fid) DO UPDATE
SET document = excluded.document, page = excluded.page, section = excluded.section,
    matched_by = excluded.matched_by, confidence = excluded.confidence;

-- name: unmatched
-- The plan's symbols that are still without provisions.
SELECT region, coalesce(symbol, name) AS symbol FROM zoneclf.unmatched_symbols
WHERE dataset = %(dataset)s AND plan = %(name)s AND coalesce(symbol, name) IS NOT NULL
GROUP BY 1, 2 ORDER BY 1, 2;
