-- What an encoder's HNSW index holds. pgvector indexes at most 4,000 dimensions, and those only in half precision.
-- The index only proposes candidates: they are ranked by the whole vector.
CREATE OR REPLACE FUNCTION zoneclf_store.index_key(operand text, dimension int) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN format('(subvector(%s, 1, %s)::halfvec(%2$s))', operand, least(dimension, 4000));
