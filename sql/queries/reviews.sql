-- name: queue
-- The head of a dataset's review queue.
SELECT rank, fid, plan, region, symbol, zones, area_m2 / 1e4 AS hectares, reason, predicted, confidence, runner_up, review_reason, text
FROM review_queue WHERE dataset = %(dataset)s ORDER BY rank LIMIT %(limit)s;

-- name: store
-- Reviews a zone, if it is the dataset's.
SELECT zoneclf.review(fid, %(label)s, %(whole_group)s, %(reviewer)s)
FROM classified_zone WHERE fid = %(fid)s AND dataset = %(dataset)s;

-- name: store_overlay
-- Says whether a zone is an overlay, if it is the dataset's.
SELECT zoneclf.review_overlay(fid, %(overlay)s, %(whole_group)s, %(reviewer)s) FROM zone WHERE fid = %(fid)s AND dataset = %(dataset)s;

-- name: store_rows
-- Stores the decisions of a table, all or none.
SELECT * FROM zoneclf.review_rows(%(dataset)s, %(decisions)s::jsonb, %(reviewer)s, %(skip_changed)s);

-- name: has_classes
-- Whether a dataset's classes are known yet.
SELECT EXISTS (SELECT FROM class WHERE dataset = %(dataset)s);

-- name: follow
-- Lets a plan's reviews find their zones after a change.
SELECT follow_reviews(%(plan_id)s);

-- name: count_outdated
-- How many of a plan's reviews and supplied rows apply to no zone.
SELECT count(*) FROM outdated_decisions WHERE (dataset, plan) = (%(dataset)s, %(plan)s);

-- name: since_model
-- Whether anyone has reviewed a zone since this model's training was asked for.
SELECT EXISTS (
    SELECT FROM review
    WHERE dataset = %(dataset)s AND reviewed_at > (SELECT requested_at FROM model WHERE id = %(model_id)s)
);
