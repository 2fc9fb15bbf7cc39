-- The rings of the given polygons (`own`) and of those around them, as WKB in both directions.
-- With the interior always on the left, neighbours pass a segment in opposite directions, while a zone that lies on top
-- of another passes it in the same direction.
CREATE OR REPLACE FUNCTION zoneclf_store.rings_around(graph_id int, fids bigint[])
RETURNS TABLE (id bigint, fid bigint, own boolean, box box2d, segments int, forwards bytea, backwards bytea)
LANGUAGE sql STABLE ROWS 200 SET search_path FROM CURRENT
AS $$
    SELECT row_number() OVER (), fid, own, Box2D(line), ST_NPoints(line) - 1,
           ST_AsBinary(line, 'XDR'), ST_AsBinary(ST_Reverse(line), 'XDR')
    FROM (
        SELECT fid, fid IN (SELECT unnest(fids)) AS own, (ST_Dump(ST_Boundary(ST_ForcePolygonCCW(geom)))).geom AS line
        FROM zone WHERE fid = ANY (ARRAY(SELECT zoneclf_store.surroundings(graph_id, fids, 2)))
    ) lines;
$$;
