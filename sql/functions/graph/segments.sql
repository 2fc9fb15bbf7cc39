-- The coordinates and the box of each segment of a line.
CREATE OR REPLACE FUNCTION zoneclf_store.segments(line geometry)
RETURNS TABLE (x1 float8, y1 float8, x2 float8, y2 float8, x_min float8, y_min float8, x_max float8, y_max float8)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT x1, y1, x2, y2, least(x1, x2), least(y1, y2), greatest(x1, x2), greatest(y1, y2)
    FROM (
        SELECT ST_X(head) AS x1, ST_Y(head) AS y1, ST_X(tail) AS x2, ST_Y(tail) AS y2
        FROM (
            SELECT ST_PointN(line, n) AS head, ST_PointN(line, n + 1) AS tail
            FROM (SELECT generate_series(1, ST_NPoints(line) - 1) AS n) numbers OFFSET 0
        ) ends OFFSET 0
    ) coordinates;
END;
