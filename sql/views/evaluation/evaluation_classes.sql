CREATE OR REPLACE VIEW zoneclf.evaluation_classes AS
SELECT run_id, dataset, model, words, class, max(zones) AS zones,
       avg("precision") AS "precision", avg(recall) AS recall, avg(f1) AS f1, saw_labels
FROM zoneclf_store.pooled_repeat, zoneclf_store.class_scores(labels, predictions, counts)
GROUP BY run_id, dataset, model, words, class, saw_labels;

COMMENT ON VIEW zoneclf.evaluation_classes IS 'Precision, recall and F1 of each class, pooled in each repeat and then averaged.';
