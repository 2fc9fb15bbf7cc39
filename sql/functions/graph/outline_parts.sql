-- A polygon's rings, cut into lines of at most 200 segments, so that the far parts of a large zone can be left aside,
-- and so that such a line and its sketch fit into one page of a table.
-- Each line has the interior on its left. Two neighbours therefore pass a common segment in opposite directions, while
-- a zone that lies on top of another passes it in the same direction.
CREATE OR REPLACE FUNCTION zoneclf_store.outline_parts(polygon geometry) RETURNS SETOF geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT CASE WHEN segments <= 200 THEN ring ELSE zoneclf_store.line_part(wkb, first, least(first + 200, segments)) END
    FROM (
        SELECT *, generate_series(0, segments - 1, 200) AS first
        FROM (
            SELECT ring, ST_NPoints(ring) - 1 AS segments, ST_AsBinary(ring, 'NDR') AS wkb
            FROM (SELECT ST_Boundary(ST_ForcePolygonCCW(polygon)) AS rings OFFSET 0) outline, zoneclf_store.lines_of(rings) AS ring
            OFFSET 0
        ) rings
    ) cuts;
END;
