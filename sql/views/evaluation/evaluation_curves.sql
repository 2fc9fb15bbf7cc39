CREATE OR REPLACE VIEW zoneclf.evaluation_curves AS
SELECT run_id, dataset, model, words, repeat, fold, curve.key AS curve, point.step, point.value::float8 AS value, saw_labels
FROM zoneclf_store.evaluated_fold,
     jsonb_each(curves) AS curve,
     jsonb_array_elements_text(curve.value) WITH ORDINALITY AS point (value, step);

COMMENT ON VIEW zoneclf.evaluation_curves IS 'Training and validation curves: a value for each epoch or boosting round of each fold.';
