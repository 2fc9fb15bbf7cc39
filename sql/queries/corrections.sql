-- name: candidates
-- The changes of wording in an update that may be corrections. A wrong wording is replaced by one other, and leaves its region
-- (is_replaced). A serial number belongs to one zone (is_alone).
WITH change AS MATERIALIZED (
    SELECT old.region, old.symbol AS old_symbol, old.map_text AS old_text, new.symbol AS new_symbol, new.map_text AS new_text,
           array_agg(fid) AS fids, count(*) OVER (PARTITION BY old.region, old.symbol, old.map_text) AS successors
    FROM pair JOIN incoming new USING (position) JOIN zone old USING (fid)
    WHERE old.plan_id = %(plan_id)s AND (old.symbol, old.map_text) IS DISTINCT FROM (new.symbol, new.map_text)
    GROUP BY 1, 2, 3, 4, 5
), wording AS MATERIALIZED (
    SELECT hash_record_extended((region, symbol, map_text), 0) AS hash, count(*) FILTER (WHERE is_stored) AS stored, bool_and(is_stored) AS is_gone
    FROM (
        SELECT region, symbol, map_text, true AS is_stored FROM zone WHERE plan_id = %(plan_id)s
        UNION ALL
        SELECT region, symbol, map_text, false FROM incoming
    ) sides
    WHERE EXISTS (SELECT FROM change)
    GROUP BY 1
)
SELECT old_symbol, old_text, new_symbol, new_text, fids, symbol_differs, text_differs, is_gone AND successors = 1 AS is_replaced, stored = 1 AS is_alone
FROM change FULL JOIN wording ON hash = hash_record_extended((region, old_symbol, old_text), 0),  -- a full join is never a nested loop
     LATERAL (SELECT reads_alike(old_symbol, new_symbol) IS false, reads_alike(old_text, new_text) IS false) AS differences (symbol_differs, text_differs)
WHERE coalesce((is_gone OR stored = 1) AND (symbol_differs OR text_differs), false);

-- name: symbols
-- The symbols that a plan has had until now, and the longitude and latitude of a place on it.
SELECT coalesce(array_agg(DISTINCT symbol) FILTER (WHERE symbol IS NOT NULL), '{}') AS symbols,
       ARRAY[avg(ST_XMin(shape)), avg(ST_YMin(shape))] AS place
FROM zone, coalesce(geom, line_geom, point_geom) AS shape WHERE plan_id = %(plan_id)s;

-- name: mark
-- Notes the corrected zones.
UPDATE pair SET is_corrected = true WHERE fid = ANY (%(fids)s::bigint[]);

-- name: pin_entry_reviews
-- Where all of a decided entry joins an entry that the plan already has, and is not rezoned, its decision stays with its own zones.
WITH successor AS MATERIALIZED (
    SELECT old.fid, old.entry_key, hash_record_extended((new.region, new.symbol, new.name, new.map_text), 0) AS wording,
           (old.region, old.symbol, old.name, old.map_text) IS NOT DISTINCT FROM (new.region, new.symbol, new.name, new.map_text) AS is_same,
           (is_corrected OR new.map_text = old.map_text OR reads_alike(old.symbol, new.symbol) AND num_nulls(old.map_text, new.map_text) = 2)
           IS true AS still_holds
    FROM pair JOIN incoming new USING (position), LATERAL (SELECT * FROM zone WHERE fid = pair.fid OFFSET 0) old
    WHERE EXISTS (SELECT FROM review WHERE plan_id = %(plan_id)s AND entry_key IS NOT NULL)
)
SELECT pin_entry_reviews(array_agg(fid))
FROM (
    SELECT min(fid) AS fid
    FROM (SELECT *, bool_or(is_same) OVER (PARTITION BY wording) AS is_in_plan FROM successor) zones
    GROUP BY entry_key
    HAVING min(wording) = max(wording) AND bool_and(is_in_plan AND still_holds AND NOT is_same)
) joining;

-- name: entry_reviews
-- The decisions on the entries that are about to be corrected.
SELECT id FROM review r
WHERE plan_id = %(plan_id)s AND (SELECT is_corrected FROM pair WHERE fid = r.fid) AND entry_key = (SELECT entry_key FROM zone WHERE fid = r.fid);

-- name: rekey
-- Hands those to the corrected entries.
SELECT rekey_reviews(%(ids)s::bigint[]);
