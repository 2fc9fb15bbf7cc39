-- The most degrees of longitude that a distance can span between two latitudes. A degree of latitude is over 110 km.
CREATE OR REPLACE FUNCTION zoneclf_store.degrees_east(distance_m float8, south float8, north float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN distance_m / 110000 / cos(radians(least(greatest(-south, north) + distance_m / 110000, 89.999)));
