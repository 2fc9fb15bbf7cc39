-- Names a legend entry by its plan and wording, so it is the same in every database. The letter keeps it text in a spreadsheet.
CREATE OR REPLACE FUNCTION zoneclf_store.entry_id(plan text, entry_key uuid) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 'L' || left(md5(plan || entry_key::text), 15);
