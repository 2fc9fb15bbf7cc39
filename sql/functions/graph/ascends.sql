-- Whether a line's nth vertex comes before the next in the order of their bytes in WKB. Of the two directions in which a
-- segment can be passed, exactly one ascends. The first byte nearly always decides, and is the quickest to read.
CREATE OR REPLACE FUNCTION zoneclf_store.ascends(wkb bytea, n int) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (get_byte(wkb, 9 + 16 * n), zoneclf_store.vertices(wkb, n, 1))
     < (get_byte(wkb, 25 + 16 * n), zoneclf_store.vertices(wkb, n + 1, 1));
