-- name: stale_plans
-- The plans that have changed since this model last predicted them, with the revisions that they are at.
SELECT p.id, p.revision, p.label_revision, p.label_revision IS DISTINCT FROM done.label_revision AS relabelled
FROM plan p
LEFT JOIN progress done ON done.plan_id = p.id AND done.stage = 'predict' AND done.settings = %(model_id)s::text
WHERE p.dataset = %(dataset)s AND (p.revision, p.label_revision) IS DISTINCT FROM (done.revision, done.label_revision);

-- name: due
-- The zones to predict, by plan: those whose prediction is missing or out of date, and all that read them.
WITH changed AS (
    SELECT z.fid FROM zone z LEFT JOIN prediction p USING (fid)
    WHERE z.plan_id = ANY (%(plans)s::int[])
      AND ((p.model_id, p.zone_revision) IS DISTINCT FROM (%(model_id)s, z.revision) OR z.plan_id = ANY (%(relabelled)s::int[]))
    UNION
    SELECT fid FROM prediction JOIN zone USING (fid) WHERE outdated AND dataset = %(dataset)s
), reached AS (
    SELECT CASE WHEN %(whole_plans)s
                -- A plan that has only lost zones is stale too.
                THEN ARRAY(SELECT fid FROM zone WHERE plan_id = ANY (
                    ARRAY(SELECT DISTINCT plan_id FROM zone JOIN changed USING (fid)) || %(plans)s::int[]
                ))
                ELSE within_hops(ARRAY(SELECT fid FROM changed ORDER BY fid), %(graph_id)s, %(hops)s)
           END AS fids
)
SELECT count(*) AS zones, array_agg(fid) AS fids
FROM zone WHERE fid = ANY ((SELECT fids FROM reached)::bigint[])
GROUP BY plan_id, plan ORDER BY plan;

-- name: to_review
-- Counts the dataset's zones that need review.
SELECT count(*) FROM classified_zone WHERE dataset = %(dataset)s AND needs_review;

-- name: clear_abandoned
-- Removes what interrupted runs on this dataset have staged.
WITH explanations AS (DELETE FROM staged_explanation USING run WHERE run.id = run_id AND run.dataset = %(dataset)s)
DELETE FROM staged_prediction USING run WHERE run.id = run_id AND run.dataset = %(dataset)s;

-- name: lock_batch
-- Makes a second attempt at a batch wait for the first.
SELECT pg_advisory_xact_lock(hashtextextended(concat_ws(' ', 'zoneclf batch', %(run_id)s::int, %(batch)s::int), 0));

-- name: unstage_batch
-- Removes an earlier attempt at a batch.
WITH explanations AS (DELETE FROM staged_explanation WHERE run_id = %(run_id)s AND batch = %(batch)s)
DELETE FROM staged_prediction WHERE run_id = %(run_id)s AND batch = %(batch)s;

-- name: stage
-- Takes a batch.
COPY staged_prediction (fid, run_id, batch, explanation, predicted, runner_up, confidence, uncertainty, needs_review, unfamiliar, probabilities)
FROM STDIN (FORMAT binary);

-- name: stage_explanations
-- Takes the explanations that a batch's zones refer to by number.
INSERT INTO staged_explanation (run_id, batch, explanation, review_reason, evidence, further_classes, hilucs)
SELECT %(run_id)s, %(batch)s, *
FROM jsonb_to_recordset(%(explanations)s) AS given (number int, review_reason text, evidence text, further_classes text[], hilucs text[]);

-- name: archive
-- Moves the predictions that this run alters into the history. Those that it merely confirms stay as they are.
WITH replaced AS (
    DELETE FROM prediction p USING staged_prediction s JOIN zone z USING (fid)
    WHERE s.run_id = %(run_id)s AND p.fid = s.fid
      AND (
          (p.model_id, p.zone_revision, p.probabilities) IS DISTINCT FROM (%(model_id)s, z.revision, s.probabilities)
          OR NOT EXISTS (
              SELECT FROM staged_explanation e
              WHERE (e.run_id, e.batch, e.explanation) = (s.run_id, s.batch, s.explanation)
                AND (e.review_reason, e.evidence) IS NOT DISTINCT FROM (p.review_reason, p.evidence)
              OFFSET 0
          )
      )
    RETURNING p.*
)
INSERT INTO past_prediction (
    fid, run_id, replaced_by_run_id, zone_revision, model_id, predicted, runner_up, calibrated,
    confidence, uncertainty, needs_review, unfamiliar, probabilities, review_reason, evidence, further_classes, hilucs
)
SELECT fid, run_id, %(run_id)s, zone_revision, model_id, predicted, runner_up, calibrated,
       confidence, uncertainty, needs_review, unfamiliar, probabilities, review_reason, evidence, further_classes, hilucs
FROM replaced;

-- name: publish
-- Makes the staged predictions current, and counts them.
WITH staged AS (
    DELETE FROM staged_prediction WHERE run_id = %(run_id)s RETURNING *
), explanations AS (
    DELETE FROM staged_explanation WHERE run_id = %(run_id)s
), written AS (
    INSERT INTO prediction (
        fid, run_id, zone_revision, model_id, predicted, runner_up, calibrated,
        confidence, uncertainty, needs_review, unfamiliar, probabilities, review_reason, evidence, further_classes, hilucs
    )
    SELECT fid, run_id, z.revision, m.id, m.classes[predicted], m.classes[runner_up], m.calibrated,
           CASE WHEN predicted > 0 THEN confidence END, uncertainty, needs_review, unfamiliar, probabilities, review_reason, evidence, further_classes, hilucs
    FROM staged s JOIN zone z USING (fid) JOIN model m ON m.id = %(model_id)s
    -- The planner knows nothing of freshly staged rows. OFFSET 0 keeps this one index probe for each.
    CROSS JOIN LATERAL (
        SELECT review_reason, evidence, further_classes, hilucs FROM staged_explanation e
        WHERE (e.run_id, e.batch, e.explanation) = (s.run_id, s.batch, s.explanation) OFFSET 0
    ) explained
    ORDER BY fid
    ON CONFLICT (fid) DO UPDATE SET outdated = false WHERE prediction.outdated
)
SELECT count(*) AS zones FROM staged;

-- name: note_progress
-- Notes the revisions that this model has worked through, in place of any other model's.
WITH others AS (
    DELETE FROM progress WHERE plan_id = ANY (%(plans)s::int[]) AND stage = 'predict' AND settings <> %(model_id)s::text
)
INSERT INTO progress (plan_id, stage, settings, revision, label_revision, label_counts)
SELECT plan_id, 'predict', %(model_id)s::text, revision, label_revision, CASE WHEN label_revision IS NOT NULL THEN count_labels(plan_id) END
FROM unnest(%(plans)s::int[], %(revisions)s::bigint[], %(label_revisions)s::bigint[]) AS seen (plan_id, revision, label_revision)
ON CONFLICT (plan_id, stage, settings) DO UPDATE
SET revision = excluded.revision, label_revision = excluded.label_revision, label_counts = excluded.label_counts;

-- name: note_labels
-- Keeps the hash of each plan's labels, as the settings of the stage 'labels', so that an idle run reads no zone.
WITH relabelled AS (
    SELECT p.id, p.label_revision, hash_labels(p.id) AS hash FROM plan p
    WHERE p.id = ANY (%(plans)s::int[]) AND p.label_revision IS NOT NULL
      AND NOT EXISTS (SELECT FROM progress WHERE (plan_id, stage, revision) = (p.id, 'labels', p.label_revision))
), former AS (
    DELETE FROM progress USING relabelled r WHERE plan_id = r.id AND stage = 'labels' AND settings <> r.hash
)
INSERT INTO progress (plan_id, stage, settings, revision) SELECT id, 'labels', hash, label_revision FROM relabelled
ON CONFLICT (plan_id, stage, settings) DO UPDATE SET revision = excluded.revision;

-- name: set_classes
-- Lists the classes that the dataset is now predicted in.
WITH gone AS (
    DELETE FROM class WHERE dataset = %(dataset)s AND name <> ALL (%(classes)s::text[])
)
INSERT INTO class (dataset, name, colour, hilucs, position)
SELECT %(dataset)s, * FROM unnest(%(classes)s::text[], %(colours)s::text[], %(hilucs)s::text[]) WITH ORDINALITY
ON CONFLICT (dataset, name) DO UPDATE SET colour = excluded.colour, hilucs = excluded.hilucs, position = excluded.position;

-- name: labels
-- The labels and reviews in some plans.
SELECT DISTINCT known_label FROM zone
WHERE plan_id = ANY (%(plans)s::int[]) AND known_label IS NOT NULL;

-- name: map_labels
-- Gives those zones their label's class, where it has another name, so that final_class speaks one scheme.
UPDATE zone SET mapped_class = nullif(m.class, m.label)
FROM unnest(%(labels)s::text[], %(classes)s::text[]) AS m (label, class)
WHERE plan_id = ANY (%(plans)s::int[]) AND known_label = m.label
  AND mapped_class IS DISTINCT FROM nullif(m.class, m.label);

-- name: prune
-- Removes predictions that were replaced before a time, and counts them.
WITH pruned AS (
    DELETE FROM past_prediction p USING run r
    WHERE r.id = p.replaced_by_run_id AND r.dataset = %(dataset)s AND r.started_at <= now() - %(days)s * interval '1 day'
    RETURNING 1
)
SELECT count(*) FROM pruned;
