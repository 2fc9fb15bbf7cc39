-- Equal for two geometries only if they have the same vertices in the same order.
CREATE OR REPLACE FUNCTION zoneclf_store.outline_hash(shape geometry) RETURNS uuid
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN md5(ST_AsBinary(shape))::uuid;
