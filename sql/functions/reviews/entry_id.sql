-- Names a legend entry by its plan and wording, so it is the same in every database. The letter keeps it text in a spreadsheet.
-- Each row of a map window works it out, so it uses a quick hash, which lpad also cuts to length.
CREATE OR REPLACE FUNCTION zoneclf_store.entry_id(plan text, entry_key uuid) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 'L' || lpad(to_hex(hashtextextended(plan, uuid_hash_extended(entry_key, 0))), 15, '0');
