CREATE OR REPLACE VIEW zoneclf.prediction_history AS
SELECT p.fid, r.dataset, p.run_id, p.replaced_by_run_id, r.started_at AS predicted_at,
       p.model_id, p.predicted, p.confidence, p.runner_up, p.needs_review
FROM (
    SELECT fid, run_id, NULL::int AS replaced_by_run_id, model_id, predicted, confidence, runner_up, needs_review FROM zoneclf_store.prediction
    UNION ALL
    SELECT fid, run_id, replaced_by_run_id, model_id, predicted, confidence, runner_up, needs_review FROM zoneclf_store.past_prediction
) p
JOIN zoneclf_store.run r ON r.id = p.run_id;

COMMENT ON VIEW zoneclf.prediction_history IS
'Every prediction that a zone has had. A row holds from run_id until replaced_by_run_id, which is NULL for the latest.';
