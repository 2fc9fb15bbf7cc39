-- A symbol or text without its case, spacing and punctuation, which exports change freely. A dot between digits stays.
CREATE OR REPLACE FUNCTION zoneclf_store.plain_wording(wording text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN regexp_replace(lower(normalize(wording, NFKC)), '[\s_–,;:"''()-]+|\.(?!\d)', '', 'g');
