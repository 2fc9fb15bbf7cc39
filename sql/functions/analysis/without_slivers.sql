-- The polygons of a shape that are over about 5 cm wide, or NULL. Reprojection alone opens thinner ones in a clean map.
CREATE OR REPLACE FUNCTION zoneclf_store.without_slivers(shape geometry) RETURNS geometry
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN (SELECT ST_Collect(geom) FROM ST_Dump(shape) WHERE ST_Area(geom) > 2.5e-7 * ST_Perimeter(geom));
