-- name: evaluations
-- The finished evaluations, the latest first, and whether the zones are still as each found them.
SELECT r.id AS run_id, r.started_at, r.counts ->> 'data_state' AS data_state,
       count(DISTINCT f.model) AS models, count(DISTINCT f.words) AS word_limits
FROM run r JOIN evaluated_fold f ON f.run_id = r.id
WHERE r.dataset = %(dataset)s
GROUP BY r.id ORDER BY r.id DESC;

-- name: summary
-- An evaluation's scores, the best first.
SELECT * FROM evaluation_summary WHERE run_id = %(run_id)s ORDER BY f1_macro DESC, fit_s;

-- name: tests
-- Its tests on macro-F1.
SELECT * FROM evaluation_tests WHERE run_id = %(run_id)s AND metric = 'f1_macro' ORDER BY p_corrected, model, other_model;

-- name: confusion
-- Its confusion matrices at one word limit, summed over the repeats.
SELECT model, label, predicted, sum(zones)::bigint AS zones FROM evaluation_confusion
WHERE run_id = %(run_id)s AND words = %(words)s GROUP BY model, label, predicted;

-- name: curves
-- Its curves at one word limit, in the first repeat.
SELECT model, fold, curve, array_agg(value ORDER BY step) AS values FROM evaluation_curves
WHERE run_id = %(run_id)s AND words = %(words)s AND repeat = 1 GROUP BY model, fold, curve ORDER BY curve;

-- name: classes
-- One entry's scores by class.
SELECT class, zones, "precision", recall, f1 FROM evaluation_classes
WHERE run_id = %(run_id)s AND model = %(model)s AND words = %(words)s ORDER BY zones DESC;

-- name: out_of_fold
-- What one entry predicted for these zones without having seen their regions.
SELECT fid, label, predicted FROM evaluation_predictions
WHERE run_id = %(run_id)s AND model = %(model)s AND words = %(words)s AND repeat = 1 AND fid = ANY (%(fids)s::bigint[]);

-- name: held_out
-- The same from a model's own training.
SELECT fid, classes[label] AS label, classes[predicted] AS predicted
FROM model, unnest(held_out_fids, held_out_labels, held_out_predicted) AS h (fid, label, predicted)
WHERE id = %(model_id)s AND fid = ANY (%(fids)s::bigint[]);

-- name: regions
-- A dataset's regions and their sizes.
SELECT region, count(*) AS zones, count(DISTINCT (plan_id, entry_key)) AS entries FROM zone
WHERE plan_id IN (SELECT id FROM plan WHERE dataset = %(dataset)s) GROUP BY region ORDER BY region;

-- name: day
-- The day nearest to today on which a plan of these regions is in force, so that a draft plan still has a map.
SELECT day
FROM plan p, least(greatest(current_date, valid_from), valid_to) AS day
WHERE dataset = %(dataset)s AND EXISTS (SELECT FROM zone WHERE plan_id = p.id AND region = ANY (%(regions)s))
ORDER BY abs(day - current_date), day LIMIT 1;

-- name: plans
-- The plans of these regions, and whether each is in force on a day.
SELECT name, valid_from::text, valid_to::text, in_force(valid_from, valid_to, %(day)s) AS in_force
FROM plan p
WHERE dataset = %(dataset)s AND EXISTS (SELECT FROM zone WHERE plan_id = p.id AND region = ANY (%(regions)s))
ORDER BY name;

-- name: choices
-- The classes that a review may name: those of the last prediction or, before there is one, the labels.
SELECT name, colour, position FROM class WHERE dataset = %(dataset)s
UNION ALL
SELECT name, NULL, NULL FROM label_spelling
WHERE dataset = %(dataset)s AND NOT EXISTS (SELECT FROM class WHERE dataset = %(dataset)s)
ORDER BY position, name;

-- name: entries
-- The legend entries of these regions, in review order.
SELECT entry AS id, plan, region, symbol, name, left(text, %(characters)s) AS text, length(text) AS text_length,
       document, page, section, reviewed_label, reviewed_overlay, reviewed_by, reviewed_at::date::text, overlay_source, fid
FROM crosswalk WHERE dataset = %(dataset)s AND region = ANY (%(regions)s)
ORDER BY rank;

-- name: zones
-- The zones of these regions in drawing order: older plans first, and small zones on top of large ones. With `dissolve`,
-- a row stands for all the zones of an entry that are in the same state, and has the details of the largest.
-- An outline is simplified by a share of a zone's width, and at least by `tolerance_m`. Square metres are those of `areas`.
WITH chosen AS MATERIALIZED (
    SELECT fid FROM zone WHERE plan_id IN (SELECT id FROM plan WHERE dataset = %(dataset)s) AND region = ANY (%(regions)s)
), measured AS MATERIALIZED (
    -- Grouped and not joined, as a join would be a nested loop while the statistics know nothing of a new dataset.
    SELECT fid, sum(area_m2) FILTER (WHERE NOT contested) AS owned_m2, sum(area_m2) FILTER (WHERE contested) AS contested_m2,
           bool_or(is_review) AS has_own_review
    FROM (
        SELECT fid, false AS contested, 0 AS area_m2, false AS is_review FROM chosen
        UNION ALL
        SELECT fid, contested, area_m2, false FROM zone_ground(%(dataset)s, ARRAY(SELECT fid FROM chosen), %(day)s)
        UNION ALL
        SELECT fid, false, 0, true FROM review r JOIN zone z USING (fid)
        WHERE r.dataset = %(dataset)s AND z.region = ANY (%(regions)s)
          AND r.entry_key IS NULL AND NOT r.whole_group AND r.overlay IS NULL AND review_holds(r, z)
    ) facts
    GROUP BY fid
), drawn AS MATERIALIZED (
    SELECT (array_agg(z.fid ORDER BY area_m2 DESC, z.fid))[1] AS fid, count(*) AS zones, sum(area_m2) AS area_m2,
           coalesce(sum(owned_m2), 0) AS owned_m2, coalesce(sum(contested_m2), 0) AS contested_m2,
           min(confidence) AS confidence, has_own_review,
           ST_Union(shape) FILTER (WHERE %(dissolve)s) AS dissolved
    FROM measured, LATERAL (SELECT * FROM classified_zone z WHERE z.fid = measured.fid OFFSET 0) z,
         coalesce(geom, line_geom, point_geom) AS shape
    GROUP BY plan_id, entry_key, final_class, class_source, reviewed_label, needs_review, overlay, has_own_review,
             ST_Dimension(shape), CASE WHEN NOT %(dissolve)s THEN z.fid END
)
SELECT fid, entry, zone_id, d.zones, round(d.area_m2::numeric, 1)::float8 AS area_m2,
       round(owned_m2::numeric, 1)::float8 AS owned_m2, round(contested_m2::numeric, 1)::float8 AS contested_m2,
       final_class, class_source, reviewed_label, has_own_review, label, predicted, further_classes,
       coalesce((SELECT name FROM class c WHERE c.dataset = z.dataset AND lower(name) = lower(label)), predicted) AS unreviewed_class,
       round(d.confidence::numeric, 4)::float8 AS confidence, needs_review, review_reason, evidence, overlay,
       (SELECT json_agg(json_build_array(class, round(probability::numeric, 3)) ORDER BY probability DESC)
        FROM unnest(m.classes, z.probabilities) AS each (class, probability) WHERE probability >= 0.01) AS probabilities,
       round(ST_X(point)::numeric, 7)::float8 AS lon, round(ST_Y(point)::numeric, 7)::float8 AS lat,
       ST_AsTWKB(ST_Simplify(coalesce(dissolved, shape), greatest(%(tolerance_m)s, sqrt(d.area_m2 / d.zones) * %(width_share)s) / 111320, true), 6) AS outline
FROM drawn d JOIN classified_zone z USING (fid) JOIN plan p ON p.id = z.plan_id LEFT JOIN model m ON m.id = z.model_id,
     coalesce(geom, line_geom, point_geom) AS shape, ST_PointOnSurface(shape) AS point
ORDER BY ST_Dimension(shape) DESC, p.valid_from NULLS FIRST, d.area_m2 DESC, fid;

-- name: neighbours
-- Each of these zones' neighbours, with the share of its boundary that they have.
SELECT zone_fid AS fid, json_agg(json_build_array(neighbour_fid, round(weight::numeric, 3)) ORDER BY weight DESC, neighbour_fid) AS neighbours
FROM zone_neighbours WHERE zone_fid = ANY (%(fids)s::bigint[]) AND dataset = %(dataset)s
GROUP BY zone_fid;

-- name: changes
-- The rezoned ground of these regions, the latest and largest first.
SELECT fid, plan, region, changed_at::date::text, old_symbol, old_name, old_class, new_symbol, new_name, new_class, area_m2,
       ST_AsTWKB(ST_Simplify(geom, greatest(%(tolerance_m)s, sqrt(area_m2) * %(width_share)s) / 111320, true), 6) AS outline
FROM zone_changes WHERE dataset = %(dataset)s AND region = ANY (%(regions)s)
ORDER BY changed_at DESC, area_m2 DESC, fid;

-- name: vectors
-- For each distinct text of these zones that the dataset's encoder has embedded, its vector and the zones that have it.
SELECT fids, vector_send(vector) AS vector
FROM (SELECT text_hash, array_agg(fid ORDER BY fid) AS fids FROM zone WHERE fid = ANY (%(fids)s::bigint[]) GROUP BY text_hash) texts,
LATERAL (
    SELECT vector FROM dataset d JOIN text_cut c ON c.text_hash = texts.text_hash
    JOIN embedding e ON (e.encoder_id, e.cut_hash) = (d.encoder_id, c.cut_hash)
    WHERE d.name = %(dataset)s ORDER BY abs(c.words - d.words), c.words LIMIT 1
) stored
ORDER BY fids;

-- name: model
-- The model that the dataset's predictions are from.
SELECT id, name, calibrated, labelled_zones
FROM model
WHERE id = (
    SELECT max(d.settings::int) FROM progress d JOIN plan p ON p.id = d.plan_id WHERE p.dataset = %(dataset)s AND d.stage = 'predict'
);
