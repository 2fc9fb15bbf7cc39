CREATE OR REPLACE FUNCTION zoneclf.run_changes(first_run_id int, second_run_id int)
RETURNS TABLE (fid bigint, first_class text, second_class text, first_confidence real, second_confidence real)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_column
DECLARE
    shared_dataset text := (SELECT dataset FROM run a JOIN run b USING (dataset) WHERE a.id = $1 AND b.id = $2);
BEGIN
    IF shared_dataset IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s and %s are not runs of one dataset. The view zoneclf.runs lists them.', $1, $2);
    END IF;
    -- A zone whose earlier prediction was pruned would pass for a new zone.
    IF EXISTS (
        SELECT FROM run prune JOIN run later USING (dataset)
        WHERE dataset = shared_dataset AND prune.stage = 'prune' AND (prune.counts ->> 'predictions')::bigint > 0
          AND later.id > least($1, $2) AND later.stage = 'predict' AND (later.counts ->> 'predicted_zones')::bigint > 0
          AND later.started_at <= prune.started_at - (prune.settings ->> 'keep_days')::float8 * interval '1 day'
    ) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('The predictions as of run %s have been pruned. Compare later runs.', least($1, $2));
    END IF;
    RETURN QUERY
    WITH held AS NOT MATERIALIZED (
        SELECT fid, predicted, confidence, int4range(run_id, replaced_by_run_id) AS runs
        FROM zoneclf.prediction_history WHERE dataset = shared_dataset
    )
    SELECT fid, a.predicted, b.predicted, a.confidence, b.confidence
    FROM (SELECT * FROM held WHERE runs @> $1) a FULL JOIN (SELECT * FROM held WHERE runs @> $2) b USING (fid)
    WHERE a.predicted IS DISTINCT FROM b.predicted
    ORDER BY fid;
END $$;

COMMENT ON FUNCTION zoneclf.run_changes IS
'The zones whose predicted class after one run differs from that after another. A class is NULL where the zone had no prediction yet.';
