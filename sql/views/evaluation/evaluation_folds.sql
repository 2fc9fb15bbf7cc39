CREATE OR REPLACE VIEW zoneclf.evaluation_folds AS
SELECT run_id, dataset, model, words, repeat, fold, regions, s.zones, s.f1_macro, s.f1_weighted, s.accuracy, fit_s,
       saw_labels, within_region, settings
FROM zoneclf_store.evaluated_fold f,
LATERAL (
    SELECT array_agg(label) AS labels, array_agg(predicted) AS predictions, array_agg(zones) AS counts
    FROM zoneclf_store.confusion c WHERE c.fold_id = f.fold_id
) matrix,
zoneclf_store.scores(labels, predictions, counts) s;

COMMENT ON VIEW zoneclf.evaluation_folds IS 'Each fold''s test regions, scores and fit time.';
