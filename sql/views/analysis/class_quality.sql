CREATE OR REPLACE VIEW zoneclf.class_quality AS
SELECT dataset, model_id, trained_on, class, zones, "precision", recall, f1
FROM (
    SELECT dataset, model_id, trained_on, array_agg(label) AS labels, array_agg(predicted) AS predictions, array_agg(n) AS counts
    FROM (
        SELECT dataset, model_id, trained_on, label, predicted, count(*) AS n
        FROM zoneclf_store.held_out_prediction GROUP BY dataset, model_id, trained_on, label, predicted
    ) cells
    GROUP BY dataset, model_id, trained_on
) matrix, zoneclf_store.class_scores(labels, predictions, counts);

COMMENT ON VIEW zoneclf.class_quality IS
'Precision, recall and F1 of each dataset''s promoted model for each class, on the zones of trained_on that were held out in its training.';
