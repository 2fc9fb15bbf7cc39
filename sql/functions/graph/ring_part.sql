-- The line along a ring from one vertex to a later one, counted from 0. The ring is big-endian (XDR) WKB.
CREATE OR REPLACE FUNCTION zoneclf_store.ring_part(ring_wkb bytea, first int, last int) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_GeomFromEWKB(
    '\x0020000002000010e6'::bytea  -- a line in EPSG:4326
    || int4send(last - first + 1) || substr(ring_wkb, 10 + 16 * first, 16 * (last - first + 1))
);
