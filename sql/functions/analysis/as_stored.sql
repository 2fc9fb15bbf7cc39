-- A caller's polygon in the zones' coordinates. Its edges get more vertices first, as they bend in reprojection.
CREATE OR REPLACE FUNCTION zoneclf_store.as_stored(shape geometry) RETURNS geometry
LANGUAGE plpgsql IMMUTABLE STRICT SET search_path FROM CURRENT
AS $$
BEGIN
    IF ST_SRID(shape) = 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'The polygon has no SRID. Give it one, for example ST_SetSRID(polygon, 2180).';
    END IF;
    shape := ST_CollectionExtract(ST_Force2D(ST_CurveToLine(shape)), 3);
    IF ST_IsEmpty(shape) OR ST_Perimeter(shape) = 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'The geometry has no area. Pass a polygon, for example ST_Buffer(point, 500).';
    END IF;
    RETURN (
        SELECT ST_Union(ST_CollectionExtract(ST_MakeValid(ST_Transform(geom, 4326)), 3))
        FROM ST_Dump(ST_Segmentize(shape, ST_Perimeter(shape) / 1000))
    );
END $$;
