-- name: exists
-- Whether anything was ever supplied for a plan.
SELECT EXISTS (SELECT FROM supplied_file WHERE plan_id = %(plan_id)s);

-- name: files
-- What was supplied for a plan, oldest first.
SELECT id, path, kind, named_region, first_region, whole_plan, position, digest, file_digest, lines IS NOT NULL AS is_document,
       (SELECT count(*) FROM supplied_row WHERE file_id = supplied_file.id) AS rows
FROM supplied_file WHERE plan_id = %(plan_id)s ORDER BY position;

-- name: plan
-- A plan's names. Its reviews wait from here on, as they do during an ingest of its map.
SELECT dataset, name FROM plan WHERE id = %(plan_id)s FOR NO KEY UPDATE;

-- name: zones
-- What rows and passages are matched to. A short text of the map serves as the zone's name.
SELECT fid, region, zone_id, symbol, coalesce(name, CASE WHEN length(map_text) <= 120 THEN map_text END) AS name
FROM zone WHERE plan_id = %(plan_id)s;

-- name: add_file
-- Stores a file, still without its content.
INSERT INTO supplied_file (plan_id, path, kind, named_region, whole_plan, position, digest)
VALUES (%(plan_id)s, %(path)s, %(kind)s, %(named_region)s, false, 0, '')
RETURNING id;

-- name: describe_file
-- Notes where a file lies, what it holds for, and its place among the plan's files.
UPDATE supplied_file
SET (path, first_region, whole_plan, position, digest, file_digest, encoding)
  = (%(path)s, %(first_region)s, %(whole_plan)s, %(position)s, %(digest)s, %(file_digest)s, %(encoding)s)
WHERE id = %(id)s;

-- name: replace_content
-- Forgets a file's rows and passages, and stores its text if it is a document.
WITH forgotten AS (DELETE FROM supplied_row WHERE file_id = %(id)s)
UPDATE supplied_file SET lines = %(lines)s::jsonb, passages = NULL WHERE id = %(id)s;

-- name: add_rows
-- Stores a table's rows.
COPY supplied_row (file_id, number, place, plan, region, zone_id, symbol, text, label) FROM STDIN (FORMAT BINARY);

-- name: lines
-- A stored document's text.
SELECT lines FROM supplied_file WHERE id = %(id)s;

-- name: passages
-- What was found in a document for each district.
SELECT passages FROM supplied_file WHERE id = %(id)s;

-- name: keep_passages
-- Stores that.
UPDATE supplied_file SET passages = %(passages)s::jsonb WHERE id = %(id)s;

-- name: forget_passages
-- Has a plan's documents searched anew.
UPDATE supplied_file SET passages = NULL WHERE plan_id = %(plan_id)s;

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

-- name: sources
-- The files that a dataset's plans were supplied with, oldest first, and how.
SELECT path, kind, named_region, whole_plan, encoding, file_digest, array_agg(p.name ORDER BY p.name) AS plans
FROM supplied_file f JOIN plan p ON p.id = f.plan_id
WHERE p.dataset = %(dataset)s AND file_digest IS NOT NULL
GROUP BY 1, 2, 3, 4, 5, 6, CASE WHEN whole_plan OR named_region <> '' OR lines IS NOT NULL THEN p.id END
ORDER BY min(position), path;

-- name: anchors
-- The zones that a table's rows were tied to, and whether those still read as they did.
SELECT number, fid, (SELECT wording_holds(a.symbol, a.map_text, NULL, z) FROM zone z WHERE z.fid = a.fid) AS holds
FROM row_anchor a WHERE file_id = %(file_id)s;

-- name: return_anchors
-- Ties the rows whose zones have gone or been rezoned to the zones that now lie there, unless other rows mean those.
UPDATE row_anchor a SET fid = heir.fid, ground = NULL
FROM (
    SELECT DISTINCT ON (gone.fid) gone.fid AS gone_fid, z.fid
    FROM row_anchor gone, zones_on_ground((SELECT plan_id FROM supplied_file WHERE id = %(file_id)s), gone.ground) near,
         LATERAL (SELECT fid, area_m2, key, wording_holds(gone.symbol, gone.map_text, NULL, zone) AS holds FROM zone WHERE fid = near.fid OFFSET 0) z
    WHERE gone.file_id = %(file_id)s AND gone.ground IS NOT NULL AND holds
      AND NOT EXISTS (SELECT FROM zone own WHERE own.fid = gone.fid AND wording_holds(gone.symbol, gone.map_text, NULL, own))
      AND z.fid > gone.fid AND z.fid NOT IN (SELECT fid FROM row_anchor WHERE file_id = %(file_id)s)
    ORDER BY gone.fid, share * z.area_m2 DESC, z.key
) heir
WHERE a.file_id = %(file_id)s AND a.fid = heir.gone_fid;

-- name: add_anchors
-- Ties rows to zones: under the zone's wording, or under the row's own symbol if that is given.
INSERT INTO row_anchor (file_id, number, fid, symbol, map_text)
SELECT %(file_id)s, number, fid, coalesce(given.symbol, z.symbol), CASE WHEN given.symbol IS NULL THEN z.map_text END
FROM unnest(%(numbers)s::int[], %(fids)s::bigint[], %(symbols)s::text[]) AS given (number, fid, symbol) JOIN zone z USING (fid);

-- name: carry_anchors
-- Hands anchors on to the rows of an edited table, and drops the others.
WITH old AS (DELETE FROM row_anchor WHERE file_id = %(file_id)s RETURNING *)
INSERT INTO row_anchor (file_id, number, fid, symbol, map_text, ground)
SELECT file_id, kept.number, old.fid, CASE WHEN z.fid IS NULL THEN old.symbol ELSE z.symbol END,
       CASE WHEN z.fid IS NULL THEN old.map_text ELSE z.map_text END, ground
FROM old
FULL JOIN unnest(%(old_numbers)s::int[], %(fids)s::bigint[], %(numbers)s::int[], %(edited)s::boolean[]) AS kept (old_number, fid, number, edited)
    ON (kept.old_number, kept.fid) = (old.number, old.fid)  -- a full join is never a nested loop
LEFT JOIN zone z ON z.fid = old.fid AND edited
WHERE num_nulls(kept.number, old.number) = 0;

-- name: write
-- Writes the texts, their sources and the labels that differ. Each zone has the number of its passage, if it has one.
-- A passage that opens with the map's own text does not repeat it.
WITH given AS MATERIALIZED (
    SELECT s.fid, s.label, p.*
    FROM unnest(%(fids)s::bigint[], %(numbers)s::int[], %(labels)s::text[]) AS s (fid, number, label)
    LEFT JOIN ROWS FROM (
        jsonb_to_recordset(%(passages)s::jsonb) AS (text text, document text, page int, section text, matched_by text, confidence float8)
    ) WITH ORDINALITY AS p (text, document, page, section, matched_by, confidence, number) USING (number)
), removed AS (
    DELETE FROM passage WHERE fid = ANY (ARRAY(SELECT fid FROM given WHERE number IS NULL))
), noted AS (
    INSERT INTO passage (fid, document, page, section, matched_by, confidence)
    SELECT fid, p.document, p.page, p.section, p.matched_by, p.confidence
    FROM given p LEFT JOIN passage old USING (fid)
    WHERE number IS NOT NULL AND (old.document, old.page, old.section, old.matched_by, old.confidence)
                                 IS DISTINCT FROM (p.document, p.page, p.section, p.matched_by, p.confidence)
    ON CONFLICT (fid) DO UPDATE
    SET document = excluded.document, page = excluded.page, section = excluded.section,
        matched_by = excluded.matched_by, confidence = excluded.confidence
), wanted AS MATERIALIZED (
    SELECT fid, l.name AS label, supplied.text
    FROM given p
    LEFT JOIN zoneclf_store.register_labels(%(dataset)s, %(spellings)s::text[]) l USING (label),
    LATERAL (SELECT map_text, supplied_text, supplied_label FROM zone WHERE fid = p.fid OFFSET 0) z,
    LATERAL (
        SELECT CASE WHEN starts_with(lower(p.text) || ' ', lower(z.map_text) || ' ') THEN nullif(substr(p.text, length(z.map_text) + 2), '')
                    ELSE p.text
               END AS text
    ) supplied
    WHERE (z.supplied_text, z.supplied_label) IS DISTINCT FROM (supplied.text, l.name)
)
UPDATE zone SET supplied_text = wanted.text, supplied_label = wanted.label FROM wanted WHERE zone.fid = wanted.fid;

-- name: unmatched
-- The plan's symbols that are still without provisions.
SELECT region, coalesce(symbol, name) AS symbol FROM unmatched_zone
WHERE plan_id = %(plan_id)s AND coalesce(symbol, name) IS NOT NULL
GROUP BY 1, 2 ORDER BY 1, 2;
