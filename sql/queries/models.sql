-- name: store
-- Stores a trained model.
INSERT INTO model (
    dataset, name, options, settings, seed, hops, reads_labels, scheme, classes, encoder_id, words, tolerance_m, gap_m,
    review_level, calibrated, labelled_zones, held_out_f1_macro, held_out_fids, held_out_labels, held_out_predicted,
    curves, versions, fingerprint, taught_by, state
)
SELECT dataset, %(name)s, %(options)s, %(settings)s, %(seed)s, %(hops)s, %(reads_labels)s, %(scheme)s, %(classes)s,
       %(encoder_id)s, %(words)s, tolerance_m, gap_m, %(review_level)s, %(calibrated)s, %(labelled_zones)s,
       %(held_out_f1_macro)s, %(held_out_fids)s::bigint[], %(held_out_labels)s::smallint[], %(held_out_predicted)s::smallint[],
       %(curves)s, %(versions)s, %(fingerprint)s, %(taught_by)s, %(state)b
FROM graph WHERE id = %(graph_id)s
RETURNING id;

-- name: find
-- The model that this very training gave before.
SELECT id FROM model WHERE dataset = %(dataset)s AND fingerprint = %(fingerprint)s;

-- name: note_request
-- Notes that a training run has ended in this model.
UPDATE model SET requested_at = (SELECT started_at FROM run WHERE id = %(run_id)s) WHERE id = %(model_id)s;

-- name: describe
-- All of a model but its bulk.
SELECT id, dataset, name, options, hops, reads_labels, scheme, encoder_id, words, tolerance_m, gap_m, labelled_zones,
       held_out_f1_macro, calibrated, requested_at, taught_by
FROM model WHERE id = %(model_id)s::numeric;

-- name: state
-- What a model has learned.
SELECT state FROM model WHERE id = %(model_id)s;

-- name: promoted
-- The model that predicts a dataset.
SELECT model_id FROM promoted_model WHERE dataset = %(dataset)s;

-- name: labels_of_held_out
-- The labels that the zones which some models held out have today.
SELECT DISTINCT known_label FROM zone
WHERE fid = ANY (ARRAY(SELECT unnest(held_out_fids) FROM model WHERE id = ANY (%(model_ids)s))) AND known_label IS NOT NULL;

-- name: last_requested
-- The model that the dataset's latest training asked for, promoted or not.
SELECT id FROM model WHERE dataset = %(dataset)s AND requested_at IS NOT NULL ORDER BY requested_at DESC LIMIT 1;

-- name: promote
-- Makes a model the one that predicts a dataset, unless it is already.
INSERT INTO promotion (dataset, model_id)
SELECT %(dataset)s, %(model_id)s EXCEPT SELECT dataset, model_id FROM promoted_model;

-- name: roll_back
-- Undoes the latest promotion, unless it is the only one.
DELETE FROM promotion
WHERE id = (SELECT max(id) FROM promotion WHERE dataset = %(dataset)s HAVING count(*) > 1)
RETURNING model_id;

-- name: list
-- A dataset's own models, and the one that predicts it.
SELECT model_id, model, %(dataset)s = ANY (promoted_for) AS promoted, dataset, trained_at, labelled_zones,
       held_out_f1_macro, calibrated, scheme, encoder, words
FROM models WHERE dataset = %(dataset)s OR %(dataset)s = ANY (promoted_for) ORDER BY model_id;

-- name: compare
-- Scores two models against today's labels, which `classes` translates for each:
-- on the zones that both held out, or each on its own if they share fewer than `least_zones`.
-- Zones labelled since the older model are often the hard ones, and would count against the newer alone.
WITH held AS (
    SELECT m.id, h.fid, today.class AS label, m.classes[h.predicted] AS predicted, count(*) OVER (PARTITION BY h.fid) = 2 AS shared
    FROM model m
    CROSS JOIN unnest(held_out_fids, held_out_predicted) AS h (fid, predicted)
    JOIN zone z USING (fid)
    JOIN jsonb_to_recordset(%(classes)s) AS today (model_id int, label text, class text)
      ON (today.model_id, today.label) = (m.id, z.known_label) AND today.class IS NOT NULL
    WHERE m.id = ANY (%(model_ids)s)
), basis AS (
    SELECT count(*) FILTER (WHERE shared) >= 2 * %(least_zones)s AS same_zones FROM held
), cells AS (
    SELECT id, label, predicted, count(*) AS zones FROM held, basis WHERE shared OR NOT same_zones GROUP BY id, label, predicted
)
SELECT m.id AS model_id, m.name AS model, coalesce(s.zones, 0) AS held_out_zones, same_zones, f1_macro, f1_weighted, accuracy
FROM model m, basis,
     LATERAL (SELECT array_agg(label) AS labels, array_agg(predicted) AS predictions, array_agg(zones) AS counts FROM cells WHERE id = m.id) c,
     scores(labels, predictions, counts) s
WHERE m.id = ANY (%(model_ids)s)
ORDER BY array_position(%(model_ids)s::int[], m.id);
