CREATE OR REPLACE FUNCTION zoneclf.model_changes(dataset text, first_model_id int, second_model_id int)
RETURNS TABLE (fid bigint, first_class text, second_class text, first_confidence real, second_confidence real)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_column
DECLARE
    wanted int;
BEGIN
    PERFORM zoneclf_store.require_dataset($1);
    FOREACH wanted IN ARRAY ARRAY[$2, $3] LOOP
        IF NOT EXISTS (SELECT FROM zoneclf.prediction_history WHERE dataset = $1 AND model_id = wanted) THEN
            RAISE invalid_parameter_value USING MESSAGE = format(
                'No prediction of model %1$s is stored for the dataset %2$s. Run: zoneclf predict --dataset %2$s --using %1$s', wanted, $1
            );
        END IF;
    END LOOP;
    RETURN QUERY
    SELECT fid, classes[1], classes[2], confidences[1], confidences[2]
    FROM (
        SELECT fid, array_agg(predicted ORDER BY model_id = $3) AS classes, array_agg(confidence ORDER BY model_id = $3) AS confidences
        FROM (
            SELECT DISTINCT ON (fid, model_id) * FROM zoneclf.prediction_history
            WHERE dataset = $1 AND model_id IN ($2, $3) ORDER BY fid, model_id, run_id DESC
        ) latest
        GROUP BY fid
    ) pairs
    WHERE classes[1] <> classes[2]
    ORDER BY fid;
END $$;

COMMENT ON FUNCTION zoneclf.model_changes IS
'The zones of a dataset that two models put in different classes, by the last prediction that each made for the zone.';
