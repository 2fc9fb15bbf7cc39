-- A ring's nth segment, counted from 0, as the bytes of its two vertices. Equal bytes are equal segments.
-- In WKB a line has a header of 9 bytes, then 16 for each vertex. Slicing it is much quicker than ST_DumpSegments.
CREATE OR REPLACE FUNCTION zoneclf_store.segment_key(ring_wkb bytea, n int) RETURNS bytea
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN substr(ring_wkb, 10 + 16 * n, 32);
