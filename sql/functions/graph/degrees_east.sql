-- The most degrees of longitude that a distance from anywhere in a box can span. A degree of latitude is over 110 km.
CREATE OR REPLACE FUNCTION zoneclf_store.degrees_east(distance_m float8, box box3d) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN distance_m / 110000 / cos(radians(least(greatest(-ST_YMin(box), ST_YMax(box)) + distance_m / 110000, 89.999)));
