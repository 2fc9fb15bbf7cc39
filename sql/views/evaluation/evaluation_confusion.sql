CREATE OR REPLACE VIEW zoneclf.evaluation_confusion AS
SELECT run_id, dataset, model, words, repeat, label, predicted, sum(zones)::bigint AS zones, saw_labels
FROM zoneclf_store.evaluated_fold
JOIN zoneclf_store.confusion USING (fold_id)
GROUP BY run_id, dataset, model, words, repeat, label, predicted, saw_labels;

COMMENT ON VIEW zoneclf.evaluation_confusion IS 'The confusion matrix of each repeat.';
