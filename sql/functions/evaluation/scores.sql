-- The scores of a confusion matrix, as scikit-learn defines them.
CREATE OR REPLACE FUNCTION zoneclf_store.scores(labels text[], predictions text[], counts bigint[])
RETURNS TABLE (zones bigint, f1_macro float8, f1_weighted float8, accuracy float8)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT sum(c.zones)::bigint, avg(f1), sum(f1 * c.zones) / sum(c.zones), sum(hits)::float8 / sum(c.zones)
    FROM zoneclf_store.class_scores(labels, predictions, counts) c;
END;
