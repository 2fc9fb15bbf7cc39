-- name: reviews
-- How many reviews a dataset holds.
SELECT count(*) FROM review WHERE dataset = %(dataset)s;

-- name: plans
-- Removes plans. Keys and triggers take their zones, edges and predictions, and mark their neighbours out of date.
DELETE FROM plan WHERE id = ANY (%(plan_ids)s::int[]);

-- name: reviewed_plans
-- Those of some plans that have reviews.
SELECT DISTINCT plan_id FROM review WHERE plan_id = ANY (%(plan_ids)s::int[]);

-- name: hand_over_reviews
-- Lets the reviews of removed plans find their zones in these.
SELECT follow_reviews(id) FROM plan WHERE dataset = %(dataset)s AND name = ANY (%(plans)s::text[]);

-- name: dataset
-- Removes a dataset with all that hangs on it, which its models and runs do not.
DELETE FROM dataset WHERE name = %(dataset)s;

-- name: unused_models
-- Removes the models of removed datasets, unless another dataset has promoted them or holds their predictions.
DELETE FROM model m
WHERE NOT EXISTS (SELECT FROM dataset WHERE name = m.dataset)
  AND id NOT IN (SELECT model_id FROM promotion UNION SELECT model_id FROM prediction UNION SELECT model_id FROM past_prediction);

-- name: disown_models
-- Lists the models that stay, and keeps a later dataset of the same name from taking them for its last training.
UPDATE model SET requested_at = NULL WHERE dataset = %(dataset)s RETURNING id;
