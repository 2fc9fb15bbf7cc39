CREATE OR REPLACE VIEW zoneclf.disagreements AS
WITH wrong AS MATERIALIZED (  -- worked out once, however few zones the planner expects in a map window
    SELECT p.fid, p.dataset, p.model, p.run_id, p.label, mode() WITHIN GROUP (ORDER BY p.predicted) AS predicted,
           avg(p.confidence) AS confidence, count(*)::float8 / e.repeats AS share_of_repeats
    FROM zoneclf_store.reference_evaluation e
    JOIN zoneclf.evaluation_predictions p USING (dataset, run_id, model, words)
    WHERE p.predicted <> p.label
    GROUP BY p.fid, p.dataset, p.model, p.run_id, p.label, e.repeats
    UNION ALL
    SELECT fid, dataset, model, NULL, label, predicted, NULL, 1
    FROM zoneclf_store.held_out_prediction h
    WHERE predicted <> label AND trained_on = dataset
      AND NOT EXISTS (SELECT FROM zoneclf_store.evaluated_fold f WHERE f.dataset = h.dataset)
)
SELECT z.fid, wrong.dataset, z.plan, z.region, z.zone_id, z.symbol, z.text, wrong.label, wrong.predicted, wrong.confidence,
       wrong.share_of_repeats, wrong.model, wrong.run_id, z.final_class, z.class_source, z.geom
FROM wrong
JOIN zoneclf_store.classified_zone z USING (fid)
WHERE z.final_class <> wrong.predicted AND z.class_source <> 'prediction';

COMMENT ON VIEW zoneclf.disagreements IS
'The zones whose out-of-fold prediction differs from their label: in the dataset''s latest evaluation (run_id), else in the promoted '
'model''s training. A zone leaves once its label is corrected to that prediction. geom is NULL for points and lines.';
