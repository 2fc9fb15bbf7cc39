-- name: queue
-- The head of a dataset's review queue.
SELECT rank, fid, plan, symbol, zones, reason, predicted, confidence, runner_up, text
FROM review_queue WHERE dataset = %(dataset)s ORDER BY rank LIMIT %(limit)s;

-- name: store
-- Reviews a zone, if it is the dataset's.
SELECT zoneclf.review(fid, %(label)s, %(whole_group)s, %(reviewer)s)
FROM classified_zone WHERE fid = %(fid)s AND dataset = %(dataset)s;

-- name: since_model
-- Whether anyone has reviewed a zone since this model's training was asked for.
SELECT EXISTS (
    SELECT FROM review
    WHERE dataset = %(dataset)s AND reviewed_at > (SELECT requested_at FROM model WHERE id = %(model_id)s)
);
