-- The coordinates of those segments of a line that reach into a box.
CREATE OR REPLACE FUNCTION zoneclf_store.segments_in(line geometry, box geometry)
RETURNS TABLE (x1 float8, y1 float8, x2 float8, y2 float8)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT ST_X(head), ST_Y(head), ST_X(tail), ST_Y(tail)
    FROM (
        SELECT ST_StartPoint(segment) AS head, ST_EndPoint(segment) AS tail
        FROM (SELECT (ST_DumpSegments(line)).geom AS segment OFFSET 0) segments
        WHERE segment && box OFFSET 0
    ) ends OFFSET 0;
END;
