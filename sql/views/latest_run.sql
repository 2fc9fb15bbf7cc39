-- The latest run of each stage of each dataset, since the dataset was last removed.
CREATE OR REPLACE VIEW zoneclf_store.latest_run AS
SELECT * FROM zoneclf.runs
WHERE run_id IN (
    SELECT id FROM (
        SELECT max(id) AS id, max(max(id) FILTER (WHERE counts ? 'dataset_removed')) OVER (PARTITION BY dataset) AS removal
        FROM zoneclf_store.run GROUP BY dataset, stage
    ) latest
    WHERE id > coalesce(removal, 0)
);
