-- 1 - short side / long side of the smallest rectangle around a geometry: 0 for a square or a point, 1 for a straight line.
CREATE OR REPLACE FUNCTION zoneclf_store.elongation(geom geometry) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT coalesce(1 - least(one, other) / nullif(greatest(one, other), 0), ST_Dimension(rectangle) % 2)
    FROM ST_OrientedEnvelope(zoneclf_store.in_metres(
             ST_Translate(geom, -ST_XMin(geom), -ST_YMin(geom)), (ST_YMin(geom) + ST_YMax(geom)) / 2
         )) AS rectangle,
         ST_ExteriorRing(rectangle) AS ring,
         ST_Distance(ST_PointN(ring, 1), ST_PointN(ring, 2)) AS one,
         ST_Distance(ST_PointN(ring, 2), ST_PointN(ring, 3)) AS other;
END;
