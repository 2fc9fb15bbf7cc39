-- name: create
-- Makes the dataset if it is new.
INSERT INTO dataset (name) VALUES (%(dataset)s) ON CONFLICT DO NOTHING;

-- name: settings
-- A dataset's stored settings.
SELECT scheme, encoder_id, words, tolerance_m, gap_m FROM dataset WHERE name = %(dataset)s;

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

-- name: choose_scheme
-- Stores the user's choice of classes.
UPDATE dataset SET scheme = %(scheme)s::jsonb WHERE name = %(dataset)s;

-- name: plans
-- The names of a dataset's plans.
SELECT name FROM plan WHERE dataset = %(dataset)s ORDER BY name;
