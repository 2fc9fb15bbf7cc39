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
SELECT region, count(*) AS zones FROM zone
WHERE plan_id IN (SELECT id FROM plan WHERE dataset = %(dataset)s) GROUP BY region ORDER BY region;

-- name: zones
-- The zones for the map. Outlines are simplified by 0.3 m, or by a 300th of a large zone's width.
SELECT fid, region, plan, zone_id, symbol, text_hash, final_class, class_source, predicted, confidence, needs_review,
       unfamiliar, probabilities, model_id, coalesce(area_m2, 0) AS area_m2,
       ST_AsGeoJSON(ST_Simplify(coalesce(geom, line_geom, point_geom), greatest(0.3, sqrt(area_m2) / 300) / 111320, true), 6) AS geometry
FROM classified_zone
WHERE fid IN (
    SELECT fid FROM zone WHERE plan_id IN (SELECT id FROM plan WHERE dataset = %(dataset)s) AND region = ANY (%(regions)s)
    ORDER BY region, fid LIMIT %(limit)s
)
ORDER BY area_m2 DESC, fid;  -- small zones are drawn last, on top

-- name: texts
-- The start of each distinct text of these zones.
SELECT text_hash, CASE WHEN length(text) > %(characters)s THEN left(text, %(characters)s) || ' …' ELSE text END AS text
FROM (SELECT DISTINCT ON (text_hash) text_hash, text FROM classified_zone WHERE fid = ANY (%(fids)s::bigint[])) distinct_texts
WHERE text IS NOT NULL;

-- name: model
-- The model that the dataset's predictions are from.
SELECT id, name, classes, calibrated, review_level, labelled_zones, held_out_f1_macro, scheme, encoder_id, words, tolerance_m, gap_m
FROM model
WHERE id = (
    SELECT max(d.settings::int) FROM progress d JOIN plan p ON p.id = d.plan_id WHERE p.dataset = %(dataset)s AND d.stage = 'predict'
);
