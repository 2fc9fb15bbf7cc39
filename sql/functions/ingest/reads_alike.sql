-- Whether two symbols or texts are the same but for their spelling. It is NULL if either is missing.
CREATE OR REPLACE FUNCTION zoneclf_store.reads_alike(one text, other text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN one = other OR zoneclf_store.plain_wording(one) = zoneclf_store.plain_wording(other);
