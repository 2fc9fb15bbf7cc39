CREATE OR REPLACE VIEW zoneclf.evaluation_predictions AS
SELECT run_id, dataset, model, words, repeat, fold, fid, classes[label] AS label, classes[predicted] AS predicted,
       confidence, needs_review, unseen_text, saw_labels
FROM zoneclf_store.evaluated_fold
JOIN zoneclf_store.fold_prediction USING (fold_id);

COMMENT ON VIEW zoneclf.evaluation_predictions IS 'The out-of-fold prediction for each labelled zone in each repeat.';
