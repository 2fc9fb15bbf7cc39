-- name: fitted
-- Which of these folds have a result already.
SELECT fingerprint FROM fold WHERE fingerprint = ANY (%(fingerprints)s);

-- name: store_fold
-- Stores a fold's result, unless it is there. `region_fids` has one test zone of each region.
INSERT INTO fold (dataset, fingerprint, model, words, settings, repeat, fold, regions, within_region, saw_labels, classes, fit_s, curves)
VALUES (
    %(dataset)s, %(fingerprint)s, %(model)s, %(words)s, %(settings)s, %(repeat)s, %(fold)s,
    ARRAY(SELECT region FROM zone WHERE fid = ANY (%(region_fids)s) ORDER BY region),
    %(within_region)s, %(saw_labels)s, %(classes)s, %(fit_s)s, %(curves)s
)
ON CONFLICT (fingerprint) DO NOTHING
RETURNING id;

-- name: store_predictions
-- Takes a fold's predictions.
COPY fold_prediction (fold_id, fid, label, predicted, confidence, needs_review, unseen_text) FROM STDIN (FORMAT binary);

-- name: count
-- Sums them up in its confusion matrix.
INSERT INTO confusion (fold_id, label, predicted, zones, unseen_zones, passed_zones)
SELECT f.id, f.classes[label], f.classes[predicted], count(*), count(*) FILTER (WHERE unseen_text), count(*) FILTER (WHERE NOT needs_review)
FROM fold f JOIN fold_prediction ON fold_id = f.id
WHERE f.id = %(fold_id)s
GROUP BY f.id, label, predicted;

-- name: finish
-- Makes these folds an evaluation's.
INSERT INTO evaluation (run_id, fold_id) SELECT %(run_id)s, id FROM fold WHERE fingerprint = ANY (%(fingerprints)s);

-- name: fold_scores
-- An evaluation's scores, with every entry's folds in the same order.
SELECT model, words, fold, f1_macro, f1_weighted FROM evaluation_folds WHERE run_id = %(run_id)s ORDER BY model, words, repeat, fold;

-- name: store_tests
-- Takes the paired tests, as a JSON array.
INSERT INTO paired_test SELECT * FROM jsonb_populate_recordset(NULL::paired_test, %(tests)s::jsonb);

-- name: summary
-- An evaluation's scores, the best first.
SELECT run_id, model, words, f1_macro, f1_weighted, accuracy, f1_macro_unseen, fit_s, saw_labels, within_region
FROM evaluation_summary WHERE run_id = %(run_id)s ORDER BY f1_macro DESC, model, words;
