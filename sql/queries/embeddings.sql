-- OFFSET 0 keeps a subquery one index probe for each row. The statistics know nothing of a new encoder or word limit,
-- so the planner would otherwise expect one row of it and choose a join that takes quadratic time.

-- name: known_revision
-- The revision of a hub encoder that this database works with.
SELECT revision FROM encoder WHERE name = %(name)s ORDER BY id DESC LIMIT 1;

-- name: find_encoder
-- The id of an encoder at one revision and long-text mode.
SELECT id FROM encoder WHERE (name, revision, long_text) = (%(name)s, %(revision)s, %(long_text)s);

-- name: add_encoder
-- Registers an encoder, unless another job just has.
INSERT INTO encoder (name, revision, long_text, dimension)
VALUES (%(name)s, %(revision)s, %(long_text)s, %(dimension)s)
ON CONFLICT DO NOTHING;

-- name: encoder
-- All that is known of an encoder.
SELECT name, revision, long_text, dimension FROM encoder WHERE id = %(encoder_id)s;

-- name: cut_texts
-- Cuts each new text of these plans once. Rows go in by key, so that two jobs cannot deadlock.
WITH cut AS MATERIALIZED (
    SELECT new.text_hash, first_words(zone_text(map_text, supplied_text), %(words)s) AS text
    FROM (SELECT text_hash, min(fid) AS fid FROM zone WHERE plan_id = ANY (%(plan_ids)s) GROUP BY text_hash) new
    JOIN zone USING (fid)
    WHERE NOT EXISTS (SELECT FROM text_cut WHERE (text_hash, words) = (new.text_hash, %(words)s) OFFSET 0)
)
INSERT INTO text_cut (text_hash, words, cut_hash, text)
SELECT text_hash, %(words)s, md5(text)::uuid, text FROM cut WHERE text IS NOT NULL ORDER BY text_hash
ON CONFLICT DO NOTHING;

-- name: unencoded_cuts
-- The word cuts of these plans that have no vector, and their sizes. Those of like size come together.
SELECT DISTINCT cut_hash, octet_length(text) AS bytes
FROM (SELECT DISTINCT text_hash FROM zone WHERE plan_id = ANY (%(plan_ids)s)) used,
     LATERAL (SELECT cut_hash, text FROM text_cut WHERE (text_hash, words) = (used.text_hash, %(words)s) OFFSET 0) cut
WHERE NOT EXISTS (SELECT FROM embedding WHERE (encoder_id, cut_hash) = (%(encoder_id)s, cut.cut_hash) OFFSET 0)
ORDER BY bytes, cut_hash;

-- name: unencoded_texts
-- The texts of those word cuts that still have no vector.
SELECT DISTINCT ON (cut_hash) cut_hash, text
FROM text_cut cut
WHERE cut_hash = ANY (%(cut_hashes)s)
  AND NOT EXISTS (SELECT FROM embedding WHERE (encoder_id, cut_hash) = (%(encoder_id)s, cut.cut_hash) OFFSET 0);

-- name: look_up
-- The key of each given text, in order, and whether its vector is missing.
SELECT md5(text)::uuid AS cut_hash, text,
       text IS NOT NULL AND NOT EXISTS (
           SELECT FROM embedding WHERE (encoder_id, cut_hash) = (%(encoder_id)s, md5(text)::uuid) OFFSET 0
       ) AS missing
FROM unnest(%(texts)s::text[]) WITH ORDINALITY AS given (raw, position), first_words(raw, NULL) AS text
ORDER BY position;

-- name: read_vectors
-- The vectors of the given keys, each with its key's place from 0.
COPY (
    SELECT position - 1, vector
    FROM unnest(%(cut_hashes)s::uuid[]) WITH ORDINALITY AS given (cut_hash, position)
    JOIN embedding USING (cut_hash)
    WHERE encoder_id = %(encoder_id)s
) TO STDOUT (FORMAT binary);

-- name: create_staging
-- Holds one batch of vectors.
CREATE TEMPORARY TABLE staged_embedding (cut_hash uuid, vector vector) WITH (toast_tuple_target = 8160) ON COMMIT DROP;

-- name: stage
-- Takes a batch of vectors.
COPY staged_embedding FROM STDIN (FORMAT binary);

-- name: insert_staged
-- Keeps the batch. Rows go in by key, so that two jobs cannot deadlock.
INSERT INTO embedding (encoder_id, cut_hash, vector)
SELECT %(encoder_id)s, cut_hash, vector FROM staged_embedding ORDER BY cut_hash
ON CONFLICT DO NOTHING;

-- name: index
-- Builds the encoder's HNSW index, if it has none.
SELECT index_embeddings(%(encoder_id)s);
