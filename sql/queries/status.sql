-- name: datasets
-- The state of all datasets, or of one.
SELECT * FROM status WHERE dataset = coalesce(%(dataset)s, dataset) ORDER BY dataset;

-- name: latest_runs
-- The latest run of each stage, oldest first.
SELECT run_id, dataset, stage, state, started_at, duration_s, counts, error
FROM latest_run WHERE dataset = coalesce(%(dataset)s, dataset) ORDER BY dataset, run_id;
