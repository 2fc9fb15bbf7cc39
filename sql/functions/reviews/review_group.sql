-- What the zones of a plan have in common if one review settles them all: their text, else their symbol.
CREATE OR REPLACE FUNCTION zoneclf_store.review_group(text_hash uuid, symbol text, fid bigint) RETURNS uuid
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(text_hash, md5('symbol ' || symbol)::uuid, md5('zone ' || fid::text)::uuid);
