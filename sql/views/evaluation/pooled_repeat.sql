-- The confusion matrix of each repeat, its folds pooled.
CREATE OR REPLACE VIEW zoneclf_store.pooled_repeat AS
SELECT run_id, dataset, model, words, repeat, saw_labels, within_region,
       array_agg(label) AS labels, array_agg(predicted) AS predictions,
       array_agg(zones) AS counts, array_agg(unseen_zones) AS unseen_counts, array_agg(passed_zones) AS passed_counts
FROM zoneclf_store.evaluated_fold
JOIN zoneclf_store.confusion USING (fold_id)
GROUP BY run_id, dataset, model, words, repeat, saw_labels, within_region;
