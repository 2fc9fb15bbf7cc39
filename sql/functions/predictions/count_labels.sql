-- The labels of a plan that training would use, and how many zones have each.
CREATE OR REPLACE FUNCTION zoneclf_store.count_labels(plan_id int) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (
    SELECT coalesce(jsonb_object_agg(label, zones), '{}')
    FROM (
        SELECT known_label AS label, count(*) AS zones
        FROM zoneclf_store.zone z WHERE z.plan_id = count_labels.plan_id GROUP BY 1
    ) counts
    WHERE label IS NOT NULL
);
