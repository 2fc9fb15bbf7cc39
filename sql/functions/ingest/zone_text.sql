-- A zone's text: what the map says, then the supplied provisions.
CREATE OR REPLACE FUNCTION zoneclf_store.zone_text(map_text text, supplied_text text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(map_text || ' ' || supplied_text, map_text, supplied_text);
