-- Some vertices of a line, from the nth (counted from 0), as their bytes in WKB. Equal bytes are equal coordinates.
-- Slicing the bytes is several times quicker than ST_DumpPoints or ST_DumpSegments.
CREATE OR REPLACE FUNCTION zoneclf_store.vertices(wkb bytea, n int, count int) RETURNS bytea
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN substr(wkb, 10 + 16 * n, 16 * count);
