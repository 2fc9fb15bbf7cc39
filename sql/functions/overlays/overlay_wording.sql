-- The words of a zone that would tell that it is an overlay: its name, else the start of its text, else its symbol.
CREATE OR REPLACE FUNCTION zoneclf_store.overlay_wording(z zoneclf_store.zone) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN left(coalesce(z.name, z.map_text, z.supplied_text, z.symbol), 80);
