-- name: datasets
-- Every dataset, and whether it has ever been embedded.
SELECT name, encoder_id IS NOT NULL AS embedded FROM dataset ORDER BY name;

-- name: clean_query
-- A query in the form that zones' texts are embedded in. NULL if it is blank.
SELECT first_words(%(text)s, NULL);

-- name: nearest
-- The zones of a dataset that lie nearest to a vector.
SELECT nearest.*
FROM dataset target,
     nearest_zones(%(vector)s::float8[]::vector, target, %(limit)s, false, %(copies)s, NULL) nearest
WHERE target.name = %(dataset)s AND target.encoder_id = %(encoder_id)s;
