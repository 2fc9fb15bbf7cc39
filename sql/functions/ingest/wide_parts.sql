-- A shape without the parts that are under 3 m wide, as redrawing leaves them along a boundary. NULL if nothing is left.
CREATE OR REPLACE FUNCTION zoneclf_store.wide_parts(shape geometry) RETURNS geometry
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN (
    SELECT ST_Collect(wide.geom)
    FROM (SELECT 111320 * cos(radians(ST_YMin(shape))) AS east_m, 111320.0::float8 AS north_m) degree,
         ST_Dump(ST_CollectionExtract(shape, 3)) part,
         LATERAL (
             SELECT ST_Buffer(ST_Scale(part.geom, east_m, north_m), -1.5, 'join=mitre') AS core
             WHERE ST_Area(part.geom) * east_m * north_m > 9 OFFSET 0
         ) shrunk,
         ST_Dump(ST_CollectionExtract(
             ST_Intersection(part.geom, ST_MakeValid(ST_Scale(ST_Buffer(core, 1.55, 'join=mitre'), 1 / east_m, 1 / north_m))), 3
         )) wide
    WHERE NOT ST_IsEmpty(core) AND ST_Area(wide.geom) * east_m * north_m > 9
);
