-- The part of a line between two of its vertices, which are counted from 0 and at most 254 apart, so that
-- their number fits into a byte.
-- The line is little-endian (NDR) WKB: a header of 9 bytes, then 16 bytes for each vertex. PostGIS has no function that
-- cuts a line at a vertex, so this one puts a new header, with the number of vertices, before a slice of the bytes.
CREATE OR REPLACE FUNCTION zoneclf_store.line_part(wkb bytea, first int, last int) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_GeomFromEWKB(
    set_byte('\x0102000020e610000000000000', 9, last - first + 1) || substr(wkb, 10 + 16 * first, 16 * (last - first + 1))
);
