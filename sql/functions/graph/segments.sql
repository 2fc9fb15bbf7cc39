-- The coordinates and the box of each segment of a line.
CREATE OR REPLACE FUNCTION zoneclf_store.segments(line geometry)
RETURNS TABLE (x1 float8, y1 float8, x2 float8, y2 float8, box box)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT head[0], head[1], tail[0], tail[1], box(head, tail)
    FROM (
        SELECT ST_PointN(line, n)::point AS head, ST_PointN(line, n + 1)::point AS tail
        FROM (SELECT generate_series(1, ST_NPoints(line) - 1) AS n) numbers OFFSET 0
    ) ends;
END;
