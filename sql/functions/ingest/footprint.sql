-- The ground that a zone covers, to compare two versions of it. Lines and points are widened by about 2 m.
CREATE OR REPLACE FUNCTION zoneclf_store.footprint(shape geometry) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN ST_Dimension(shape) = 2 THEN shape ELSE ST_Buffer(shape, 2e-5, 2) END;
