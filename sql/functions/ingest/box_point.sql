-- A shape's bounding box as a point in four dimensions, so that an index finds the shapes of most nearly its place and size.
CREATE OR REPLACE FUNCTION zoneclf_store.box_point(shape geometry) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_MakePoint(ST_XMin(shape), ST_YMin(shape), ST_XMax(shape), ST_YMax(shape));
