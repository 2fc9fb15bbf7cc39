-- It compares the plans' revisions with each stage's progress, so its cost does not grow with the zones.
CREATE OR REPLACE VIEW zoneclf.status AS
SELECT d.name AS dataset, p.plans, p.zones, m.id AS model_id, m.name AS model,
       array_remove(ARRAY[
           CASE WHEN p.to_graph > 0 OR v.vacated THEN 'graph' END,
           CASE WHEN p.to_embed > 0 THEN 'embed' END,
           CASE WHEN m.id IS NULL AND p.plans > 0 THEN 'train' END,
           CASE WHEN p.to_predict > 0 OR EXISTS (
               SELECT FROM zoneclf_store.prediction o
               WHERE outdated AND (SELECT dataset FROM zoneclf_store.zone WHERE fid = o.fid) = d.name
           ) THEN 'predict' END
       ], NULL) AS out_of_date,
       p.to_graph AS plans_to_graph, p.to_embed AS plans_to_embed, p.to_predict AS plans_to_predict,
       coalesce(r.running, '{}') AS running, coalesce(r.failed, '{}') AS failed, r.last_run_at
FROM zoneclf_store.dataset d
LEFT JOIN zoneclf_store.promoted_model promoted ON promoted.dataset = d.name
LEFT JOIN zoneclf_store.model m ON m.id = promoted.model_id
LEFT JOIN zoneclf_store.graph g ON (g.dataset, g.tolerance_m, g.gap_m) = (d.name, d.tolerance_m, d.gap_m)
LEFT JOIN (
    SELECT dataset, max(started_at) AS last_run_at,
           array_agg(stage ORDER BY run_id) FILTER (WHERE state = 'running') AS running,
           array_agg(stage ORDER BY run_id) FILTER (WHERE state IN ('failed', 'interrupted')) AS failed
    FROM zoneclf_store.latest_run GROUP BY dataset
) r ON r.dataset = d.name
CROSS JOIN LATERAL (SELECT EXISTS (SELECT FROM zoneclf_store.vacated WHERE graph_id = g.id) AS vacated) v
CROSS JOIN LATERAL (
    SELECT count(*) AS plans, coalesce(sum(zone_count), 0) AS zones,
           count(*) FILTER (WHERE graphed IS NOT true) AS to_graph,
           count(*) FILTER (WHERE embedded IS NOT true) AS to_embed,
           count(*) FILTER (WHERE predicted IS NOT true) AS to_predict
    FROM zoneclf_store.plan, LATERAL (
        SELECT bool_or((stage, settings) = ('graph', g.id::text)) AS graphed,
               bool_or((stage, settings) = ('embed', coalesce(m.encoder_id || '/' || m.words, d.encoder_id || '/' || d.words))) AS embedded,
               bool_or((stage, settings) = ('predict', m.id::text) AND done.label_revision IS NOT DISTINCT FROM plan.label_revision) AS predicted
        FROM zoneclf_store.progress done WHERE (done.plan_id, done.revision) = (plan.id, plan.revision)
    ) stages
    WHERE plan.dataset = d.name
) p;

COMMENT ON VIEW zoneclf.status IS
'A row for each dataset. out_of_date lists the stages that have work, and failed those whose latest run failed or was interrupted.';
