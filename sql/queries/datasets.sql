-- name: create
-- Makes the dataset if it is new.
INSERT INTO dataset (name) VALUES (%(dataset)s) ON CONFLICT DO NOTHING;

-- name: settings
-- A dataset's stored settings.
SELECT scheme, encoder_id, words, encoder_chosen, words_chosen, tolerance_m, gap_m FROM dataset WHERE name = %(dataset)s;

-- name: names
-- All datasets.
SELECT name FROM dataset ORDER BY name;

-- name: state
-- A hash that changes whenever a zone or label of the dataset does.
SELECT md5(coalesce(string_agg(concat_ws(' ', id, revision, label_revision), ',' ORDER BY id), ''))
FROM plan WHERE dataset = %(dataset)s;

-- name: labels
-- The labels that training would use, and how many zones have each. Only plans relabelled since their prediction are read.
SELECT key AS label, sum(value::int) AS zones
FROM plan p, jsonb_each_text(coalesce(
    (SELECT label_counts FROM progress WHERE (plan_id, stage, label_revision) = (p.id, 'predict', p.label_revision) LIMIT 1),
    count_labels(p.id)
))
WHERE dataset = %(dataset)s AND label_revision IS NOT NULL
GROUP BY key ORDER BY key;

-- name: label_digest
-- A hash of the labels of the plans up to a given one, or of all, with the last plan's id.
SELECT coalesce(%(last_plan_id)s::int, max(id), 0) AS last_plan_id, md5(coalesce(string_agg(nullif(hash, ''), ',' ORDER BY id), '')) AS digest
FROM plan p, LATERAL (
    SELECT CASE WHEN p.label_revision IS NOT NULL THEN coalesce(
        (SELECT settings FROM progress WHERE (plan_id, stage, revision) = (p.id, 'labels', p.label_revision) LIMIT 1), hash_labels(p.id)
    ) END AS hash
) labels
WHERE dataset = %(dataset)s AND id <= coalesce(%(last_plan_id)s::int, id);

-- name: relabelled
-- Whether the labels of any later plan have changed since it was last predicted.
SELECT EXISTS (
    SELECT FROM plan p JOIN progress predicted ON (predicted.plan_id, predicted.stage) = (p.id, 'predict')
    LEFT JOIN progress noted ON (noted.plan_id, noted.stage) = (p.id, 'labels')
    WHERE p.dataset = %(dataset)s AND p.id > %(after_plan_id)s AND p.label_revision IS DISTINCT FROM predicted.label_revision
      AND hash_labels(p.id) <> coalesce(noted.settings, '')
);

-- name: places_of_labels
-- Where each of some labels stands: a row of a supplied table, else a zone.
SELECT wanted.label, coalesce(
    (SELECT regexp_replace(f.path, '.*[/\\]', '') || ' ' || r.place FROM supplied_row r JOIN supplied_file f ON f.id = r.file_id JOIN plan p ON p.id = f.plan_id
     WHERE p.dataset = %(dataset)s AND label_key(r.label) = label_key(wanted.label) ORDER BY f.id, r.number LIMIT 1),
    (SELECT concat('plan ', plan, ', zone ', coalesce(zone_id, symbol), ' (fid ', fid, ')') FROM zone
     WHERE dataset = %(dataset)s AND known_label = wanted.label ORDER BY fid LIMIT 1)
) AS place
FROM unnest(%(labels)s::text[]) AS wanted (label);

-- name: known_encoder
-- The id of an encoder at the revision that this database last used.
SELECT max(id) FROM encoder WHERE (name, long_text) = (%(encoder)s, %(long_text)s);

-- name: store_reading
-- Sets a dataset's encoder and word limit, and notes those that the user chose.
UPDATE dataset
SET encoder_id = %(encoder_id)s, words = %(words)s,
    encoder_chosen = encoder_chosen OR %(encoder_chosen)s, words_chosen = words_chosen OR %(words_chosen)s
WHERE name = %(dataset)s
  AND (encoder_id, words, encoder_chosen >= %(encoder_chosen)s, words_chosen >= %(words_chosen)s)
      IS DISTINCT FROM (%(encoder_id)s, %(words)s, true, true);

-- name: choose_scheme
-- Stores the user's choice of classes.
UPDATE dataset SET scheme = %(scheme)s::jsonb WHERE name = %(dataset)s;

-- name: plans
-- The names of a dataset's plans.
SELECT name FROM plan WHERE dataset = %(dataset)s ORDER BY name;
