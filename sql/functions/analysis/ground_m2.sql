-- The area of a shape on the ellipsoid. An equal-area projection, unlike geography, copes with the thinnest sliver.
CREATE OR REPLACE FUNCTION zoneclf_store.ground_m2(shape geometry) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_Area(ST_Transform(shape, 6933));
