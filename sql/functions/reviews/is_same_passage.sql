-- Whether two supplied texts are one passage, perhaps cut longer or shorter. It is NULL if either is missing.
-- A few words lie within other texts by chance, as `residential` does in `non-residential`.
CREATE OR REPLACE FUNCTION zoneclf_store.is_same_passage(one text, other text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN zoneclf_store.reads_alike(one, other)
    OR length(other) >= 40 AND strpos(zoneclf_store.plain_wording(one), zoneclf_store.plain_wording(other)) > 0
    OR length(one) >= 40 AND strpos(zoneclf_store.plain_wording(other), zoneclf_store.plain_wording(one)) > 0;
