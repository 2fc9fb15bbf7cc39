-- name: create
-- Makes the dataset if it is new.
INSERT INTO dataset (name) VALUES (%(dataset)s) ON CONFLICT DO NOTHING;

-- name: settings
-- A dataset's stored settings.
SELECT scheme, encoder_id, words, tolerance_m, gap_m FROM dataset WHERE name = %(dataset)s;

-- name: names
-- All datasets.
SELECT name FROM dataset ORDER BY name;
