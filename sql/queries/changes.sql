-- name: keep_former
-- Sets aside the zones that an update is about to remove, redraw or reword, with the classes that they have now.
CREATE TEMPORARY TABLE former ON COMMIT DROP AS
SELECT old.fid, old.entry_key, old.name, old.overlay, old.geom, is_reworded, is_redrawn, is_corrected IS true AS is_corrected,
       CASE WHEN is_reread THEN new.symbol ELSE old.symbol END AS symbol, CASE WHEN is_reread THEN new.map_text ELSE old.map_text END AS map_text,
       (SELECT final_class FROM classified_zone c WHERE c.fid = old.fid) AS class
FROM zone old LEFT JOIN pair USING (fid) LEFT JOIN incoming new USING (position), LATERAL (
    SELECT position IS NULL OR NOT is_reread AND (old.symbol, old.map_text) IS DISTINCT FROM (new.symbol, new.map_text) AS is_reworded,
           ST_AsBinary(old.geom) IS DISTINCT FROM ST_AsBinary(new.geom) AS is_redrawn
) change
WHERE old.plan_id = %(plan_id)s AND old.geom IS NOT NULL AND (is_reworded OR is_redrawn);

-- name: close_earlier
-- Earlier changes stop following a zone that has gone or has another wording, and keep the class that it last had.
UPDATE zone_change c SET new_class = former.class, new_fid = NULL
FROM former WHERE c.plan_id = %(plan_id)s AND c.new_fid = former.fid AND is_reworded;

-- name: find_lost
-- The ground that each base zone has given up.
CREATE TEMPORARY TABLE lost ON COMMIT DROP AS
SELECT fid, part.geom
FROM former LEFT JOIN zone new USING (fid), ST_Dump(coalesce(ST_Difference(former.geom, new.geom), former.geom)) part
WHERE is_redrawn AND NOT former.overlay AND without_slivers(part.geom) IS NOT NULL;
CREATE INDEX ON lost USING gist (geom);
CREATE INDEX ON former (fid);
ANALYZE former (fid), lost;

-- name: record
-- Stores the ground that has gone from one wording to another: within a zone, or from one zone to another.
WITH new AS MATERIALIZED (
    SELECT z.fid, z.geom, former.geom AS former_geom, is_reworded, is_redrawn IS NOT false AS is_redrawn
    FROM zone z LEFT JOIN former USING (fid)
    WHERE z.plan_id = %(plan_id)s AND z.geom IS NOT NULL AND NOT z.overlay AND (former.fid IS NOT NULL OR NOT EXISTS (SELECT FROM pair WHERE pair.fid = z.fid))
), taken AS MATERIALIZED (
    SELECT old_fid, fid, piece, true AS is_cut
    FROM new, ST_Dump(CASE WHEN former_geom IS NULL THEN geom ELSE wide_parts(ST_Difference(geom, former_geom)) END) gained,
         ground_taken(gained.geom)
    WHERE is_redrawn
    UNION ALL
    SELECT fid, fid, CASE WHEN is_redrawn THEN ST_CollectionExtract(ST_Intersection(geom, former_geom), 3) ELSE geom END, is_redrawn
    FROM new WHERE is_reworded
), rezoned AS MATERIALIZED (
    SELECT old_fid, taken.fid, CASE WHEN bool_or(is_cut) THEN wide_parts(ST_Union(piece)) ELSE (array_agg(piece))[1] END AS geom
    FROM taken JOIN former old ON old.fid = old_fid,
         LATERAL (SELECT symbol, map_text FROM zone WHERE fid = taken.fid OFFSET 0) z
    WHERE NOT old.overlay AND NOT (reads_alike(old.symbol, z.symbol) AND reads_alike(old.map_text, z.map_text))
    GROUP BY old_fid, taken.fid
)
INSERT INTO zone_change (plan_id, region, valid_from, old_symbol, old_name, old_class, new_symbol, new_name, new_fid, reworded, area_m2, geom)
SELECT z.plan_id, z.region, (SELECT valid_from FROM plan WHERE id = z.plan_id), old.symbol, coalesce(old.name, left(old.map_text, 120)),
       old.class, z.symbol, coalesce(z.name, left(z.map_text, 120)), z.fid,
       -- Under the same symbol, a text that replaces the old one throughout the plan may only word it better.
       old.is_corrected AND old_fid = z.fid
       OR reads_alike(old.symbol, z.symbol) IS true AND old.entry_key NOT IN (SELECT entry_key FROM zone WHERE plan_id = %(plan_id)s),
       z.area_m2 * ground_m2(rezoned.geom) / ground_m2(z.geom), ST_Multi(rezoned.geom)
FROM rezoned JOIN former old ON old.fid = old_fid, LATERAL (SELECT * FROM zone WHERE fid = rezoned.fid OFFSET 0) z
WHERE rezoned.geom IS NOT NULL
ORDER BY z.fid, old_fid
RETURNING CASE WHEN reworded THEN 0 ELSE area_m2 END;
