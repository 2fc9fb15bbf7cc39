-- Labels that differ only in case, spacing or Unicode form have one key.
CREATE OR REPLACE FUNCTION zoneclf_store.label_key(label text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN nullif(regexp_replace(lower(normalize(label, NFKC)), '\s+', '', 'g'), '');
