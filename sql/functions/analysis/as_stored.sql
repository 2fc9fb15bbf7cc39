-- A caller's polygon in the zones' coordinates. Its edges get more vertices first, as they bend in reprojection.
CREATE OR REPLACE FUNCTION zoneclf_store.as_stored(shape geometry) RETURNS geometry
LANGUAGE plpgsql IMMUTABLE STRICT SET search_path FROM CURRENT
AS $$
DECLARE
    pieces float8;
BEGIN
    IF ST_SRID(shape) = 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'The polygon has no SRID. Give it one, for example ST_SetSRID(polygon, 2180).';
    END IF;
    shape := ST_CollectionExtract(ST_Force2D(ST_CurveToLine(shape)), 3);
    IF ST_IsEmpty(shape) OR ST_Perimeter(shape) = 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'The geometry has no area. Pass a polygon, for example ST_Buffer(point, 500).';
    END IF;
    pieces := least(1000, 1 + ST_Perimeter(ST_Transform(shape, 4326)) / 0.002);  -- of some 200 m, which bend by a millimetre
    RETURN (
        SELECT ST_Union(ST_CollectionExtract(ST_MakeValid(ST_Transform(geom, 4326)), 3))
        FROM ST_Dump(ST_Segmentize(shape, ST_Perimeter(shape) / pieces))
    );
END $$;
