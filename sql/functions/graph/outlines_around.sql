-- The outlines of the given polygons (`own`), and those parts of the dataset's other outlines that may be within reach.
CREATE OR REPLACE FUNCTION zoneclf_store.outlines_around(dataset text, fids bigint[], reach_m float8)
RETURNS TABLE (id int, fid bigint, own boolean, segments int, wkb bytea)
LANGUAGE sql STABLE ROWS 200 SET search_path FROM CURRENT
AS $$
    WITH own AS MATERIALIZED (
        SELECT fid, line FROM zone, zoneclf_store.outline_parts(geom) AS line WHERE fid = ANY (fids)
    ), reach AS MATERIALIZED (
        SELECT zoneclf_store.widened(ST_Extent(line), reach_m) AS area FROM own GROUP BY zoneclf_store.cell(ST_StartPoint(line), 0.01)
    ), around AS (
        SELECT z.fid FROM reach, LATERAL (SELECT fid, dataset FROM zone WHERE geom && area OFFSET 0) z
        WHERE z.dataset = outlines_around.dataset
        EXCEPT SELECT unnest(fids)
    )
    SELECT row_number() OVER (), fid, own, ST_NPoints(line) - 1, ST_AsBinary(line, 'NDR')
    FROM (
        SELECT fid, true AS own, line FROM own
        UNION ALL
        SELECT fid, false, line
        FROM (SELECT fid, line FROM zone, zoneclf_store.outline_parts(geom) AS line WHERE fid = ANY (ARRAY(TABLE around)) OFFSET 0) others
        WHERE line::box && ANY (ARRAY(SELECT area::box FROM reach))
    ) parts;
$$;
