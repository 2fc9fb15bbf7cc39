CREATE OR REPLACE VIEW zoneclf.runs AS
SELECT id AS run_id, dataset, stage,
       CASE WHEN error IS NOT NULL THEN 'failed'
            WHEN finished_at IS NOT NULL THEN 'done'
            WHEN id IN (
                SELECT objid::bigint FROM pg_locks
                WHERE locktype = 'advisory' AND objsubid = 2 AND classid = 'zoneclf_store.run'::regclass
                  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
            ) THEN 'running'
            ELSE 'interrupted'
       END AS state,
       started_at, extract(epoch FROM finished_at - started_at)::float8 AS duration_s, settings, counts, error
FROM zoneclf_store.run;

COMMENT ON VIEW zoneclf.runs IS 'Every call of a stage. Its state is running, done, failed, or interrupted if its process died.';
