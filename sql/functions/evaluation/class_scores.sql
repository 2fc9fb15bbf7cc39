-- Precision, recall and F1 for each class that occurs in a confusion matrix, given as three parallel arrays.
CREATE OR REPLACE FUNCTION zoneclf_store.class_scores(labels text[], predictions text[], counts bigint[])
RETURNS TABLE (class text, zones bigint, hits bigint, "precision" float8, recall float8, f1 float8)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT class, zones::bigint, hits::bigint, hits / greatest(claimed, 1), hits / greatest(zones, 1), 2 * hits / (zones + claimed)
    FROM (
        SELECT side.class, sum(side.zones)::float8 AS zones, sum(side.claimed)::float8 AS claimed, sum(side.hits)::float8 AS hits
        FROM unnest(labels, predictions, counts) AS cell (label, predicted, n),
             LATERAL (VALUES (label, n, 0, n * (label = predicted)::int), (predicted, 0, n, 0)) AS side (class, zones, claimed, hits)
        WHERE n > 0
        GROUP BY side.class
    ) totals;
END;
