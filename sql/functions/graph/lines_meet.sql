-- Whether two lines have a vertex in common, or one ends within the given distance of the other.
-- Lines that only cross, as a road does on a bridge, do not meet.
CREATE OR REPLACE FUNCTION zoneclf_store.lines_meet(a geometry, b geometry, distance_m float8) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT ST_DWithin(ST_Boundary(flat_a), flat_b, distance_m) OR ST_DWithin(ST_Boundary(flat_b), flat_a, distance_m)
           OR ST_Intersects(ST_Points(a), ST_Points(b))
    FROM float8((greatest(ST_YMin(a), ST_YMin(b)) + least(ST_YMax(a), ST_YMax(b))) / 2) AS latitude,
         zoneclf_store.in_metres(a, latitude) AS flat_a, zoneclf_store.in_metres(b, latitude) AS flat_b;
END;
